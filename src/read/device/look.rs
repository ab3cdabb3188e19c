//! Knows the lines of a dump by sight: bytes, registers and frames.

use super::values::is_hex;
use crate::log::Look;

const FEWEST_BYTES: usize = 8;
const FEWEST_BASE64_BYTES: usize = 40;
const REGISTER_DIGITS: usize = 8;

/// How the frames of common call stacks begin: Java's, Python's, GDB's, Linux's, and Klipper's queues.
#[rustfmt::skip]
const FRAME_STARTS: &[&str] = &[
    "Caused by: ", "File \"", "[<", "--- 0x", "Modules linked in", "Hardware name:",
    "Workqueue:", "<<<stack<<<", "---[ end ", "ELF file SHA256:", "Receive: ", "queue_step ",
];

/// [`Look::Data`], [`Look::Frame`] or [`Look::Message`]. It never depends on which digits there are.
pub fn of(message: &[u8]) -> Look {
    let words = || message.split(|byte| !byte.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    if is_bytes(message) || is_base64(message) {
        return Look::Data;
    }
    let (mut registers, mut in_registers, mut letters) = (0, 0, 0);
    for word in words() {
        letters += word.len();
        if hex_digits(word) >= Some(REGISTER_DIGITS) {
            (registers, in_registers) = (registers + 1, in_registers + word.len());
        }
    }
    let is_frame = match message {
        _ if registers >= 2 && in_registers * 5 >= letters * 3 => true,
        [b'#', b'0'..=b'9', ..] | [b'0', b'x', ..] => registers > 0,
        [b'a', b't', b' ', ..] => message.ends_with(b")"),
        [b'.', b'.', b'.', b' ', .., b'm', b'o', b'r', b'e'] => true,
        _ => {
            FRAME_STARTS.iter().any(|start| message.starts_with(start.as_bytes()))
                || memchr::memmem::find(message, b"+0x").is_some()
                    && memchr::memmem::find(message, b"/0x").is_some()
        }
    };
    if is_frame { Look::Frame } else { Look::Message }
}

/// The length of a number in hex, without its `0x`.
fn hex_digits(word: &[u8]) -> Option<usize> {
    Some(word.strip_prefix(b"0x").unwrap_or(word)).filter(|it| is_hex(it)).map(<[u8]>::len)
}

/// `3ffb4280: 01 02 ff …`, with or without the address and the letters after the bytes.
fn is_bytes(message: &[u8]) -> bool {
    let mut words = message.split(|&byte| byte == b' ').filter(|it| !it.is_empty()).peekable();
    words.next_if(|it| hex_digits(it.strip_suffix(b":").unwrap_or(it)) >= Some(4));
    let is_byte = |word: &&[u8]| hex_digits(word) == Some(2);
    let count = std::iter::from_fn(|| words.next_if(is_byte)).count();
    // A short last line is known by its letters, of which it has one for each byte.
    let letters = message.iter().position(|&byte| byte == b'|').map(|bar| &message[bar + 1..]);
    let has_letters = words.peek().is_some_and(|it| it.starts_with(b"|"))
        && letters.is_some_and(|it| it.strip_suffix(b"|").unwrap_or(it).len() <= count + count / 8);
    count >= FEWEST_BYTES || count > 0 && has_letters
}

fn is_base64(message: &[u8]) -> bool {
    let body =
        &message[..message.iter().rposition(|&byte| byte != b'=').map_or(0, |last| last + 1)];
    let is_padded =
        body.len() < message.len() && message.len().is_multiple_of(4) && body.len() >= 16;
    (body.len() >= FEWEST_BASE64_BYTES || is_padded)
        && body.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dumps_are_told_from_messages() {
        for (line, expected) in [
            ("0x3ffb4280   06 1e ca ce 46 e5 de d5  |....F...|", Look::Data),
            ("0a 1b 2c 3d  |..,=", Look::Data),
            ("AAAAAAAAAAAAAAAAAAAAAAAAAAA=", Look::Data),
            ("PC      : 0x400e6b7f  PS      : 0x00060330", Look::Frame),
            ("at pump.Valve.open(Valve.java:40)", Look::Frame),
            ("valve_open+0x1c/0x40", Look::Frame),
            ("99 | OVERHEAT", Look::Message),
            ("21 | ok", Look::Message),
            ("at last", Look::Message),
            ("mapped the flash from 0x3f400020 to 0x3f410020 for reading", Look::Message),
        ] {
            assert_eq!(of(line.as_bytes()), expected, "{line}");
        }
    }
}
