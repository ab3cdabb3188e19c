//! The probabilistic suffix tree, and its sparse vector form (thesis sections 3.2.1 and 4.2).
//!
//! A coordinate of the vPST is a context and the event that follows it. Only coordinates that
//! occur are numbered, and one tree numbers them for all segments.

use foldhash::HashMap;

use crate::anomalies::segments::alphabet::Symbol;

/// A context followed by an event. The same run of events is in turn the context of longer ones.
pub type Gram = u32;

/// The empty context.
pub const ROOT: Gram = 0;

/// Numbers every run of up to `depth + 1` events that it is shown.
pub struct Tree {
    depth: usize,
    grams: HashMap<(Gram, Symbol), Gram>,
    /// Each gram's context and last event.
    parts: Vec<(Gram, Symbol)>,
}

impl Tree {
    pub fn new(depth: usize) -> Self {
        Self { depth, grams: HashMap::default(), parts: vec![(ROOT, 0)] }
    }

    /// One more than the largest gram.
    pub fn len(&self) -> usize {
        self.parts.len()
    }

    pub fn context(&self, gram: Gram) -> Gram {
        self.parts[gram as usize].0
    }

    pub fn event(&self, gram: Gram) -> Symbol {
        self.parts[gram as usize].1
    }

    /// Gives `visit` each event's grams, with contexts of length 0, 1 and so on.
    pub fn walk(&mut self, events: impl Iterator<Item = Symbol>, mut visit: impl FnMut(&[Gram])) {
        // The grams that end at one event are the contexts of the next.
        let mut contexts = vec![ROOT];
        for symbol in events {
            for context in &mut contexts {
                let key = (*context, symbol);
                *context = *self.grams.entry(key).or_insert_with(|| {
                    self.parts.push(key);
                    self.parts.len() as Gram - 1
                });
            }
            visit(&contexts);
            contexts.truncate(self.depth);
            contexts.insert(0, ROOT);
        }
    }

    /// One segment's vPST: the probability of each event after each context.
    pub fn probabilities(&mut self, events: &[Symbol]) -> Vec<(Gram, f32)> {
        let (mut grams, mut left) = (Vec::new(), events.len());
        self.walk(events.iter().copied(), |ending_here| {
            left -= 1;
            // As in Figure 3.1, the root leaves out the last event, unless it is the only one.
            grams.extend(&ending_here[usize::from(left == 0 && events.len() > 1)..]);
        });
        grams.sort_unstable_by_key(|&gram| (self.context(gram), gram));
        let nodes = grams.chunk_by(|&a, &b| self.context(a) == self.context(b));
        let vector = nodes.flat_map(|node| {
            node.chunk_by(Gram::eq).map(|same| (same[0], same.len() as f32 / node.len() as f32))
        });
        vector.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figure_3_1() {
        let mut tree = Tree::new(2);
        let vector = tree.probabilities(&[1, 3, 2, 2, 3, 2, 1]);
        let node = |context: &[Symbol]| {
            let context = context.iter().fold(ROOT, |gram, &symbol| tree.grams[&(gram, symbol)]);
            [1, 2, 3].map(|next| {
                let gram = tree.grams.get(&(context, next));
                vector.iter().find(|entry| Some(&entry.0) == gram).map_or(0.0, |entry| entry.1)
            })
        };
        assert_eq!(node(&[]), [1.0 / 6.0, 3.0 / 6.0, 2.0 / 6.0]);
        assert_eq!(node(&[1]), [0.0, 0.0, 1.0]);
        assert_eq!(node(&[2]), [1.0 / 3.0; 3]);
        assert_eq!(node(&[3, 2]), [0.5, 0.5, 0.0]);
        assert_eq!(node(&[2, 1]), [0.0; 3]);
        assert_eq!(vector.len(), 13);
    }
}
