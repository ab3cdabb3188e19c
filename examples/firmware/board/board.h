/* A MicaZ-like board: an ATmega128 at 7.3728 MHz, a radio on SPI, the trace on UART0 at 57600. */
#ifndef BOARD_H
#define BOARD_H

#include <avr/interrupt.h>
#include <stdbool.h>
#include <util/atomic.h>
#include <util/delay.h>

#include "frame.h"
#include "tracesift_mote.h"

void board_init(void);

/* The firmware defines this. It runs in the timer's interrupt, about every 2 ms. */
void on_tick(void);

/* Sleeps until the next interrupt. */
void board_idle(void);

/* Ends a segment of the trace. A pin says so too, which lets the simulator number the segments. */
void end_segment(void);

bool radio_frame_pending(void);
bool radio_channel_clear(void);
void radio_read(struct frame *frame);
void radio_send(const struct frame *frame);

uint8_t sensor_read(void);

#endif
