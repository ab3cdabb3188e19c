/* Trace points for microcontrollers. Include this header wherever you need it; there is nothing to
 * link. It needs GCC or Clang.
 *
 *     tracesift_point(7);   note that the program came by here: 0 to 254, also from an interrupt
 *     tracesift_end();      end a segment: one round of the program's work
 *
 * Both only store a byte. When there is time, and from one place only, send the text on:
 *
 *     for (int c; (c = tracesift_next_char()) >= 0;) uart_put(c);
 *
 * The text is a line for each segment, such as "3 7 12". If the buffer overflows,
 * "--- 41 messages dropped ---" stands exactly where the points are missing.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef TRACESIFT_MOTE_H
#define TRACESIFT_MOTE_H

#include <stdint.h>

/* The bytes of the ring buffer: a power of two, at most 256, and the same in every file. */
#ifndef TRACESIFT_CAPACITY
#define TRACESIFT_CAPACITY 128
#endif
#if TRACESIFT_CAPACITY < 2 || TRACESIFT_CAPACITY > 256 || TRACESIFT_CAPACITY & (TRACESIFT_CAPACITY - 1)
#error "TRACESIFT_CAPACITY must be a power of two from 2 to 256"
#endif

/* TRACESIFT_LOCK(saved) holds interrupts off and keeps their former state in a new variable named
 * `saved`; TRACESIFT_UNLOCK(saved) brings that state back. Define both for any other platform. */
#if defined(TRACESIFT_LOCK)
#elif defined(__ZEPHYR__)
#include <zephyr/irq.h>
#define TRACESIFT_LOCK(saved) unsigned saved = irq_lock()
#define TRACESIFT_UNLOCK(saved) irq_unlock(saved)
#elif defined(__AVR__)
#define TRACESIFT_LOCK(saved) \
    uint8_t saved;            \
    __asm__ volatile("in %0, __SREG__\n\tcli" : "=r"(saved) : : "memory")
#define TRACESIFT_UNLOCK(saved) __asm__ volatile("out __SREG__, %0" : : "r"(saved) : "memory")
#elif defined(__MSP430__)
#define TRACESIFT_LOCK(saved) \
    uint16_t saved;           \
    __asm__ volatile("mov r2, %0\n\tdint\n\tnop" : "=r"(saved) : : "memory")
#define TRACESIFT_UNLOCK(saved) __asm__ volatile("nop\n\tmov %0, r2\n\tnop" : : "r"(saved) : "memory")
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define TRACESIFT_LOCK(saved) \
    uint32_t saved;           \
    __asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(saved) : : "memory")
#define TRACESIFT_UNLOCK(saved) __asm__ volatile("msr primask, %0" : : "r"(saved) : "memory")
#else
#error "define TRACESIFT_LOCK(saved) and TRACESIFT_UNLOCK(saved) for this platform"
#endif

#if defined(__AVR__)
#include <avr/pgmspace.h>
#define TRACESIFT_IN_FLASH PROGMEM
#define TRACESIFT_READ_FLASH(address) pgm_read_byte(address)
#else
#define TRACESIFT_IN_FLASH
#define TRACESIFT_READ_FLASH(address) (*(address))
#endif

enum { TRACESIFT_END = 255, TRACESIFT_MOST_DROPPED = 255 };

struct tracesift_state {
    uint8_t ring[TRACESIFT_CAPACITY];
    uint8_t head, tail;
    /* Once a point is dropped, so is every later one until the ring has been emptied. That puts the
     * gap right after the ring's last byte, with no mark to find room for. */
    uint8_t dropped;
    /* What is left to send of the current item: its digits, last first, and its place in the text. */
    char digits[3];
    uint8_t digits_left, text_at;
};

/* Weak, so that all the files that include this header share one. */
__attribute__((weak)) struct tracesift_state tracesift_state;

static inline void tracesift_point(uint8_t point) {
    struct tracesift_state *state = &tracesift_state;
    TRACESIFT_LOCK(saved);
    uint8_t head = state->head, next = (head + 1) & (TRACESIFT_CAPACITY - 1);
    if (!state->dropped && next != state->tail) {
        state->ring[head] = point;
        state->head = next;
    } else if (state->dropped != TRACESIFT_MOST_DROPPED) {
        state->dropped++;
    }
    TRACESIFT_UNLOCK(saved);
}

static inline void tracesift_end(void) { tracesift_point(TRACESIFT_END); }

/* The next character to send, or -1 if there is none for now. */
static inline int tracesift_next_char(void) {
    /* An item is a stretch of one text, in which # stands for its number and | ends it. */
    static const char items[] TRACESIFT_IN_FLASH = "|# |\n|--- # messages dropped --- |";
    enum { IDLE = 0, POINT = 1, END = 4, DROPPED = 6 };
    struct tracesift_state *state = &tracesift_state;
    if (state->text_at == IDLE) {
        uint8_t number;
        TRACESIFT_LOCK(saved);
        if (state->tail != state->head) {
            number = state->ring[state->tail];
            state->tail = (state->tail + 1) & (TRACESIFT_CAPACITY - 1);
            state->text_at = number == TRACESIFT_END ? END : POINT;
        } else {
            number = state->dropped;
            state->dropped = 0;
            state->text_at = number ? DROPPED : IDLE;
        }
        TRACESIFT_UNLOCK(saved);
        if (state->text_at == IDLE) return -1;
        state->digits_left = 0;
        do state->digits[state->digits_left++] = (char)('0' + number % 10);
        while (number /= 10);
    }
    char next = (char)TRACESIFT_READ_FLASH(items + state->text_at);
    if (next == '#') {
        next = state->digits[--state->digits_left];
        if (state->digits_left) return next;
    }
    if (TRACESIFT_READ_FLASH(items + ++state->text_at) == '|') state->text_at = IDLE;
    return next;
}

#endif
