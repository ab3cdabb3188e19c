//! Time stamps, in the forms that loggers write.

const SECOND: i64 = 1_000_000;
pub const DAY: i64 = 86_400 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `2025-03-01 10:00:00.120`
    Dated,
    /// `10:00:00.120`, or `01:02.345`
    Clock,
    /// `1.250000`
    Seconds,
    /// `1250`
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub microseconds: i64,
    pub form: Form,
}

/// Reads the stamp at the start of `text`, and moves past it. A bare count is of `unit`
/// microseconds.
pub fn parse(text: &mut &[u8], unit: i64) -> Option<Stamp> {
    let start = *text;
    let first = number(text)?;
    let (whole, form) = match *text {
        [b'-' | b'/' | b'.', _, _, b'-' | b'/' | b'.', ..] if start.len() - text.len() == 4 => {
            let (month, day) = (field(text, b"-/.")?, field(text, b"-/.")?);
            let (hour, minute) = (field(text, b" T_")?, field(text, b":")?);
            let minutes = (days(first, month, day) * 24 + hour) * 60 + minute;
            (minutes * 60 + field(text, b":")?, Form::Dated)
        }
        [b':', ..] if first < 100_000 => {
            let minutes = first * 60 + field(text, b":")?;
            match *text {
                [b'.', ..] => (minutes, Form::Clock),
                _ => (minutes * 60 + field(text, b":")?, Form::Clock),
            }
        }
        [b'.', b'0'..=b'9', ..] => (first, Form::Seconds),
        _ => return Some(Stamp { microseconds: first.checked_mul(unit)?, form: Form::Count }),
    };
    let microseconds = whole.checked_mul(SECOND)?.checked_add(fraction(text))?;
    if let (Form::Dated, [b'Z', rest @ ..] | [b'+' | b'-', _, _, b':', _, _, rest @ ..]) =
        (form, *text)
    {
        *text = rest;
    }
    Some(Stamp { microseconds, form })
}

fn digits<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let (digits, rest) = text.split_at(text.iter().take_while(|it| it.is_ascii_digit()).count());
    *text = rest;
    digits
}

fn value(digits: impl IntoIterator<Item = u8>) -> i64 {
    digits.into_iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0'))
}

fn number(text: &mut &[u8]) -> Option<i64> {
    let digits = digits(text);
    (1..=18).contains(&digits.len()).then(|| value(digits.iter().copied()))
}

/// One of `separators`, then a number under 100.
fn field(text: &mut &[u8], separators: &[u8]) -> Option<i64> {
    *text = text.split_first().filter(|(first, _)| separators.contains(first))?.1;
    number(text).filter(|&number| number < 100)
}

/// `.25`, `,250`, or Zephyr's `.250,000`.
fn fraction(text: &mut &[u8]) -> i64 {
    let mut group = || match *text {
        [b'.' | b',', b'0'..=b'9', ..] => {
            *text = &text[1..];
            digits(text)
        }
        _ => &[],
    };
    let first = group();
    let second = if first.len() == 3 { group() } else { &[] };
    value(first.iter().chain(second).chain(b"000000").take(6).copied())
}

/// Days since 1970, counting years from March so that the leap day comes last.
fn days(year: i64, month: i64, day: i64) -> i64 {
    const DAYS_TO_1970: i64 = 719_469;
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - DAYS_TO_1970
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_gives_microseconds() {
        for (text, expected) in [
            ("2024-02-29 10:00:00,120", 1_709_200_800_120_000),
            ("2025-03-01T10:00:00Z", 1_740_823_200_000_000),
            ("1:00:00.010", 3_600_010_000),
            ("01:02.345", 62_345_000),
            ("00:00:01.250,007", 1_250_007),
            ("1700000001.25", 1_700_000_001_250_000),
            ("312", 312_000),
        ] {
            let mut rest = text.as_bytes();
            assert_eq!(parse(&mut rest, 1000).unwrap().microseconds, expected, "{text}");
            assert!(rest.is_empty(), "{text}");
        }
        assert_eq!(parse(&mut &b"12:30 lunch"[..], 1), None);
        assert_eq!(parse(&mut &b"999999999999999999"[..], 1000), None);
    }
}
