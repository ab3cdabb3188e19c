//! How far each group lies outside ordinary behaviour, taken as a whole.

use rayon::prelude::*;

use crate::anomalies::segments::groups::{Groups, sample};

use crate::svm::{KernelShape, VectorKernel, Vectors, one_class};

/// Past this many distinct segments the SVM trains on a sample, as its cost is quadratic.
pub const MOST_TRAINED: usize = 1000;
const NU: f64 = 0.1;
/// A group's first segment counts only this much in training, so that an oddity cannot vouch for
/// itself: what is ordinary is what recurs.
const FIRST_SEGMENT: f64 = 0.05;
/// The least mean squared distance that sets the kernel's width. Where nearly all segments are
/// equal, the true one would put every other equally far away.
const LEAST_SPREAD: f64 = 0.25;

pub struct Outlying {
    /// The RBF kernel's width, from the spread of the segments.
    pub gamma: f64,
    /// By group: the share of the groups that are more ordinary.
    pub ranks: Vec<f64>,
}

impl Outlying {
    /// Ranks by the product of two ranks: the distance outside the one-class SVM's boundary, and
    /// how seldom the segments nearby repeat. Faulty behaviour seldom settles into a routine.
    pub fn new(groups: &Groups, vectors: &Vectors, most_trained: usize) -> Self {
        let training = sample(groups.reference(), most_trained);
        let gamma = 1.0 / spread(vectors, &training).max(LEAST_SPREAD);
        if training.is_empty() {
            return Self { gamma, ranks: vec![0.0; groups.len()] };
        }
        let trained: Vectors =
            training.iter().map(|it| vectors.get(it.0).iter().copied()).collect();
        let kernel = VectorKernel::new(&trained, KernelShape::Rbf { gamma });
        // How many segments each stands for, and how many distinct ones.
        let sizes =
            training.iter().map(|&(at, size)| (size, size / f64::from(groups.reference()[at])));
        let sizes: Vec<(f64, f64)> = sizes.collect();

        let weights = sizes.iter().map(|(all, distinct)| all - (1.0 - FIRST_SEGMENT) * distinct);
        let fit = one_class(&kernel, &weights.collect::<Vec<_>>(), NU);

        let measure = |group| {
            let row = kernel.row_of(vectors.get(group));
            let (all, distinct) = row.iter().zip(&sizes).fold((0.0, 0.0), |sums, (&near, size)| {
                (sums.0 + f64::from(near) * size.0, sums.1 + f64::from(near) * size.1)
            });
            (-fit.decide(&row), distinct / all)
        };
        let (outside, unsettled): (Vec<_>, Vec<_>) =
            (0..groups.len()).into_par_iter().map(measure).unzip();
        let products = ranks(&outside).into_iter().zip(ranks(&unsettled)).map(|(a, b)| a * b);
        Self { gamma, ranks: ranks(&products.collect::<Vec<_>>()) }
    }
}

/// For each value, the share of all that are smaller.
fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let smaller = |value: f64| sorted.partition_point(|&other| other < value);
    values.iter().map(|&value| smaller(value) as f64 / values.len() as f64).collect()
}

/// The mean squared distance between two of the weighted vectors.
fn spread(vectors: &Vectors, weighted: &[(usize, f64)]) -> f64 {
    let total: f64 = weighted.iter().map(|&(_, weight)| weight).sum();
    let (mut mean, mut square) = (vec![0.0; vectors.features()], 0.0);
    for &(index, weight) in weighted {
        for &(at, value) in vectors.get(index) {
            let part = weight / total * f64::from(value);
            mean[at as usize] += part;
            square += part * f64::from(value);
        }
    }
    2.0 * (square - mean.iter().map(|mean| mean * mean).sum::<f64>())
}
