/* Preemptive threads in the manner of LiteOS: the timer's interrupt gives the next one its turn. */
#ifndef THREADS_H
#define THREADS_H

#include <stdint.h>

/* Runs two functions as threads, for ever. The caller becomes the idle thread. */
void threads_run(void (*first)(void), void (*second)(void));

void thread_sleep(uint8_t ticks);

#endif
