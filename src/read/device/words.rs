//! Finds the parts of a message that vary: numbers, addresses, ids, lists of them, and raw bytes.

use std::borrow::Cow;
use std::ops::Range;

use super::terminal;

/// Stands for a part that varies.
pub const MASK: &str = "<*>";
/// This many values in a row are one list, whatever its length.
const LIST_VALUES: usize = 4;
/// A word of `a` to `f` alone is hex when it is this long.
const HEX_WORD_BYTES: usize = 8;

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

/// Where the value in a word begins: `7`, `0x1f`, `25ms`, and the number of `uart0` or `blk_12`.
fn value_start(word: &[u8]) -> Option<usize> {
    let Some(digit) = word.iter().position(u8::is_ascii_digit) else {
        return (word.len() >= HEX_WORD_BYTES && is_hex(word)).then_some(0);
    };
    let is_named = !is_hex(&word[..digit]) && word[digit..].iter().all(u8::is_ascii_digit);
    Some(if is_named { digit } else { 0 })
}

fn words(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].iter().position(u8::is_ascii_alphanumeric)?;
        end = start + text[start..].iter().take_while(|it| it.is_ascii_alphanumeric()).count();
        Some(start..end)
    })
}

/// Puts the places of the message's values into `values`.
pub fn find_values(text: &[u8], values: &mut Vec<Range<usize>>) {
    values.clear();
    // Words that are joined as in `fe80::ab:1`, `10.0.0.7` or `0a ff 3c`, and whether one is a value.
    let mut open: Option<(Range<usize>, bool)> = None;
    let mut close =
        |open: Option<(Range<usize>, bool)>| values.extend(open.filter(|it| it.1).map(|it| it.0));
    let mut last_is_byte = false;
    for word in words(text) {
        let letters = &text[word.clone()];
        let start = value_start(letters);
        let is_byte = letters.len() == 2 && is_hex(letters);
        let may_join = start == Some(0) || is_hex(letters) && letters.len() >= 2;
        match &mut open {
            Some((range, is_value))
                if may_join
                    && match &text[range.end..word.start] {
                        b"." | b":" | b"::" | b"-" | b":-" | b"/" => true,
                        b" " => {
                            is_byte
                                && last_is_byte
                                && !text[range.start..word.end].iter().all(|it| *it < b'A')
                        }
                        _ => false,
                    } =>
            {
                (range.end, *is_value) = (
                    word.end,
                    *is_value || start.is_some() || word.end - range.start > 2 * HEX_WORD_BYTES,
                );
            }
            _ => {
                close(open.take());
                let before = &text[..word.start];
                let is_signed = start == Some(0)
                    && matches!(
                        before,
                        [b'-' | b'+']
                            | [.., b' ' | b'=' | b':' | b'(' | b'[' | b',' | b'_', b'-' | b'+']
                    );
                let first = word.start + start.unwrap_or(0) - usize::from(is_signed);
                open = (may_join || start.is_some()).then_some((first..word.end, start.is_some()));
            }
        }
        last_is_byte = is_byte;
    }
    close(open);
    join_lists(text, values);
}

fn join_lists(text: &[u8], values: &mut Vec<Range<usize>>) {
    if values.len() < LIST_VALUES {
        return;
    }
    let are_listed = |one: &Range<usize>, next: &Range<usize>| {
        matches!(text[one.end..next.start].trim_ascii(), b"" | b"," | b";")
    };
    let lists = values.chunk_by(are_listed).flat_map(|list| {
        let joined = (list.len() >= LIST_VALUES).then(|| list[0].start..list[list.len() - 1].end);
        let apart = if joined.is_some() { &[] } else { list };
        joined.into_iter().chain(apart.iter().cloned())
    });
    *values = lists.collect();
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
            ("bad face: add a bee", ""),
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
