//! Scores vectors with the one-class SVM, training on a sample where there are too many.

use rayon::prelude::*;

use crate::svm::{KernelShape, VectorKernel, Vectors, one_class};

/// How far outside the boundary each vector lies: minus LIBSVM's decision value.
///
/// `training` gives the vectors to learn from, in rising order, each with its weight.
pub fn outlier_scores(
    vectors: &Vectors,
    training: &[(usize, f64)],
    shape: KernelShape,
    nu: f64,
) -> Vec<f64> {
    if training.is_empty() {
        return vec![0.0; vectors.len()];
    }
    let (chosen, weights): (Vec<usize>, Vec<f64>) = training.iter().copied().unzip();
    let copy = |index: usize| vectors.get(index).iter().copied();
    let trained: Vectors = chosen.iter().map(|&index| copy(index)).collect();
    let fit = one_class(&VectorKernel::new(&trained, shape), &weights, nu);
    let support: Vectors = fit.support().map(|(at, _)| copy(chosen[at])).collect();
    let coefficients: Vec<f64> = fit.support().map(|(_, coefficient)| coefficient).collect();
    let kernel = VectorKernel::new(&support, shape);
    let decide = |index| match chosen.binary_search(&index) {
        Ok(at) => fit.decisions[at],
        Err(_) => {
            let row = kernel.row_of(vectors.get(index));
            let terms = row.iter().zip(&coefficients).map(|(&k, alpha)| f64::from(k) * alpha);
            terms.sum::<f64>() - fit.offset
        }
    };
    (0..vectors.len()).into_par_iter().map(|index| -decide(index)).collect()
}
