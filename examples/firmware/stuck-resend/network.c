/* The sink: it acknowledges every packet, now and then too late, and sends beacons.
 * The bug has struck when the mote sends a packet whose acknowledgement it has already read. */
#include "simulator.h"

enum { SINK = 0, UPLINK_LOSS_ODDS = 40, LATE_ODDS = 60 };

static unsigned last_ack_read;

static unsigned number_of(const struct frame *frame) {
    return frame->payload[0] | frame->payload[1] << 8;
}

static void send_ack(unsigned number) {
    transmit((struct frame){ACK, MOTE_ADDRESS, SINK, {number & 0xff, number >> 8}});
}

static void send_beacon(unsigned unused) {
    transmit((struct frame){BEACON, BROADCAST, SINK});
    after(random_between(900000, 1100000), send_beacon, 0);
}

void network_start(void) { after(500000, send_beacon, 0); }

void network_mote_sent(const struct frame *frame) {
    if (number_of(frame) == last_ack_read) bug_struck();
    if (one_in(UPLINK_LOSS_ODDS)) return;
    unsigned delay = one_in(LATE_ODDS) ? random_between(25000, 50000) : random_between(2000, 9000);
    after(delay, send_ack, number_of(frame));
}

void network_mote_read(const struct frame *frame) {
    if (frame->crc_ok && frame->type == ACK) last_ack_read = number_of(frame);
}
