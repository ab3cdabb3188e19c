/* A time-synchronising mote in the manner of TinyOS: interrupts post tasks, which run one at a time.
 * The radio's interrupt logs each arrival, and hands every full batch to a task that reports it.
 *
 * The bug: there is room for only one full batch. If the next one fills while a long task keeps the
 * report waiting, it replaces the first, although every access is atomic. A segment ends with each
 * report. */
#include <string.h>

#include "board.h"

enum point {
    RX_FRAME = 1,        /* frame received */
    RX_BAD_CRC = 2,      /* bad CRC */
    RX_FOREIGN = 3,      /* frame for another mote */
    RX_BEACON = 4,       /* beacon */
    RX_DATA = 5,         /* data packet */
    BATCH_FULL = 6,      /* batch full */
    SYNC_START = 7,      /* sync task begins */
    SYNC_OUTLIER = 8,    /* beacon's time rejected */
    SYNC_FIT = 9,        /* clock skew fitted */
    SYNC_DONE = 10,      /* sync task ends */
    SENSE_TIMER = 11,    /* sensor timer fires */
    SENSE_READ = 12,     /* sensor read */
    SENSE_SPIKE = 13,    /* spike noted */
    SENSE_ERASE = 14,    /* flash page erased */
    SENSE_DONE = 15,     /* sensor task ends */
    REPORT_START = 16,   /* report task begins */
    REPORT_BACKOFF = 17, /* channel busy */
    REPORT_SENT = 18,    /* report sent */
};

enum { BASE_STATION = 0, SENSE_TICKS = 125, SPIKE_LEVEL = 200, READINGS_A_PAGE = 24 };
enum { BEACONS_A_FIT = 4, MOST_JITTER = 240, TASK_SLOTS = 8 };

#ifdef FIXED
enum { FULL_BATCHES = 4 };
#else
enum { FULL_BATCHES = 1 };
#endif

typedef void task(void);

static task *tasks[TASK_SLOTS];
static uint8_t task_count;

/* As in TinyOS, a task that is already waiting is not queued again. Needs interrupts off. */
static void post(task *wanted) {
    for (uint8_t at = 0; at < task_count; at++) {
        if (tasks[at] == wanted) return;
    }
    tasks[task_count++] = wanted;
}

static task *next_task(void) {
    task *next = NULL;
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        if (task_count) {
            next = tasks[0];
            memmove(tasks, tasks + 1, --task_count * sizeof *tasks);
        }
    }
    return next;
}

static volatile uint8_t beacon_jitter;

static void sync_task(void) {
    static uint8_t beacons;
    tracesift_point(SYNC_START);
    if (beacon_jitter > MOST_JITTER) {
        tracesift_point(SYNC_OUTLIER);
    } else if (++beacons % BEACONS_A_FIT == 0) {
        _delay_ms(14);
        tracesift_point(SYNC_FIT);
    }
    tracesift_point(SYNC_DONE);
}

static void sense_task(void) {
    static uint8_t readings;
    tracesift_point(SENSE_READ);
    if (sensor_read() >= SPIKE_LEVEL) tracesift_point(SENSE_SPIKE);
    if (++readings == READINGS_A_PAGE) {
        readings = 0;
        _delay_ms(25);
        tracesift_point(SENSE_ERASE);
    }
    tracesift_point(SENSE_DONE);
}

void on_tick(void) {
    static uint8_t ticks;
    if (++ticks == SENSE_TICKS) {
        ticks = 0;
        tracesift_point(SENSE_TIMER);
        post(sense_task);
    }
}

static uint8_t full[FULL_BATCHES][PAYLOAD_BYTES], full_count;

static void report_task(void) {
    struct frame report = {REPORT, BASE_STATION, MOTE_ADDRESS};
    tracesift_point(REPORT_START);
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        memcpy(report.payload, full[0], PAYLOAD_BYTES);
        memmove(full, full + 1, --full_count * sizeof *full);
        if (full_count) post(report_task);
    }
    while (!radio_channel_clear()) {
        tracesift_point(REPORT_BACKOFF);
        _delay_ms(4);
    }
    radio_send(&report);
    tracesift_point(REPORT_SENT);
    end_segment();
}

static void log_arrival(uint8_t number) {
    static uint8_t batch[PAYLOAD_BYTES], logged;
    batch[logged++] = number;
    if (logged < PAYLOAD_BYTES) return;
    tracesift_point(BATCH_FULL);
    logged = 0;
    if (full_count < FULL_BATCHES) full_count++;
    memcpy(full[full_count - 1], batch, PAYLOAD_BYTES);
    post(report_task);
}

static void receive(void) {
    struct frame frame;
    radio_read(&frame);
    tracesift_point(RX_FRAME);
    if (!frame.crc_ok) {
        tracesift_point(RX_BAD_CRC);
    } else if (frame.type == BEACON) {
        tracesift_point(RX_BEACON);
        beacon_jitter = frame.payload[1];
        post(sync_task);
        log_arrival(frame.payload[0]);
    } else if (frame.to != MOTE_ADDRESS) {
        tracesift_point(RX_FOREIGN);
    } else {
        tracesift_point(RX_DATA);
        log_arrival(frame.payload[0]);
    }
}

ISR(INT0_vect) {
    while (radio_frame_pending()) receive();
}

int main(void) {
    board_init();
    EIMSK = _BV(INT0);
    for (;;) {
        task *next = next_task();
        if (next) {
            next();
        } else {
            board_idle();
        }
    }
}
