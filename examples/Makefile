# `make` builds the examples in build/. `make record` records the samples in recorded/ again.
BUILD ?= build
RECORDED ?= recorded

FIRMWARE := stuck-resend wrong-ack lost-batch

# The length of each recording, in segments, is that of the thesis's case.
segments.stuck-resend := 500
segments.wrong-ack := 3400
segments.lost-batch := 2000

WARNINGS := -Wall -Wextra -Werror -Wno-unused-parameter -Wno-missing-field-initializers
AVR_FLAGS := -mmcu=atmega128 -DF_CPU=7372800 -std=gnu11 -Os $(WARNINGS) -I../probes -Ifirmware/board
BOARD := $(wildcard firmware/board/*) ../probes/tracesift_mote.h

.PHONY: all firmware record record-firmware clean
.SECONDEXPANSION:
.DELETE_ON_ERROR:

all: firmware
record: record-firmware

firmware: $(foreach name,$(FIRMWARE),$(addprefix $(BUILD)/$(name)/,buggy.elf fixed.elf simulate))
record-firmware: $(foreach name,$(FIRMWARE),$(addprefix $(RECORDED)/$(name),.txt.gz .fixed.txt.gz .names.csv))

mote_sources = $(filter-out firmware/$*/network.c,$(wildcard firmware/$*/*))

$(BUILD)/%/buggy.elf: $$(mote_sources) $(BOARD)
	@mkdir -p $(@D)
	avr-gcc $(AVR_FLAGS) $(filter %.c,$^) -o $@

$(BUILD)/%/fixed.elf: $$(mote_sources) $(BOARD)
	@mkdir -p $(@D)
	avr-gcc $(AVR_FLAGS) -DFIXED $(filter %.c,$^) -o $@

$(BUILD)/%/simulate: firmware/%/network.c $(wildcard firmware/simulator/*) firmware/board/frame.h
	@mkdir -p $(@D)
	$(CC) -O2 $(WARNINGS) -Ifirmware/board -Ifirmware/simulator $(filter %.c,$^) -lsimavr -lelf -o $@

$(RECORDED)/%.fixed.txt.gz: $(BUILD)/%/simulate $(BUILD)/%/fixed.elf
	$^ 2 $(segments.$*) $(BUILD)/$*/fixed.truth.txt > $(BUILD)/$*/fixed.txt
	gzip -9n < $(BUILD)/$*/fixed.txt > $@

$(RECORDED)/%.txt.gz: $(BUILD)/%/simulate $(BUILD)/%/buggy.elf
	$^ 1 $(segments.$*) $(RECORDED)/$*.truth.txt > $(BUILD)/$*/buggy.txt
	gzip -9n < $(BUILD)/$*/buggy.txt > $@

# A point's name is the comment beside its number in the firmware.
$(RECORDED)/%.names.csv: firmware/%/mote.c
	(echo point,name; sed -nE 's|^ +[A-Z_]+ = ([0-9]+), +/\* (.*) \*/$$|\1,\2|p' $<) > $@

clean:
	rm -rf $(BUILD)
