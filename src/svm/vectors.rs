//! Sparse feature vectors.

/// A list of sparse vectors. Feature numbers should be compact: memory follows the largest one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vectors {
    entries: Vec<(u32, f32)>,
    ends: Vec<usize>,
    features: usize,
}

impl Vectors {
    /// Adds a vector from its `(feature, value)` pairs, in any order, each feature at most once.
    pub fn push(&mut self, vector: impl IntoIterator<Item = (u32, f32)>) {
        let start = self.entries.len();
        self.entries.extend(vector.into_iter().filter(|&(_, value)| value != 0.0));
        let added = &mut self.entries[start..];
        added.sort_unstable_by_key(|&(feature, _)| feature);
        self.features = self.features.max(added.last().map_or(0, |last| last.0 as usize + 1));
        self.ends.push(self.entries.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// One more than the largest feature number.
    pub fn features(&self) -> usize {
        self.features
    }

    /// The non-zero entries of one vector, by rising feature.
    pub fn get(&self, index: usize) -> &[(u32, f32)] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.entries[start..self.ends[index]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[(u32, f32)]> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<V: IntoIterator<Item = (u32, f32)>> FromIterator<V> for Vectors {
    fn from_iter<I: IntoIterator<Item = V>>(vectors: I) -> Self {
        let mut all = Self::default();
        vectors.into_iter().for_each(|vector| all.push(vector));
        all
    }
}
