/* The main loop counts from 0 to 99, over and over, and a fast interrupt from 100 to 199. Bursts
 * from both overflow the buffer. */
#include "board.h"

void on_tick(void) {}

ISR(TIMER2_COMP_vect) {
    static uint8_t count;
    tracesift_point(100 + count);
    count = (count + 1) % 100;
    TIMSK &= ~_BV(OCIE2);
}

int main(void) {
    board_init();
    for (uint8_t round = 0, count = 0;; round++) {
        /* Each round has the interrupt strike one cycle later in the loop below. */
        TCCR2 = TCNT2 = 0;
        OCR2 = 20 + round % 200;
        TIMSK |= _BV(OCIE2);
        TCCR2 = _BV(CS20);
        for (uint8_t left = round % 32 == 31 ? 170 : 6; left; left--) {
            tracesift_point(count);
            if (++count == 100) count = 0;
        }
        tracesift_end();
        while (tracesift_state.head != tracesift_state.tail || tracesift_state.dropped) board_idle();
    }
}
