/* A sink with two threads: one receives packets from four senders, the other acknowledges them.
 *
 * The bug: the acknowledging thread lets the receiver go on before it has read whom to answer. If a
 * packet comes in between, the acknowledgement goes to the wrong sender. A segment ends with each
 * acknowledgement. */
#include "board.h"
#include "threads.h"

enum point {
    RX_POLL = 1,      /* receiver wakes */
    RX_WAIT = 2,      /* receiver waits for the ack */
    RX_FRAME = 3,     /* frame received */
    RX_BAD_CRC = 4,   /* bad CRC */
    RX_FOREIGN = 5,   /* frame for another mote */
    RX_REPEAT = 6,    /* repeated packet */
    RX_STORE = 7,     /* packet stored */
    RX_FLUSH = 8,     /* page written to flash */
    RX_DONE = 9,      /* packet handed over */
    ACK_POLL = 10,    /* acknowledger wakes */
    ACK_START = 11,   /* ack begins */
    ACK_LINK = 12,    /* link quality updated */
    ACK_BACKOFF = 13, /* channel busy */
    ACK_BUILD = 14,   /* ack built */
    ACK_SENT = 15,    /* ack sent */
};

enum { SENDERS = 4, FIRST_SENDER = 2, RX_TICKS = 9, ACK_TICKS = 11 };
enum { PACKETS_A_PAGE = 64, ACKS_A_LINK_UPDATE = 40 };

static volatile bool ack_sent = true, packet_received;
static volatile uint8_t from_node, packet_number;

static void store(const struct frame *packet) {
    static uint8_t last_numbers[SENDERS], stored;
    uint8_t *last_number = &last_numbers[packet->from - FIRST_SENDER];
    if (packet->payload[0] == *last_number) {
        tracesift_point(RX_REPEAT);
        return;
    }
    *last_number = packet->payload[0];
    tracesift_point(RX_STORE);
    if (++stored % PACKETS_A_PAGE == 0) {
        _delay_ms(3);
        tracesift_point(RX_FLUSH);
    }
}

static void receive(void) {
    struct frame frame;
    radio_read(&frame);
    tracesift_point(RX_FRAME);
    if (!frame.crc_ok) {
        tracesift_point(RX_BAD_CRC);
    } else if (frame.to != MOTE_ADDRESS) {
        tracesift_point(RX_FOREIGN);
    } else {
        from_node = frame.from;
        packet_number = frame.payload[0];
        store(&frame);
        ack_sent = false;
        packet_received = true;
        tracesift_point(RX_DONE);
    }
}

static void receiver(void) {
    for (;;) {
        thread_sleep(RX_TICKS);
        tracesift_point(RX_POLL);
        if (!ack_sent) {
            tracesift_point(RX_WAIT);
        } else if (radio_frame_pending()) {
            receive();
        }
    }
}

static void acknowledge(void) {
    static uint8_t acks;
    tracesift_point(ACK_START);
    packet_received = false;
#ifndef FIXED
    ack_sent = true;
#endif
    if (++acks % ACKS_A_LINK_UPDATE == 0) {
        _delay_us(2200);
        tracesift_point(ACK_LINK);
    }
    while (!radio_channel_clear()) {
        tracesift_point(ACK_BACKOFF);
        thread_sleep(1);
    }
    struct frame ack = {ACK, from_node, MOTE_ADDRESS, {packet_number}};
    tracesift_point(ACK_BUILD);
#ifdef FIXED
    ack_sent = true;
#endif
    radio_send(&ack);
    tracesift_point(ACK_SENT);
    end_segment();
}

static void acknowledger(void) {
    for (;;) {
        thread_sleep(ACK_TICKS);
        tracesift_point(ACK_POLL);
        if (packet_received) acknowledge();
    }
}

int main(void) { threads_run(receiver, acknowledger); }
