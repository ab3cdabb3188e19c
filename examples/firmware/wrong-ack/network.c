/* Four senders that repeat each packet until it is acknowledged, and a neighbour's stray traffic.
 * The bug has struck when an acknowledgement does not answer the oldest packet that awaits one. */
#include <string.h>

#include "simulator.h"

enum { SENDERS = 4, FIRST_SENDER = 2, NEIGHBOUR = 9, ACK_LOSS_ODDS = 80, MOST_AWAITING = 8 };

static struct {
    uint8_t number;
    bool acked;
} senders[SENDERS];

static struct frame awaiting[MOST_AWAITING];
static unsigned awaiting_count;

static void send_packet(unsigned sender) {
    senders[sender].number += senders[sender].acked;
    senders[sender].acked = false;
    transmit((struct frame){DATA, MOTE_ADDRESS, FIRST_SENDER + sender, {senders[sender].number}});
    after(random_between(120000, 240000), send_packet, sender);
}

static void send_stray(unsigned unused) {
    transmit((struct frame){DATA, NEIGHBOUR, NEIGHBOUR + 1});
    after(random_between(500000, 4000000), send_stray, 0);
}

void network_start(void) {
    for (unsigned sender = 0; sender < SENDERS; sender++) {
        senders[sender].acked = true;
        after(random_between(1000, 180000), send_packet, sender);
    }
    after(1000000, send_stray, 0);
}

void network_mote_read(const struct frame *frame) {
    bool wants_ack = frame->crc_ok && frame->to == MOTE_ADDRESS;
    if (wants_ack && awaiting_count < MOST_AWAITING) awaiting[awaiting_count++] = *frame;
}

void network_mote_sent(const struct frame *ack) {
    if (awaiting_count) {
        if (ack->to != awaiting[0].from || ack->payload[0] != awaiting[0].payload[0]) bug_struck();
        memmove(awaiting, awaiting + 1, --awaiting_count * sizeof *awaiting);
    }
    unsigned sender = ack->to - FIRST_SENDER;
    bool current = ack->payload[0] == senders[sender].number;
    if (current && !one_in(ACK_LOSS_ODDS)) senders[sender].acked = true;
}
