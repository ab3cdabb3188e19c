//! One run's counts, at about a byte each. Together the rows can outweigh the events themselves.

use crate::trace::packed::Packed;

/// A small count shares its integer with the distance from the place before.
const COUNT_BITS: u32 = 4;
const COUNT_MASK: u64 = (1 << COUNT_BITS) - 1;

/// Places in rising order, each with a count above 0.
#[derive(Clone, Debug, Default)]
pub struct Row(Packed<u8>);

impl Row {
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (usize, u32)> {
        let (mut values, mut place) = (self.0.iter(), 0);
        std::iter::from_fn(move || {
            let value = values.next()?;
            place += (value >> COUNT_BITS) as usize;
            let count = if value & COUNT_MASK == 0 { values.next()? } else { value & COUNT_MASK };
            Some((place, count as u32))
        })
    }
}

impl FromIterator<(usize, u32)> for Row {
    fn from_iter<I: IntoIterator<Item = (usize, u32)>>(counts: I) -> Self {
        let (mut packed, mut last) = (Packed::default(), 0);
        counts.into_iter().for_each(|(place, count)| {
            let distance = (place - std::mem::replace(&mut last, place)) as u64;
            if u64::from(count) <= COUNT_MASK {
                packed.push(distance << COUNT_BITS | u64::from(count));
            } else {
                packed.push(distance << COUNT_BITS);
                packed.push(count.into());
            }
        });
        packed.shrink_to_fit();
        Self(packed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_distances_of_any_size_come_back() {
        let counts = [(0, 15), (1, 16), (9, 1), (3_000_000, u32::MAX)];
        assert!(Row::from_iter(counts).iter().eq(counts));
    }
}
