/* Neighbours whose packets sometimes come in bursts, a root that sends beacons, and the base station.
 * The bug has struck when a report skips arrivals that the mote has read. */
#include "simulator.h"

enum { ROOT = 2, NEIGHBOUR = 3, FOREIGN_ODDS = 40, BURST_ODDS = 10 };

static uint8_t next_number;
static uint8_t arrivals[256], arrived, reported;

static void send_data(unsigned burst_left) {
    uint8_t to = one_in(FOREIGN_ODDS) ? ROOT : MOTE_ADDRESS;
    transmit((struct frame){DATA, to, NEIGHBOUR, {next_number++}});
    if (!burst_left && one_in(BURST_ODDS)) burst_left = random_between(3, 9);
    unsigned pause = burst_left ? random_between(1500, 4000) : random_between(8000, 60000);
    after(pause, send_data, burst_left ? burst_left - 1 : 0);
}

static void send_beacon(unsigned unused) {
    transmit((struct frame){BEACON, BROADCAST, ROOT, {next_number++, random_between(0, 255)}});
    after(random_between(280000, 320000), send_beacon, 0);
}

void network_start(void) {
    after(10000, send_data, 0);
    after(100000, send_beacon, 0);
}

void network_mote_read(const struct frame *frame) {
    bool for_mote = frame->to == MOTE_ADDRESS || frame->to == BROADCAST;
    if (frame->crc_ok && for_mote) arrivals[arrived++] = frame->payload[0];
}

void network_mote_sent(const struct frame *report) {
    for (; reported != arrived && arrivals[reported] != report->payload[0]; reported++) bug_struck();
    reported += PAYLOAD_BYTES;
}
