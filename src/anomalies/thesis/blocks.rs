//! The thesis's preprocessor (section 5.2.2): events that only ever occur together become one.

use itertools::Itertools;

use crate::anomalies::segments::alphabet::{END, Symbol, marked};
use crate::lists::Lists;

/// The one neighbour that an event has on some side, as far as is known.
#[derive(Clone, Copy, PartialEq)]
enum Neighbour {
    Unseen,
    Always(Symbol),
    Varies,
}

impl Neighbour {
    fn see(&mut self, symbol: Symbol) {
        let same = *self == Self::Unseen || *self == Self::Always(symbol);
        *self = if same { Self::Always(symbol) } else { Self::Varies };
    }
}

/// The segments with each invariant block replaced by its first event. Nothing is lost: distinct
/// segments stay distinct, and an event that is kept still stands for itself.
pub fn merge_invariant_blocks(segments: &Lists, symbols: usize) -> Lists {
    let mut next = vec![Neighbour::Unseen; symbols];
    let mut previous = next.clone();
    for (first, second) in segments.iter().flat_map(|events| marked(events).tuple_windows()) {
        next[first as usize].see(second);
        previous[second as usize].see(first);
    }
    let continues_a_block = |symbol: Symbol| match previous[symbol as usize] {
        Neighbour::Always(first) => {
            first > END && next[first as usize] == Neighbour::Always(symbol)
        }
        _ => false,
    };
    let kept = |symbol: &Symbol| !continues_a_block(*symbol);
    segments.iter().map(|events| events.iter().copied().filter(kept)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_block_that_never_varies_is_merged() {
        let segments = [vec![2, 3, 4, 5, 6], vec![5, 2, 3, 4, 2, 3, 4], vec![6, 5]];
        let merged = merge_invariant_blocks(&segments.into_iter().collect(), 7);
        assert_eq!(merged.iter().collect_vec(), [&[2, 5, 6][..], &[5, 2, 2], &[6, 5]]);
    }
}
