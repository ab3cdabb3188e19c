/* The world around one simulated mote. Each example's network.c plays the other motes, and judges
 * the mote by its radio traffic alone: it never sees the trace. */
#ifndef SIMULATOR_H
#define SIMULATOR_H

#include <stdbool.h>

#include "frame.h"

/* Each network defines these. */
void network_start(void);
void network_mote_sent(const struct frame *frame);
void network_mote_read(const struct frame *frame);

/* Seeded randomness. */
unsigned random_between(unsigned least, unsigned most);
bool one_in(unsigned odds);

/* Calls `action(argument)` after that much simulated time. */
void after(unsigned microseconds, void (*action)(unsigned), unsigned argument);

/* Puts a frame on the air, towards the mote. A few are lost or damaged on the way. */
void transmit(struct frame frame);

/* Notes, as ground truth, that the bug struck in the current segment. */
void bug_struck(void);

#endif
