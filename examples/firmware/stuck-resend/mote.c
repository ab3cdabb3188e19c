/* A sender that numbers its packets and repeats each until the sink acknowledges it.
 *
 * The bug: an acknowledgement's number is put together from signed bytes. From packet 128 on it
 * comes out wrong, so the mote sends that packet for ever. A segment is one attempt. */
#include <string.h>

#include "board.h"

enum point {
    ATTEMPT = 1,      /* attempt begins */
    SAMPLE = 2,       /* new packet */
    SPIKE = 3,        /* sensor read again */
    RESEND = 4,       /* same packet again */
    BACKOFF = 5,      /* channel busy */
    SENT = 6,         /* packet sent */
    FRAME = 7,        /* frame received */
    BAD_CRC = 8,      /* bad CRC */
    SYNC = 9,         /* beacon */
    CHECK_ACK = 10,   /* ack checked */
    ACKED = 11,       /* packet acknowledged */
    TIMEOUT = 12,     /* no ack in time */
    BATTERY = 13,     /* battery measured */
};

enum { SINK = 0, ACK_TICKS = 12, PAUSE_TICKS = 20, SPIKE_LEVEL = 200, BATTERY_EVERY = 50 };

#ifdef FIXED
typedef uint8_t byte;
#else
typedef char byte;
#endif

static volatile uint8_t ticks_left;

void on_tick(void) {
    if (ticks_left) ticks_left--;
}

static void pause(uint8_t ticks) {
    for (ticks_left = ticks; ticks_left;) board_idle();
}

static struct frame new_packet(uint16_t number) {
    tracesift_point(SAMPLE);
    uint8_t reading = sensor_read();
    if (reading >= SPIKE_LEVEL) {
        tracesift_point(SPIKE);
        reading = sensor_read();
    }
    if (number % BATTERY_EVERY == 0) tracesift_point(BATTERY);
    return (struct frame){DATA, SINK, MOTE_ADDRESS, {number & 0xff, number >> 8, reading}};
}

static bool acknowledges(const struct frame *ack, uint16_t number) {
    byte buffer[PAYLOAD_BYTES];
    memcpy(buffer, ack->payload, sizeof buffer);
    tracesift_point(CHECK_ACK);
    uint16_t acked = 256 * buffer[1] + buffer[0];
    return acked == number;
}

static bool await_ack(uint16_t number) {
    for (ticks_left = ACK_TICKS; ticks_left; board_idle()) {
        while (radio_frame_pending()) {
            struct frame frame;
            radio_read(&frame);
            tracesift_point(FRAME);
            if (!frame.crc_ok) {
                tracesift_point(BAD_CRC);
            } else if (frame.type == BEACON) {
                tracesift_point(SYNC);
            } else if (acknowledges(&frame, number)) {
                tracesift_point(ACKED);
                return true;
            }
        }
    }
    tracesift_point(TIMEOUT);
    return false;
}

int main(void) {
    board_init();
    struct frame packet;
    uint16_t number = 0;
    for (bool acked = true;; pause(PAUSE_TICKS)) {
        tracesift_point(ATTEMPT);
        if (acked) {
            packet = new_packet(++number);
        } else {
            tracesift_point(RESEND);
        }
        while (!radio_channel_clear()) {
            tracesift_point(BACKOFF);
            pause(2);
        }
        radio_send(&packet);
        tracesift_point(SENT);
        acked = await_ack(number);
        end_segment();
    }
}
