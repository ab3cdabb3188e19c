//! Small helpers for the text that results and warnings are written in.

use std::borrow::Cow;

/// A number with its thousands marked: `3,120`.
pub fn number(value: impl TryInto<u64>) -> String {
    let mut digits = value.try_into().unwrap_or(u64::MAX).to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// A count with its noun: `1 run`, `3,120 runs`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = number(count);
    let plural = if count == "1" { "" } else { "s" };
    format!("{count} {noun}{plural}")
}

/// `once`, `twice`, `3 times`.
pub fn times(count: u32) -> String {
    match count {
        1 => "once".into(),
        2 => "twice".into(),
        _ => counted(count, "time"),
    }
}

/// A name within a sentence. Backticks mark it, so it may have none of its own.
pub fn quoted(name: &str) -> String {
    format!("`{}`", name.replace('`', "'"))
}

/// The last part of a path from any system.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `text` with its control characters written as escapes, so that it stays one line of text in a
/// file or a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_control = |letter: char| {
        letter.is_control() && letter != '\t' || matches!(letter, '\u{2028}' | '\u{2029}')
    };
    if !text.contains(is_control) {
        return text.into();
    }
    let escaped = |letter: char| {
        if is_control(letter) { letter.escape_default().to_string() } else { letter.into() }
    };
    text.chars().map(escaped).collect::<String>().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_read_as_people_write_them() {
        assert_eq!([0, 999, 1000, 1234567].map(number), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([1, 3120].map(|count| counted(count, "run")), ["1 run", "3,120 runs"]);
    }
}
