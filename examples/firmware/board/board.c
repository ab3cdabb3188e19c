#include "board.h"

#include <avr/sleep.h>

void board_init(void) {
    UBRR0L = 7;
    UCSR0B = _BV(TXEN0);
    SPCR = _BV(SPE) | _BV(MSTR);
    DDRA = _BV(SEGMENT_PIN);
    EICRA = _BV(ISC01) | _BV(ISC00);
    OCR1A = 1842;
    TCCR1B = _BV(WGM12) | _BV(CS11);
    TIMSK = _BV(OCIE1A);
    sei();
}

ISR(TIMER1_COMPA_vect) {
    UCSR0B |= _BV(UDRIE0);
    on_tick();
}

/* Each tick turns this on, to send the trace; it turns itself off when all is sent. */
ISR(USART0_UDRE_vect) {
    int next = tracesift_next_char();
    if (next >= 0) {
        UDR0 = next;
    } else {
        UCSR0B &= ~_BV(UDRIE0);
    }
}

void board_idle(void) { sleep_mode(); }

void end_segment(void) {
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
        tracesift_end();
        PORTA |= _BV(SEGMENT_PIN);
        PORTA &= ~_BV(SEGMENT_PIN);
    }
}

bool radio_frame_pending(void) { return PIND & _BV(FRAME_PENDING_PIN); }

bool radio_channel_clear(void) { return PIND & _BV(CHANNEL_CLEAR_PIN); }

static uint8_t spi_exchange(uint8_t byte) {
    SPDR = byte;
    loop_until_bit_is_set(SPSR, SPIF);
    return SPDR;
}

static void radio_exchange(enum radio_command command, struct frame *frame) {
    uint8_t *bytes = (uint8_t *)frame;
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
        spi_exchange(command);
        for (uint8_t at = 0; at < sizeof *frame; at++) bytes[at] = spi_exchange(bytes[at]);
    }
}

void radio_read(struct frame *frame) { radio_exchange(RADIO_READ, frame); }

void radio_send(const struct frame *frame) {
    struct frame copy = *frame;
    radio_exchange(RADIO_SEND, &copy);
}

/* An eight-bit sensor on port C. */
uint8_t sensor_read(void) { return PINC; }
