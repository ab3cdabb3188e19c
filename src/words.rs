//! Small helpers for the sentences that results and warnings are written in.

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_read_as_people_write_them() {
        assert_eq!([0, 999, 1000, 1234567].map(number), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([1, 3120].map(|count| counted(count, "run")), ["1 run", "3,120 runs"]);
    }
}
