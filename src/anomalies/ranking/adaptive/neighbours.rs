//! Spreads each verdict to the segments whose vPSTs are like it, by kernel regression. This learns
//! bugs that no single pattern marks.

use foldhash::HashMap;
use smartcore::linalg::basic::arrays::{Array, Array2};
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::linalg::traits::cholesky::CholeskyDecomposable;

use crate::svm::Vectors;

/// The variance of a verdict's error: one verdict moves its own segment two thirds of the way.
const NOISE: f64 = 0.5;
/// Only this many of the latest verdicts are spread, as each keeps a number for every group.
const MOST_SPREAD: usize = 100;

pub struct Neighbours {
    gamma: f32,
    /// The RBF kernel between a reviewed group and every group.
    rows: HashMap<usize, Vec<f32>>,
}

impl Neighbours {
    pub fn new(gamma: f64) -> Self {
        Self { gamma: gamma as f32, rows: HashMap::default() }
    }

    /// Moves `scores` so that they come closer to 1 near bugs and to 0 near benign groups.
    pub fn correct(&mut self, vectors: &Vectors, reviewed: &[(usize, bool)], scores: &mut [f64]) {
        if reviewed.is_empty() {
            return;
        }
        let reviewed = &reviewed[reviewed.len().saturating_sub(MOST_SPREAD)..];
        self.rows.retain(|group, _| reviewed.iter().any(|it| it.0 == *group));
        for &(group, _) in reviewed {
            self.rows.entry(group).or_insert_with(|| row(vectors, group, self.gamma));
        }
        let rows: Vec<_> = reviewed.iter().map(|(group, _)| &self.rows[group]).collect();
        let size = reviewed.len();
        let kernel = (0..size * size).map(|at| {
            let (a, b) = (at / size, at % size);
            f64::from(rows[a][reviewed[b].0]) + if a == b { NOISE } else { 0.0 }
        });
        let errors = reviewed.iter().map(|&(group, bug)| f64::from(bug) - scores[group]);
        let errors = DenseMatrix::from_iterator(errors, size, 1, 0);
        let kernel = DenseMatrix::from_iterator(kernel, size, size, 0);
        // The noise on its diagonal keeps the matrix positive definite.
        let Ok(weights) = kernel.cholesky_solve_mut(errors) else { return };
        for (at, row) in rows.into_iter().enumerate() {
            let weight = *weights.get((at, 0));
            scores
                .iter_mut()
                .zip(row)
                .for_each(|(score, &near)| *score += weight * f64::from(near));
        }
    }
}

fn row(vectors: &Vectors, group: usize, gamma: f32) -> Vec<f32> {
    let mut dense = vec![0.0; vectors.features()];
    vectors.get(group).iter().for_each(|&(at, value)| dense[at as usize] = value);
    let square: f32 = vectors.get(group).iter().map(|&(_, value)| value * value).sum();
    let near = |other: &[(u32, f32)]| {
        let rest = other.iter().map(|&(at, value)| value * (value - 2.0 * dense[at as usize]));
        libm::expf(-gamma * (square + rest.sum::<f32>()).max(0.0))
    };
    vectors.iter().map(near).collect()
}
