//! Sets of small numbers, kept as the bits of words.

/// The places of a word's set bits, in rising order.
#[inline]
pub fn members(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

/// The same for a row of words.
#[inline]
pub fn ones(words: impl IntoIterator<Item = u64>) -> impl Iterator<Item = usize> {
    let starts = (0..).step_by(u64::BITS as usize);
    starts.zip(words).flat_map(|(start, word)| members(word).map(move |bit| start + bit))
}
