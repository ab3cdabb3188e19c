/* Prints the mote probe's cycles on the ATmega128, counted by a timer. `run.py` builds and runs it. */
#include <avr/io.h>
#include <avr/sleep.h>
#include <stdio.h>

#include "tracesift_mote.h"

#define NOT_INLINED __attribute__((noinline, noclone))

NOT_INLINED void point(uint8_t number) { tracesift_point(number); }
NOT_INLINED int next_char(void) { return tracesift_next_char(); }

/* With the call and the return. */
#define CYCLES(call) ({ uint16_t start = TCNT1; call; (uint16_t)(TCNT1 - start); })

static int put(char c, FILE *stream) {
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = c;
    return 0;
}

int main(void) {
    static FILE uart = FDEV_SETUP_STREAM(put, NULL, _FDEV_SETUP_WRITE);
    UCSR0B = _BV(TXEN0);
    TCCR1B = _BV(CS10);
    unsigned timing = CYCLES(), stored = CYCLES(point(42)) - timing, sent = 0;
    for (int count = sizeof "42 " - 1; count; count--) sent += CYCLES(next_char()) - timing;
    for (int count = 0; count < TRACESIFT_CAPACITY; count++) point(42);
    unsigned dropped = CYCLES(point(42)) - timing;
    fprintf(&uart, "cycles to store a point: %u, to drop one: %u, to turn 42 into text: %u\n", stored, dropped, sent);
    /* Sleeping with interrupts off ends the simulation. */
    sleep_mode();
}
