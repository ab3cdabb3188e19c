//! A compact list of integers, the storage behind events, times and lines.
//!
//! An integer takes 16 bits for each 15 of its own, so nearly every event is one word and decoding
//! rarely branches. Words live in chunks: growing one huge vector would need its size twice over,
//! and WebAssembly never gives memory back.

const CHUNK_WORDS: usize = 1 << 20;
const DIGIT_BITS: u32 = 15;
const MORE: u16 = 1 << DIGIT_BITS;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Packed {
    full: Vec<Box<[u16]>>,
    last: Vec<u16>,
}

impl Packed {
    #[inline(always)]
    pub fn push(&mut self, value: u64) {
        if value < u64::from(MORE) && self.last.len() < self.last.capacity().min(CHUNK_WORDS) {
            self.last.push(value as u16);
        } else {
            self.push_slowly(value);
        }
    }

    #[inline(never)]
    fn push_slowly(&mut self, mut value: u64) {
        while value >= u64::from(MORE) {
            self.push_word(value as u16 | MORE);
            value >>= DIGIT_BITS;
        }
        self.push_word(value as u16);
    }

    #[inline]
    fn push_word(&mut self, word: u16) {
        if self.last.len() == CHUNK_WORDS {
            self.full.push(std::mem::take(&mut self.last).into());
        }
        self.last.push(word);
    }

    pub fn shrink_to_fit(&mut self) {
        self.last.shrink_to_fit();
    }

    pub fn iter(&self) -> Iter<'_> {
        Iter { words: [].iter(), full: self.full.iter(), last: Some(&self.last) }
    }
}

#[derive(Clone)]
pub struct Iter<'a> {
    words: std::slice::Iter<'a, u16>,
    full: std::slice::Iter<'a, Box<[u16]>>,
    last: Option<&'a [u16]>,
}

impl Iter<'_> {
    #[inline]
    fn word(&mut self) -> Option<u16> {
        loop {
            if let Some(&word) = self.words.next() {
                return Some(word);
            }
            let chunk = self.full.next().map(AsRef::as_ref).or_else(|| self.last.take())?;
            self.words = chunk.iter();
        }
    }
}

impl Iterator for Iter<'_> {
    type Item = u64;

    #[inline]
    fn next(&mut self) -> Option<u64> {
        let (mut value, mut shift) = (0, 0);
        loop {
            let word = self.word()?;
            value |= u64::from(word & !MORE) << shift;
            if word < MORE {
                return Some(value);
            }
            shift += DIGIT_BITS;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_of_every_size_come_back_across_chunks() {
        let mut random = fastrand::Rng::with_seed(1);
        let values: Vec<u64> = (0..500_000).map(|_| random.u64(..) >> random.u32(..64)).collect();
        let mut packed = Packed::default();
        values.iter().for_each(|&value| packed.push(value));
        assert!(!packed.full.is_empty());
        assert!(packed.iter().eq(values));
    }
}
