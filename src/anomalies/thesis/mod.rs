//! Lu's method (thesis section 4.3): score vPSTs with a one-class SVM, review a short list, remove
//! what was benign, and fit again.

mod blocks;

use rayon::prelude::*;

use self::blocks::merge_invariant_blocks;
use crate::anomalies::segments::groups::{Groups, sample};

use crate::anomalies::vpst::Tree;
use crate::anomalies::{AnomalyKernel, AnomalySettings};
use crate::svm::{KernelShape, VectorKernel, Vectors, one_class};

/// The verdicts in one iteration: the thesis's short list.
const SHORT_LIST: usize = 10;
/// Past this many distinct segments the SVM trains on a sample, as its cost is quadratic.
pub const MOST_TRAINED: usize = 4000;

/// The one-class problem that the thesis's method solves.
pub struct ThesisProblem {
    /// The vPST of each distinct segment.
    pub vectors: Vectors,
    /// How many segments each stands for.
    pub counts: Vec<u32>,
    pub shape: KernelShape,
    pub nu: f64,
}

pub struct Thesis {
    pub problem: ThesisProblem,
    most_trained: usize,
    /// The benign groups that `scores` was fitted without.
    removed: Vec<usize>,
    scores: Option<Vec<f64>>,
}

impl Thesis {
    pub fn new(
        groups: &Groups,
        symbols: usize,
        settings: &AnomalySettings,
        most_trained: usize,
    ) -> Self {
        let mut tree = Tree::new(settings.depth);
        let segments = merge_invariant_blocks(&groups.events, symbols);
        let vectors = segments.iter().map(|events| tree.probabilities(events)).collect();
        let features = (tree.len() - 1).max(1) as f64;
        let shape = match settings.kernel {
            AnomalyKernel::Linear => KernelShape::Linear,
            AnomalyKernel::Rbf => {
                KernelShape::Rbf { gamma: settings.gamma.unwrap_or(1.0 / features) }
            }
        };
        let counts = groups.reference().to_vec();
        let problem = ThesisProblem { vectors, counts, shape, nu: settings.nu };
        Self { problem, most_trained, removed: Vec::new(), scores: None }
    }

    /// Each group's score, given whether each of the reviewed groups was a bug. Only whole
    /// iterations count.
    pub fn scores(&mut self, reviewed: &[(usize, bool)]) -> Vec<f64> {
        let done = &reviewed[..reviewed.len() - reviewed.len() % SHORT_LIST];
        let removed: Vec<usize> =
            done.iter().filter(|(_, bug)| !bug).map(|&(group, _)| group).collect();
        if removed != self.removed {
            (self.removed, self.scores) = (removed, None);
        }
        let ThesisProblem { vectors, counts, shape, nu } = &self.problem;
        let fit = || {
            let mut counts = counts.clone();
            self.removed.iter().for_each(|&group| counts[group] = 0);
            outlier_scores(vectors, &sample(&counts, self.most_trained), *shape, *nu)
        };
        self.scores.get_or_insert_with(fit).clone()
    }
}

/// How far outside the boundary each vector lies: minus LIBSVM's decision value.
///
/// `training` gives the vectors to learn from, in rising order, each with its weight.
fn outlier_scores(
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
