//! The mote probe, on simulated AVRs.

use crate::project::Project;

#[test]
fn points_from_interrupts_are_all_sent_or_counted_as_dropped() {
    let project = Project::copy_of("tests/record/programs");
    let text = project.run(
        "make -sC $REPOSITORY/examples BUILD=$PWD $PWD/stuck-resend/simulate
         board=$REPOSITORY/examples/firmware/board
         cp \"$(tracesift probe mote)\" .
         avr-gcc -mmcu=atmega128 -DF_CPU=7372800 -Os -I. -I$board busy_mote.c $board/board.c
         stuck-resend/simulate a.out 1 400 truth | tee uart.txt",
    );
    // How many points each counter skipped; only the next point of a counter can show that.
    let (mut expected, mut skipped, mut dropped, mut gaps) = ([0, 0], 0, 0, 0);
    let mut words = text.split_whitespace();
    while let Some(word) = words.next() {
        if word == "---" {
            // Each burst also loses the end of its segment.
            dropped += words.next().unwrap().parse::<usize>().unwrap() - 1;
            assert!(words.by_ref().take(3).eq(["messages", "dropped", "---"]));
            gaps += 1;
            continue;
        }
        let point: usize = word.parse().unwrap();
        skipped += (point + 100 - expected[point / 100]) % 100;
        expected[point / 100] = (point + 1) % 100;
        assert!(skipped <= dropped, "point {point} skips some that were not reported");
    }
    assert_eq!((gaps, skipped), (12, dropped));
    assert_eq!(project.runs("uart.txt")[0].calls(), ["!"; 12].join(" "));
}

#[test]
fn the_arduino_sketch_prints_its_segments() {
    let project = Project::copy_of("examples/arduino");
    let text = project.run(
        "arduino=/usr/share/arduino/hardware/arduino/avr; core=$arduino/cores/arduino
         cp \"$(tracesift probe mote)\" .
         avr-gcc -mmcu=atmega328p -DF_CPU=16000000L -Os -std=gnu++11 -I$core \
             -I$arduino/variants/standard -ffunction-sections -Wl,--gc-sections -DDECIMAL_DIG=9 -w \
             $core/wiring.c $core/wiring_digital.c $core/wiring_analog.c $core/hooks.c $core/main.cpp \
             $core/HardwareSerial.cpp $core/HardwareSerial0.cpp $core/Print.cpp $core/abi.cpp \
             -x c++ arduino.ino
         timeout 60 simavr -m atmega328p -f 16000000 a.out 2>&1 | grep -m 3 -o '1 [0-9 ]*'",
    );
    assert_eq!(text, "1 3 \n1 3 \n1 3 \n");
}
