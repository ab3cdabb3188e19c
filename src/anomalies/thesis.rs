//! Lu's method (thesis section 4.3): score vPSTs with a one-class SVM, review a short list, remove
//! what was benign, and fit again.

use super::blocks::merge_invariant_blocks;
use super::groups::{Groups, sample};
use super::outliers::outlier_scores;
use super::vpst::Tree;
use super::{AnomalyKernel, AnomalySettings, Answer};
use crate::svm::{KernelShape, Vectors};

/// The verdicts in one iteration: the thesis's short list.
pub const SHORT_LIST: usize = 10;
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
    /// The benign groups that `scores` was fitted without.
    removed: Vec<usize>,
    scores: Option<Vec<f64>>,
}

impl Thesis {
    pub fn new(groups: &Groups, symbols: usize, settings: &AnomalySettings) -> Self {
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
        Self { problem, removed: Vec::new(), scores: None }
    }

    /// Each group's score after these answers, of which only whole iterations count.
    pub fn scores(&mut self, answers: &[(usize, Answer)]) -> Vec<f64> {
        let done = &answers[..answers.len() - answers.len() % SHORT_LIST];
        let benign = done.iter().filter(|&&(_, answer)| answer == Answer::Benign);
        let removed: Vec<usize> = benign.map(|&(group, _)| group).collect();
        if removed != self.removed {
            (self.removed, self.scores) = (removed, None);
        }
        let ThesisProblem { vectors, counts, shape, nu } = &self.problem;
        let fit = || {
            let mut counts = counts.clone();
            self.removed.iter().for_each(|&group| counts[group] = 0);
            outlier_scores(vectors, &sample(&counts, MOST_TRAINED), *shape, *nu)
        };
        self.scores.get_or_insert_with(fit).clone()
    }
}
