// The mote probe in an Arduino sketch. Copy tracesift_mote.h into this folder first.
#include <Arduino.h>

#include "tracesift_mote.h"

enum Point { READ = 1, BRIGHT, DARK };

void setup() { Serial.begin(115200); }

void loop() {
    tracesift_point(READ);
    tracesift_point(analogRead(A0) > 512 ? BRIGHT : DARK);
    tracesift_end();

    for (int c; Serial.availableForWrite() && (c = tracesift_next_char()) >= 0;) Serial.write(c);
    delay(20);
}
