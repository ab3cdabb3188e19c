/* Runs firmware in simavr with a radio chip, a sensor and a noisy channel around it.
 *
 *     simulate FIRMWARE.elf SEED SEGMENTS TRUTH
 *
 * The UART's bytes go to standard output, up to the end of line number SEGMENTS. The file TRUTH gets
 * the numbers, from 1, of the segments in which the bug struck. */
#include "simulator.h"

#include <simavr/avr_ioport.h>
#include <simavr/avr_spi.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <simavr/sim_time.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CLOCK_HZ = 7372800, RADIO_QUEUE = 4, LOSS_ODDS = 70, DAMAGE_ODDS = 90 };

static avr_t *avr;
static uint64_t random_state;
static FILE *truth;
static unsigned long segments_wanted, lines_sent, segment = 1, last_struck;

unsigned random_between(unsigned least, unsigned most) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return least + (unsigned)(random_state >> 33) % (most - least + 1);
}

bool one_in(unsigned odds) { return random_between(1, odds) == 1; }

struct timer {
    void (*action)(unsigned);
    unsigned argument;
};

static avr_cycle_count_t on_timer(avr_t *core, avr_cycle_count_t when, void *pending) {
    struct timer timer = *(struct timer *)pending;
    free(pending);
    timer.action(timer.argument);
    return 0;
}

void after(unsigned microseconds, void (*action)(unsigned), unsigned argument) {
    struct timer *timer = malloc(sizeof *timer);
    *timer = (struct timer){action, argument};
    avr_cycle_timer_register_usec(avr, microseconds, on_timer, timer);
}

void bug_struck(void) {
    if (segment != last_struck && segment <= segments_wanted) fprintf(truth, "%lu\n", segment);
    last_struck = segment;
}

static avr_irq_t *pin(char port, int bit) {
    return avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ(port), bit);
}

static avr_irq_t *spi(int direction) {
    return avr_io_getirq(avr, AVR_IOCTL_SPI_GETIRQ(0), direction);
}

static struct {
    struct frame queue[RADIO_QUEUE], exchanged;
    unsigned queued, command, bytes_exchanged;
} radio;

void transmit(struct frame frame) {
    if (one_in(LOSS_ODDS) || radio.queued == RADIO_QUEUE) return;
    frame.crc_ok = !one_in(DAMAGE_ODDS);
    radio.queue[radio.queued++] = frame;
    avr_raise_irq(pin('D', FRAME_PENDING_PIN), 1);
}

static void finish_exchange(void) {
    if (radio.command == RADIO_SEND) {
        network_mote_sent(&radio.exchanged);
    } else if (radio.queued) {
        network_mote_read(&radio.queue[0]);
        memmove(radio.queue, radio.queue + 1, --radio.queued * sizeof *radio.queue);
        avr_raise_irq(pin('D', FRAME_PENDING_PIN), radio.queued > 0);
    }
    radio.command = radio.bytes_exchanged = 0;
}

static void on_spi_byte(avr_irq_t *irq, uint32_t byte, void *unused) {
    if (!radio.command) {
        radio.command = byte;
        avr_raise_irq(spi(SPI_IRQ_INPUT), 0);
        return;
    }
    unsigned at = radio.bytes_exchanged++;
    ((uint8_t *)&radio.exchanged)[at] = byte;
    avr_raise_irq(spi(SPI_IRQ_INPUT), ((uint8_t *)radio.queue)[at]);
    if (radio.bytes_exchanged == sizeof(struct frame)) finish_exchange();
}

/* Other networks take the channel for a few milliseconds now and then. */
static void set_channel_clear(unsigned clear) {
    avr_raise_irq(pin('D', CHANNEL_CLEAR_PIN), clear);
    unsigned lasts = clear ? random_between(20000, 400000) : random_between(1000, 5000);
    after(lasts, set_channel_clear, !clear);
}

/* The sensor hovers around a level, with a rare spike. */
static void change_sensor(unsigned unused) {
    unsigned value = one_in(60) ? random_between(200, 255) : random_between(90, 130);
    for (int bit = 0; bit < 8; bit++) avr_raise_irq(pin('C', bit), value >> bit & 1);
    after(20000, change_sensor, 0);
}

static void on_segment_pin(avr_irq_t *irq, uint32_t high, void *unused) { segment += high != 0; }

static void on_uart_byte(avr_irq_t *irq, uint32_t byte, void *unused) {
    putchar(byte);
    lines_sent += byte == '\n';
}

static void never_wait(avr_t *core, avr_cycle_count_t cycles) {}

/* simavr's own logger would write to standard output, among the UART's bytes. */
static void log_errors(avr_t *core, int level, const char *format, va_list arguments) {
    if (level <= LOG_ERROR) vfprintf(stderr, format, arguments);
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fprintf(stderr, "usage: %s FIRMWARE.elf SEED SEGMENTS TRUTH\n", argv[0]);
        return 2;
    }
    avr_global_logger_set(log_errors);
    static elf_firmware_t firmware;
    if (elf_read_firmware(argv[1], &firmware) != 0) return 2;
    random_state = strtoull(argv[2], NULL, 10);
    segments_wanted = strtoul(argv[3], NULL, 10);
    if (!(truth = fopen(argv[4], "w"))) {
        perror(argv[4]);
        return 2;
    }

    avr = avr_make_mcu_by_name("atmega128");
    avr_init(avr);
    firmware.frequency = CLOCK_HZ;
    avr_load_firmware(avr, &firmware);
    avr->sleep = never_wait;
    uint32_t no_flags = 0;
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_flags);
    avr_irq_t *uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT);
    avr_irq_register_notify(uart, on_uart_byte, NULL);
    avr_irq_register_notify(spi(SPI_IRQ_OUTPUT), on_spi_byte, NULL);
    avr_irq_register_notify(pin('A', SEGMENT_PIN), on_segment_pin, NULL);
    set_channel_clear(true);
    change_sensor(0);
    network_start();

    while (lines_sent < segments_wanted) {
        int state = avr_run(avr);
        if (state == cpu_Done || state == cpu_Crashed) {
            fprintf(stderr, "the firmware stopped in segment %lu\n", segment);
            return 1;
        }
    }
    return fclose(truth) != 0 || fflush(stdout) != 0;
}
