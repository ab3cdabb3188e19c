//! A value that changes now and then along a run: its time, or its line in the source.

use super::packed::Packed;

/// Pairs of an event's index and a value, in rising order of index, stored as differences.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    differences: Packed,
    last: Option<(usize, i64)>,
}

impl Marks {
    /// Adds a mark. `index` is at least that of the mark before it.
    pub fn push(&mut self, index: usize, value: i64) {
        let (last_index, last_value) = self.last.unwrap_or_default();
        let change = value.wrapping_sub(last_value);
        self.differences.push(index.wrapping_sub(last_index) as u64);
        // The sign goes into the lowest bit, so that a small step back stays small.
        self.differences.push((change << 1 ^ change >> 63) as u64);
        self.last = Some((index, value));
    }

    pub(super) fn last_value(&self) -> Option<i64> {
        self.last.map(|(_, value)| value)
    }

    pub fn is_empty(&self) -> bool {
        self.last.is_none()
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, i64)> + '_ {
        let mut differences = self.differences.iter();
        let (mut index, mut value) = (0usize, 0i64);
        std::iter::from_fn(move || {
            index = index.wrapping_add(differences.next()? as usize);
            let change = differences.next()?;
            value = value.wrapping_add((change >> 1) as i64 ^ -((change & 1) as i64));
            Some((index, value))
        })
    }
}
