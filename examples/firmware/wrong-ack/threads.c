#include "threads.h"

#include <setjmp.h>

#include "board.h"

enum { THREADS = 2, IDLE = THREADS, STACK_BYTES = 256 };

static jmp_buf contexts[THREADS + 1];
static uint8_t stacks[THREADS][STACK_BYTES];
static uint8_t ticks_asleep[THREADS];
static uint8_t current = IDLE, last_run;

/* Needs interrupts off. An interrupt has saved the registers that setjmp does not. */
static void schedule(void) {
    if (setjmp(contexts[current])) return;
    current = IDLE;
    for (uint8_t step = THREADS; step > 0; step--) {
        uint8_t thread = (last_run + step) % THREADS;
        if (!ticks_asleep[thread]) current = thread;
    }
    if (current != IDLE) last_run = current;
    longjmp(contexts[current], 1);
}

void on_tick(void) {
    for (uint8_t thread = 0; thread < THREADS; thread++) {
        if (ticks_asleep[thread]) ticks_asleep[thread]--;
    }
    schedule();
}

void thread_sleep(uint8_t ticks) {
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        ticks_asleep[current] = ticks;
        schedule();
    }
}

/* Runs `body` on its own stack, up to its first sleep. */
static void start(uint8_t thread, void (*body)(void)) {
    if (setjmp(contexts[IDLE])) return;
    current = thread;
    SP = (uintptr_t)&stacks[thread][STACK_BYTES - 1];
    body();
}

void threads_run(void (*first)(void), void (*second)(void)) {
    ticks_asleep[1] = 1;
    start(0, first);
    start(1, second);
    board_init();
    for (;;) board_idle();
}
