//! One support vector machine for one-class and two-class problems, with a weight for each sample.
//!
//! Traces repeat themselves, so equal samples are given once, with their count as the weight. That
//! is the same problem as the duplicated one. A sample of weight 0 takes no part in training but
//! still gets a decision value, which is how held-out and unlabelled samples are scored.
//!
//! Arithmetic is plain IEEE in a fixed order, so every target gives the same bits.

mod cache;
mod folds;
mod kernel;
mod smo;
mod solver;
#[cfg(test)]
mod tests;
mod vectors;

pub use folds::stratified_folds;
pub use kernel::{Kernel, KernelShape, VectorKernel};
pub use vectors::Vectors;

use cache::RowCache;
use solver::Dual;

/// A trained machine. The decision value of any `x` is `Σ coefficients[i] · K(i, x) − offset`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fit {
    /// One for each sample, and 0 unless it is a support vector.
    pub coefficients: Vec<f64>,
    pub offset: f64,
    /// One for each sample. Negative means an outlier, or the negative class.
    pub decisions: Vec<f64>,
    /// False if the solver's budget of steps ran out first.
    pub converged: bool,
}

impl Fit {
    /// The samples that the decision function rests on, each with its coefficient.
    pub fn support(&self) -> impl Iterator<Item = (usize, f64)> + '_ {
        self.coefficients.iter().copied().enumerate().filter(|&(_, value)| value != 0.0)
    }

    /// The decision value of an outside sample, from its kernel value with each training sample.
    pub fn decide(&self, row: &[f32]) -> f64 {
        let sum: f64 = self.support().map(|(at, value)| value * f64::from(row[at])).sum();
        sum - self.offset
    }
}

/// Schölkopf's one-class machine, on LIBSVM's scale: the coefficients sum to `nu · Σ weights`.
///
/// `nu`, from 0 to 1, bounds the share of the weight that lies outside the boundary.
pub fn one_class(kernel: &dyn Kernel, weights: &[f64], nu: f64) -> Fit {
    // The outermost samples will be the support vectors, so starting from them saves most steps.
    let mut order: Vec<usize> = (0..weights.len()).collect();
    if let Some(centrality) = kernel.centrality(weights) {
        order.sort_by(|&a, &b| centrality[a].total_cmp(&centrality[b]));
    }
    let mut left = nu.clamp(0.0, 1.0) * weights.iter().sum::<f64>();
    let mut start = vec![0.0; weights.len()];
    for sample in order {
        start[sample] = weights[sample].min(left);
        left -= start[sample];
    }
    let zeros = vec![0.0; weights.len()];
    Dual { targets: &zeros, lower: &zeros, upper: weights }.solve(&mut RowCache::new(kernel), start)
}

/// The soft-margin classifier. `costs` holds each sample's weight times C. It starts from `near`:
/// zeros, or the coefficients of a similar problem, such as another fold.
///
/// The optimum is the same, but the solver stops at another point within its tolerance. So for
/// results to repeat, `near` must itself depend on nothing but the data.
pub fn two_class(kernel: &dyn Kernel, positive: &[bool], costs: &[f64], near: &[f64]) -> Fit {
    let targets: Vec<f64> = positive.iter().map(|&is| if is { 1.0 } else { -1.0 }).collect();
    let signed = || targets.iter().zip(costs).map(|(target, cost)| target * cost);
    let lower: Vec<f64> = signed().map(|bound| bound.min(0.0)).collect();
    let upper: Vec<f64> = signed().map(|bound| bound.max(0.0)).collect();
    let mut start: Vec<f64> =
        (0..costs.len()).map(|at| near[at].max(lower[at]).min(upper[at])).collect();
    balance(&mut start);
    Dual { targets: &targets, lower: &lower, upper: &upper }
        .solve(&mut RowCache::new(kernel), start)
}

/// Shrinks the heavier class's coefficients until all sum to 0, as the dual problem demands.
fn balance(coefficients: &mut [f64]) {
    let excess: f64 = coefficients.iter().sum();
    let heavier: f64 = coefficients.iter().filter(|&&value| value * excess > 0.0).sum();
    for value in coefficients.iter_mut().filter(|value| **value * excess > 0.0) {
        *value *= 1.0 - excess / heavier;
    }
}
