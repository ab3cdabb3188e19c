//! Values that are private by their very form: addresses, home folders, random strings and coordinates.

use std::ops::Range;

use super::Private;

/// Shorter numbers are counts and times; longer ones are IMEIs, SIM and telephone numbers.
const FEWEST_ID_DIGITS: usize = 11;
/// A MAC address with nothing between its bytes has this many.
const FEWEST_ID_HEX_DIGITS: usize = 12;
const FEWEST_RANDOM_BYTES: usize = 16;
/// Degrees with fewer decimals place nobody within ten metres.
const FEWEST_DEGREE_DECIMALS: usize = 4;

pub fn find(line: &[u8], found: &mut Vec<Private>) {
    let mut add = |range, kind| found.push(Private { range, kind });
    for at in memchr::memchr_iter(b'@', line) {
        let before = line[..at].rsplit(|byte| b" \t\"'<>(".contains(byte)).next().unwrap_or(&[]);
        match memchr::memmem::find(before, b"://") {
            Some(scheme) if scheme + 3 < before.len() => {
                add(at - before.len() + scheme + 3..at, "secret")
            }
            _ => email(line, at).into_iter().for_each(|range| add(range, "email")),
        }
    }
    home_folders(line).for_each(|range| add(range, "user"));
    let is_random_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"+/_-".contains(&byte);
    for run in runs(line, FEWEST_ID_DIGITS, is_random_byte) {
        random(line, run, &mut |range| add(range, "id"));
    }
    if !line.iter().any(u8::is_ascii_digit) && !line.contains(&b':') {
        return;
    }
    for run in runs(line, "0.0.0.0".len(), |byte| byte.is_ascii_digit() || byte == b'.') {
        ipv4(line, run).into_iter().for_each(|range| add(range, "ip"));
    }
    for run in runs(line, "a::1".len(), |byte| byte.is_ascii_hexdigit() || b":-".contains(&byte)) {
        hex_address(line, run).into_iter().for_each(|(range, kind)| add(range, kind));
    }
    let numbers = runs(line, "0.0000".len(), |byte| byte.is_ascii_digit() || byte == b'.');
    let degrees: Vec<_> = numbers.filter(|run| is_degrees(&line[run.clone()])).collect();
    for two in degrees.windows(2) {
        let between = line[two[0].end..two[1].start].iter().filter(|it| !b" -NS".contains(it));
        if between.eq(b",") {
            add(two[0].start..two[1].end, "place");
        }
    }
}

/// The longest stretches of bytes that pass `test`, if they have at least `fewest`.
fn runs(
    line: &[u8],
    fewest: usize,
    test: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    let all = std::iter::from_fn(move || {
        let start = end + line[end..].iter().position(|&byte| test(byte))?;
        end = start + line[start..].iter().take_while(|&&byte| test(byte)).count();
        Some(start..end)
    });
    all.filter(move |run| run.len() >= fewest)
}

/// The user's name in `/home/ann/`, `/Users/ann/` and `C:\Users\ann\`.
fn home_folders(line: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_slash = |byte: &u8| b"/\\".contains(byte);
    memchr::memchr2_iter(b'/', b'\\', line).filter_map(move |at| {
        // Further along a path, `home` is an MQTT topic or a web page.
        let is_root = !line[..at].last().is_some_and(u8::is_ascii_alphanumeric);
        let rest = &line[at + 1..];
        let rest =
            rest.strip_prefix(b"Users").or(rest.strip_prefix(b"home").filter(|_| is_root))?;
        // JSON doubles a backslash.
        let slashes = rest.iter().take_while(|byte| is_slash(byte)).count();
        let name = &rest[slashes..];
        // Only Windows has names with spaces.
        let ends = |byte: &u8| b"/\\<\"':".contains(byte) || *byte == b' ' && line[at] == b'/';
        let length = name.iter().position(ends)?;
        let start = line.len() - name.len();
        (slashes > 0 && length > 0 && is_slash(&name[length])).then_some(start..start + length)
    })
}

fn email(line: &[u8], at: usize) -> Option<Range<usize>> {
    let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._+-".contains(byte);
    let name = line[..at].iter().rev().take_while(in_name).count();
    let domain = &line[at + 1..][..line[at + 1..].iter().take_while(in_name).count()];
    let domain = domain.strip_suffix(b".").unwrap_or(domain);
    let top = domain.rsplit(|&byte| byte == b'.').next()?;
    let is_domain =
        (2..domain.len()).contains(&top.len()) && top.iter().all(u8::is_ascii_alphabetic);
    (name > 0 && is_domain).then(|| at - name..at + 1 + domain.len())
}

fn ipv4(line: &[u8], run: Range<usize>) -> Option<Range<usize>> {
    let text = &line[run.clone()];
    let start = text.iter().position(u8::is_ascii_digit)?;
    let end = text.iter().rposition(u8::is_ascii_digit)? + 1;
    let mut parts = text[start..end].split(|&byte| byte == b'.');
    (parts.clone().count() == 4 && parts.all(|part| (1..=3).contains(&part.len())))
        .then_some(run.start + start..run.start + end)
}

/// A MAC or IPv6 address within a run of hex digits, colons and hyphens.
fn hex_address(line: &[u8], run: Range<usize>) -> Option<(Range<usize>, &'static str)> {
    let is_separator = |byte: &u8| b":-".contains(byte);
    let (mut start, mut end) = (run.start, run.end);
    // The run may begin with the end of a word, as in `addr:`, and end with the start of one.
    if line[..start].last().is_some_and(u8::is_ascii_alphanumeric) {
        start += line[start..end].iter().position(is_separator)? + 1;
    }
    if line.get(end).is_some_and(u8::is_ascii_alphanumeric) {
        end = start + line[start..end].iter().rposition(is_separator)?;
    }
    start += line[start..end].iter().position(u8::is_ascii_hexdigit)?;
    end = start + line[start..end].iter().rposition(u8::is_ascii_hexdigit)? + 1;
    let text = &line[start..end];
    let groups = text.split(is_separator);
    let count = groups.clone().count();
    // A date and time has six groups too, but its separators differ.
    let is_even = !(text.contains(&b':') && text.contains(&b'-'));
    if is_even && groups.clone().filter(|group| (1..=2).contains(&group.len())).count() >= 6 {
        return Some((start..end, "mac"));
    }
    let is_short = groups.clone().any(<[u8]>::is_empty) && text.iter().any(u8::is_ascii_digit);
    let fits = !text.contains(&b'-') && groups.clone().all(|group| group.len() <= 4);
    (fits && (is_short || count == 8)).then_some((start..end, "ip"))
}

fn is_degrees(number: &[u8]) -> bool {
    let mut parts = number.split(|&byte| byte == b'.').map(<[u8]>::len);
    matches!((parts.next(), parts.next()), (Some(1..=3), Some(FEWEST_DEGREE_DECIMALS..)))
}

/// Tells of the run if it is random as a whole, and else of its parts that are.
fn random(line: &[u8], run: Range<usize>, add: &mut dyn FnMut(Range<usize>)) {
    let text = &line[run.clone()];
    let is_uuid = text.split(|&byte| byte == b'-').map(<[u8]>::len).eq([8, 4, 4, 4, 12]);
    if is_uuid || is_mixed(text) {
        return add(run);
    }
    for part in runs(text, FEWEST_ID_DIGITS, |byte| byte.is_ascii_alphanumeric()) {
        let word = &text[part.clone()];
        let hex = word.strip_prefix(b"0x").unwrap_or(word);
        let is_fraction = line[..run.start + part.start].ends_with(b".");
        let is_number = word.iter().all(u8::is_ascii_digit);
        let is_hex = hex.len() >= FEWEST_ID_HEX_DIGITS && hex.iter().all(u8::is_ascii_hexdigit);
        if if is_number { !is_fraction } else { is_hex || is_mixed(word) } {
            add(run.start + part.start..run.start + part.end);
        }
    }
}

/// Whether capitals, small letters and digits change places more often than in any name.
fn is_mixed(text: &[u8]) -> bool {
    let changes = text.windows(2).filter(|two| match (two[0], two[1]) {
        (b'0'..=b'9', next) => next.is_ascii_alphabetic(),
        (b'a'..=b'z', next) => next.is_ascii_uppercase() || next.is_ascii_digit(),
        (b'A'..=b'Z', next) => next.is_ascii_digit(),
        _ => false,
    });
    let separators = text.iter().filter(|byte| !byte.is_ascii_alphanumeric()).count();
    // Names are made of words, which have several small letters in a row.
    let words = text.split(|byte| !byte.is_ascii_lowercase()).map(<[u8]>::len);
    let in_words: usize = words.filter(|&length| length >= 3).sum();
    let long_and_mixed = text.len() >= FEWEST_RANDOM_BYTES && separators * 8 <= text.len();
    let changes = changes.count();
    long_and_mixed
        && (changes * 3 >= text.len() || changes * 5 >= text.len() && in_words * 2 < text.len())
}
