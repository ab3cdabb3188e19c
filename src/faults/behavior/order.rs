//! One stable sort for every ranking, as each copy of it would add kilobytes to the page.

/// The items by falling key. Ties keep their order.
pub(super) fn highest_first<T: Clone>(items: &[T], key: impl Fn(&T) -> f64) -> Vec<T> {
    let keys: Vec<_> = items.iter().map(key).collect();
    places_by_falling(&keys).into_iter().map(|at| items[at].clone()).collect()
}

/// The places of the keys, highest first. Ties keep their order.
#[inline(never)]
pub(super) fn places_by_falling(keys: &[f64]) -> Vec<usize> {
    let mut places: Vec<_> = (0..keys.len()).collect();
    places.sort_by(|&a, &b| keys[b].total_cmp(&keys[a]));
    places
}
