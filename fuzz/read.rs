//! libFuzzer's target: reading never panics, and what was read can be written and read again.
#![no_main]

use tracesift::progress::QUIET;
use tracesift::read::{self, Input, Options};

fn check(bytes: &[u8]) {
    // With a companion, the bytes may also be an ELF file, a JUnit report or a table of labels.
    let inputs = vec![Input::from_bytes("input", bytes), Input::from_bytes("t1", *b"E 0x101\n")];
    let Ok(trace) = read::read(inputs, &Options::default(), QUIET) else { return };
    let mut text = Vec::new();
    read::write_text(&trace, &mut text).expect("memory can be written");
    let again = read::read(vec![Input::from_bytes("text", text)], &Options::default(), QUIET);
    assert_eq!(again.map(|again| again.event_count()), Ok(trace.event_count()));
}

/// # Safety
/// `data` points to `size` bytes.
#[unsafe(export_name = "LLVMFuzzerTestOneInput")]
pub unsafe extern "C" fn test_one_input(data: *const u8, size: usize) -> i32 {
    check(unsafe { std::slice::from_raw_parts(data, size) });
    0
}
