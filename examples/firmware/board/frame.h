/* What the mote and its radio chip exchange over SPI: a command byte, then one frame. */
#ifndef FRAME_H
#define FRAME_H

#include <stdint.h>

enum radio_command { RADIO_SEND = 1, RADIO_READ };
enum frame_type { DATA, ACK, BEACON, REPORT };
enum { MOTE_ADDRESS = 1, BROADCAST = 255, PAYLOAD_BYTES = 4 };

struct frame {
    uint8_t type, to, from;
    uint8_t payload[PAYLOAD_BYTES];
    uint8_t crc_ok; /* set by the receiving chip */
};

/* The pins, as bits of port D (from the radio) and port A (to the simulator). */
enum { FRAME_PENDING_PIN = 0, CHANNEL_CLEAR_PIN = 6, SEGMENT_PIN = 0 };

#endif
