//! Splits samples for cross-validation.

/// The fold of each sample, from `0..folds`, with both classes spread as evenly as they can be.
pub fn stratified_folds(positive: &[bool], folds: usize, seed: u64) -> Vec<usize> {
    let mut random = fastrand::Rng::with_seed(seed);
    // Sorting by drawn keys shuffles the same way whatever the width of `usize`.
    let mut order: Vec<_> =
        positive.iter().enumerate().map(|(sample, &is)| (is, random.u64(..), sample)).collect();
    order.sort_unstable();
    let mut fold_of = vec![0; positive.len()];
    for (place, (_, _, sample)) in order.into_iter().enumerate() {
        fold_of[sample] = place % folds.max(1);
    }
    fold_of
}
