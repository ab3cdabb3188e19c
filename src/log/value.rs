//! One value of a line, in eight bytes.

use std::fmt;

/// Stands in a template for a value that varies.
pub const MASK: &str = "<*>";

const KIND_BITS: u32 = 4;
/// Kinds up to this are numbers with so many decimals.
const MOST_DECIMALS: u64 = 9;
const HEX: u64 = 10;
const WORD: u64 = 11;
const UNKEPT: u64 = 12;
const MOST_DIGITS: usize = 17;
const MOST_WORD_BYTES: usize = 7;
/// More hex digits than these make an address or an id, and no state or error code.
const MOST_HEX_DIGITS: usize = 4;
const HEX_WIDTH_BITS: u32 = 5;

/// A number, a short code such as `0x1f` or `v1.2`, or a value that was not kept. Nothing in it is
/// long enough to identify a device or a person. Its bits are part of the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(super) i64);

impl Value {
    /// An address, an id, a list or a secret. Only the raw line has it.
    pub const UNKEPT: Self = Self::new(UNKEPT, 0);

    const fn new(kind: u64, content: i64) -> Self {
        Self(content << KIND_BITS | kind as i64)
    }

    fn parts(self) -> (u64, i64) {
        (self.0 as u64 & ((1 << KIND_BITS) - 1), self.0 >> KIND_BITS)
    }

    #[inline]
    pub fn parse(text: &[u8]) -> Self {
        Self::decimal(text).or_else(|| Self::code(text)).unwrap_or(Self::UNKEPT)
    }

    #[inline]
    fn decimal(text: &[u8]) -> Option<Self> {
        let (sign, digits) = match text {
            [b'-', digits @ ..] => (-1, digits),
            [b'+', digits @ ..] | digits => (1, digits),
        };
        if digits.len() > MOST_DIGITS || matches!(digits, [] | [b'0', b'0'..=b'9', ..]) {
            return None;
        }
        let (mut whole, mut decimals) = (0, 0);
        for (at, &byte) in digits.iter().enumerate() {
            match byte {
                b'0'..=b'9' => whole = whole * 10 + i64::from(byte - b'0'),
                b'.' if decimals == 0 => decimals = (digits.len() - 1 - at) as u64,
                _ => return None,
            }
        }
        let excess = decimals.saturating_sub(MOST_DECIMALS);
        Some(Self::new(decimals - excess, sign * whole / 10i64.pow(excess as u32)))
    }

    fn code(text: &[u8]) -> Option<Self> {
        let significant = |digits: &[u8]| digits.iter().skip_while(|&&it| it == b'0').count();
        if let [b'0', b'x', digits @ ..] = text {
            let value = u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
            let is_upper = digits.iter().any(u8::is_ascii_uppercase);
            let form = (digits.len().min(16) as i64) << 1 | i64::from(is_upper);
            return Some(Self::new(HEX, i64::from(value) << (HEX_WIDTH_BITS + 1) | form));
        }
        let is_id = text.iter().all(u8::is_ascii_hexdigit) && significant(text) > MOST_HEX_DIGITS;
        let fits = text.len() <= MOST_WORD_BYTES && text.iter().all(u8::is_ascii_graphic);
        let packed = || text.iter().rev().fold(0, |packed, &byte| packed << 8 | i64::from(byte));
        (fits && !is_id).then(|| Self::new(WORD, packed()))
    }

    /// The quantity, if it was written in decimal.
    pub fn number(self) -> Option<f64> {
        const POWERS: [f64; 10] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9];
        match self.parts() {
            (decimals @ ..=MOST_DECIMALS, whole) => Some(whole as f64 / POWERS[decimals as usize]),
            (WORD, word) if (word as u8) == b'0' => self.to_string().parse().ok(),
            _ => None,
        }
    }

    pub fn is_zero(self) -> bool {
        match self.parts() {
            (HEX, content) => content >> (HEX_WIDTH_BITS + 1) == 0,
            _ => self.number() == Some(0.0),
        }
    }

    /// States and error codes are short integers or words. Readings and addresses are not.
    pub fn may_be_state(self) -> bool {
        match self.parts() {
            (0, whole) => (-9_999..=99_999).contains(&whole),
            (HEX, _) => true,
            (WORD, word) => {
                word.to_le_bytes().iter().all(|it| *it == 0 || it.is_ascii_alphanumeric())
            }
            _ => false,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.parts() {
            (0, whole) => write!(out, "{whole}"),
            (decimals @ ..=MOST_DECIMALS, whole) => {
                let (unit, width) = (10u64.pow(decimals as u32), decimals as usize);
                let (sign, size) = (if whole < 0 { "-" } else { "" }, whole.unsigned_abs());
                write!(out, "{sign}{}.{:0width$}", size / unit, size % unit)
            }
            (HEX, content) => {
                let width = (content >> 1) as usize & ((1 << HEX_WIDTH_BITS) - 1);
                match (content >> (HEX_WIDTH_BITS + 1), content & 1) {
                    (value, 1) => write!(out, "0x{value:0width$X}"),
                    (value, _) => write!(out, "0x{value:0width$x}"),
                }
            }
            (WORD, word) => {
                let letters = word.to_le_bytes().into_iter().filter(u8::is_ascii_graphic);
                out.write_str(&letters.map(char::from).collect::<String>())
            }
            _ => out.write_str(MASK),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_kept_is_written_as_it_was_read() {
        for text in
            ["0", "-71", "4294967295", "21.50", "-0.164", "0x1f", "0x0000ED0A", "007", "1.2.3"]
        {
            assert_eq!(Value::parse(text.as_bytes()).to_string(), text);
        }
        for text in ["0x3ffb4280", "45cd6d", "10:00:05"] {
            assert_eq!(Value::parse(text.as_bytes()), Value::UNKEPT);
        }
    }

    #[test]
    fn numbers_are_quantities() {
        let number = |text: &str| Value::parse(text.as_bytes()).number();
        assert_eq!(["-0.25", "0376", "0x10"].map(number), [Some(-0.25), Some(376.0), None]);
        assert!(Value::parse(b"0x00").is_zero() && !Value::UNKEPT.is_zero());
    }
}
