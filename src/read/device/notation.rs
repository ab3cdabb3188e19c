//! Matches a row of the table of [`prefixes`](super::prefixes) against a line.
//!
//! In a row, a space stands for any blanks or the line's end, and these stand for fields:
//!
//! | field | matches |
//! |---|---|
//! | `%c` | a time of day, with or without a date |
//! | `%t` | that, or seconds with a fraction |
//! | `%m` | any of those, or whole milliseconds |
//! | `%u` | whole microseconds, of five digits or more |
//! | `%n` | the node |
//! | `%N` | a node as IoT-LAB names it: `m3-12` |
//! | `%,`, `%"` | the end of a spreadsheet's cell and the start of the next; a quote or none |
//! | `%l` | a level: `INFO`, `wrn`, `E` |
//! | `%M` | the module, up to the next character of the row |
//! | `%w`, `%d`, `%_`, `%$` | any word, any digits, any blanks or none, the line's end |

use super::prefixes::Prefixed;
use super::time::{self, Form};

#[rustfmt::skip]
const LEVELS: &[&str] = &[
    "INFO", "inf", "I", "WARN", "wrn", "W", "ERR", "err", "E", "DBG", "dbg", "D", "V", "PRI",
    "DEBUG", "WARNING", "ERROR",
];

/// No field is longer, so that a row fails quickly on a long line.
const FIELD_BYTES: usize = 64;

fn take_while<'a>(text: &mut &'a [u8], test: impl Fn(u8) -> bool) -> Option<&'a [u8]> {
    let length = text.iter().take(FIELD_BYTES).take_while(|&&byte| test(byte)).count();
    let (taken, rest) = text.split_at(length);
    *text = rest;
    (length > 0).then_some(taken)
}

fn take_quote(text: &mut &[u8]) -> bool {
    text.strip_prefix(b"\"").map(|rest| *text = rest).is_some()
}

fn is_numbered(node: &[u8]) -> bool {
    let digits = node.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    digits > 0 && matches!(node[..node.len() - digits], [b'a'..=b'z', .., b'-'])
}

/// Whether a row can match a line that begins with `byte`.
pub const fn can_begin(row: &str, byte: u8) -> bool {
    match row.as_bytes() {
        [b'%', b'w', ..] => byte.is_ascii_lowercase(),
        [b'%', b'l', ..] => matches!(byte, b'E' | b'W' | b'I' | b'D' | b'V'),
        [b'%', b'"', ..] => byte.is_ascii_digit() || byte == b'"',
        [b'%', ..] => byte.is_ascii_digit(),
        row => row[0] == byte,
    }
}

/// Matches one row against the start of `text`.
pub fn fit<'a>(row: &str, mut text: &'a [u8]) -> Option<Prefixed<'a>> {
    let (mut row, mut found) = (row.as_bytes(), Prefixed::default());
    let text = &mut text;
    while let [first, rest @ ..] = row {
        row = rest;
        if *first == b' ' {
            take_while(text, |byte| byte == b' ' || byte == b'\t')
                .or(text.is_empty().then_some(&[]))?;
            continue;
        }
        let (b'%', [field, rest @ ..]) = (first, row) else {
            *text = text.strip_prefix(&[*first])?;
            continue;
        };
        row = rest;
        let stop = row.first().copied().unwrap_or(b' ');
        let in_cell = row.starts_with(b"%,");
        let in_word = |byte: u8| {
            byte.is_ascii_graphic() && if in_cell { !b",;\"".contains(&byte) } else { byte != stop }
        };
        match field {
            b'_' => _ = take_while(text, |byte| byte == b' '),
            b'$' => text.is_empty().then_some(())?,
            b'"' => _ = take_quote(text),
            b',' => {
                take_quote(text);
                take_while(text, |byte| byte == b' ');
                // An editor may have trimmed the tab before an empty message.
                *text = text
                    .split_first()
                    .map_or(Some(*text), |(first, rest)| b"\t,;".contains(first).then_some(rest))?;
                take_while(text, |byte| byte == b' ');
                found.in_quotes = take_quote(text);
            }
            b'N' => found.node = Some(take_while(text, in_word).filter(|it| is_numbered(it))?),
            b'd' => _ = take_while(text, |byte| byte.is_ascii_digit())?,
            b'w' => _ = take_while(text, in_word)?,
            b'n' => found.node = Some(take_while(text, in_word)?),
            b'M' => found.module = take_while(text, |byte| byte != stop)?.trim_ascii(),
            b'l' => {
                found.level = take_while(text, |byte| byte.is_ascii_alphabetic())?;
                LEVELS.iter().find(|level| level.as_bytes() == found.level)?;
            }
            _ => {
                let stamp = time::parse(text, if *field == b'u' { 1 } else { 1000 })?;
                let allowed = match (field, stamp.form) {
                    (b'u', form) => form == Form::Count && stamp.microseconds >= 10_000,
                    (b'c', Form::Seconds) | (b'c' | b't', Form::Count) => false,
                    _ => true,
                };
                found.stamp = Some(allowed.then_some(stamp)?);
            }
        }
    }
    Some(Prefixed { text, ..found })
}
