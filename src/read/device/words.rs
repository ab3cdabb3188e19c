//! Finds the parts of a message that vary: numbers, addresses, ids, lists of them, and raw bytes.

use std::borrow::Cow;
use std::ops::Range;

use super::terminal;

pub use crate::trace::MASK;
/// This many values in a row are one list, whatever its length.
const LIST_VALUES: usize = 4;

/// The message with any raw bytes masked, or `None` if it begins in them.
pub fn readable(text: &[u8]) -> Option<Cow<'_, [u8]>> {
    if terminal::is_plain(text) {
        return Some(text.into());
    }
    let garbage: Vec<_> = terminal::garbage(text).collect();
    let (Some(&first), Some(&last)) = (garbage.first(), garbage.last()) else {
        return Some(text.into());
    };
    // One odd byte is more likely a degree sign in an old encoding.
    if first == last && text[first] >= 0xa0 && text.len() > 4 {
        return Some(String::from_utf8_lossy(text).into_owned().into_bytes().into());
    }
    let is_quote = |byte: &u8| matches!(byte, b'\'' | b'"');
    let opening =
        text[..first].windows(2).position(|two| b" =:".contains(&two[0]) && is_quote(&two[1]));
    let (start, end) = match opening {
        Some(at) => (at + 2, text[last..].iter().rposition(is_quote)),
        None => (
            text[..first].iter().rposition(|&byte| byte == b' ')? + 1,
            text[last..].iter().position(|&byte| byte == b' '),
        ),
    };
    let end = end.map_or(text.len(), |end| last + end);
    Some([&text[..start], MASK.as_bytes(), &text[end..]].concat().into())
}

/// Whether the line goes on with a dump that the message before it began: `01 02 ff |...`.
pub fn is_hex_dump(text: &[u8]) -> bool {
    let Some(bar) = memchr::memchr(b'|', text).filter(|&bar| bar > 2) else { return false };
    let mut bytes = text[..bar].split(|&byte| byte == b' ').filter(|word| !word.is_empty());
    text[bar - 1] == b' ' && bytes.all(|word| word.len() == 2 && is_hex(word))
}

fn is_hex(word: &[u8]) -> bool {
    word.iter().all(u8::is_ascii_hexdigit)
}

/// Whether a value has only the letters `a` to `f`, like `fe`, but also like `bad` and `ADC`.
pub fn may_be_word(value: &[u8]) -> bool {
    value.iter().all(|byte| matches!(byte, b'a'..=b'f' | b'A'..=b'F'))
}

/// The words that may be values: `-7`, `0x1f`, `25ms`, `ff`, and the number of `uart0`.
fn value_words(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    let words = std::iter::from_fn(move || {
        let start = end + text[end..].iter().position(u8::is_ascii_alphanumeric)?;
        end = start + text[start..].iter().take_while(|it| it.is_ascii_alphanumeric()).count();
        Some(start..end)
    });
    words.filter_map(|Range { start, end }| {
        let word = &text[start..end];
        let start = match (word.iter().position(u8::is_ascii_digit), &text[..start]) {
            (None, _) => may_be_word(word).then_some(start)?,
            (Some(0), [before @ .., b'-' | b'+'])
                if before.last().is_none_or(|it| !it.is_ascii_alphanumeric()) =>
            {
                start - 1
            }
            (Some(digit), _) if !is_hex(word) && word[digit..].iter().all(u8::is_ascii_digit) => {
                start + digit
            }
            _ => start,
        };
        Some(start..end)
    })
}

/// Puts the places of the message's values into `values`.
pub fn find_values(text: &[u8], values: &mut Vec<Range<usize>>) {
    values.clear();
    values.extend(value_words(text));
    let between = |one: &Range<usize>, next: &Range<usize>| &text[one.end..next.start];
    let begins_with_word = |run: &[Range<usize>]| may_be_word(&text[run[0].clone()]);
    // `10.0.0.7` and `fe80::1` are one value each, but `ADC:512` is a name and a value.
    join(
        values,
        |one, next| matches!(between(one, next), b"." | b":" | b"::" | b"-" | b"/"),
        |run| {
            usize::from(
                run.len() == 2 && begins_with_word(run) && between(&run[0], &run[1]) != b"::",
            )
        },
    );
    join(
        values,
        |one, next| matches!(between(one, next).trim_ascii(), b"" | b"," | b";"),
        |run| {
            let name = usize::from(begins_with_word(run) && run[0].len() != run[1].len());
            if run.len() - name < LIST_VALUES { run.len() - 1 } else { name }
        },
    );
}

/// Makes one value of each run of two or more that are `linked`, but for its first `apart`.
fn join(
    values: &mut Vec<Range<usize>>,
    linked: impl Fn(&Range<usize>, &Range<usize>) -> bool,
    apart: impl Fn(&[Range<usize>]) -> usize,
) {
    let (mut kept, mut start) = (0, 0);
    while let Some(run) = values[start..].chunk_by(&linked).next() {
        let (count, end) = (run.len(), run[run.len() - 1].end);
        for at in 0..=if count > 1 { apart(run) } else { 0 } {
            values[kept] = values[start + at].clone();
            kept += 1;
        }
        values[kept - 1].end = end;
        start += count;
    }
    values.truncate(kept);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_found_whole() {
        for (text, expected) in [
            ("send seq 7 to fd00::ab:1, rssi=-71", "7|fd00::ab:1|-71"),
            ("uart0 took 2.5ms at 0x1F", "0|2.5ms|0x1F"),
            ("mac aa:bb:cc:dd:ee:ff id deadbeef", "aa:bb:cc:dd:ee:ff|deadbeef"),
            (
                "job 123e4567-e89b-12d3-a456-426614174000 done",
                "123e4567-e89b-12d3-a456-426614174000",
            ),
            ("heard (3, 9, 12, 40, ) of 5", "3, 9, 12, 40|5"),
            ("data ab 01 ff 3c", "ab 01 ff 3c"),
            ("moved 10 20", "10|20"),
            ("ADC:512 via fe80::20c:c;-3", "ADC|512|fe80::20c:c|-3"),
            ("ADC 1 2 3 4 is ok", "ADC|1 2 3 4"),
        ] {
            let mut values = Vec::new();
            find_values(text.as_bytes(), &mut values);
            let values: Vec<_> = values.into_iter().map(|value| &text[value]).collect();
            assert_eq!(values.join("|"), expected);
        }
    }

    #[test]
    fn raw_bytes_are_masked_with_their_quotes_or_word() {
        let shown = |text| readable(text).map(|text| String::from_utf8(text.into()).unwrap());
        assert_eq!(shown(b"got 'a b\xff\x01 c' from 7").unwrap(), "got '<*>' from 7");
        assert_eq!(shown(b"got x\xff\x01y from 7").unwrap(), "got <*> from 7");
        assert_eq!(shown(b"it is 25\xb0C").unwrap(), "it is 25\u{fffd}C");
        assert_eq!(shown(b"\xff\x01y from 7"), None);
    }
}
