//! The graphs that classifiers are trained on: all the distinct ones, unless they are too many.

use rayon::prelude::*;

use super::graph::{Graph, GraphSet};
use super::{Behavior, GraphCounts};
use crate::svm::stratified_folds;
use crate::trace::{Label, Trace};
use crate::words::{counted, number};

/// A sample holds at most this many graphs, and fewer if its kernel would cost over `KERNEL_WORK`.
const GRAPHS: std::ops::RangeInclusive<u64> = 100..=2_000;
const KERNEL_WORK: u64 = 1_000_000_000;
/// The paper's five folds. One split moves a precision by up to 0.1, so several are averaged.
const FOLDS: usize = 5;
const REPEATS: u64 = 5;

#[derive(Debug)]
pub(super) struct Sample {
    pub bodies: Vec<usize>,
    pub failing: Vec<bool>,
    /// Their graphs at the end of the run.
    pub graphs: GraphSet,
    pub counts: GraphCounts,
    /// The distinct graphs that the sample stands for.
    pub all: GraphCounts,
    /// 0 if there are too few graphs for cross-validation.
    pub folds: usize,
    /// For each repeat, the fold of each graph. All checkpoints share them, so that a difference
    /// between two checkpoints is not one between two splits.
    pub splits: Vec<Vec<usize>>,
}

impl Sample {
    pub fn draw(behavior: &Behavior, trace: &Trace) -> Self {
        let words = behavior.edges.len() as u64 / u64::from(u64::BITS) + 1;
        let most = (KERNEL_WORK / words).isqrt().clamp(*GRAPHS.start(), *GRAPHS.end()) as usize;
        let all = behavior.graphs();
        let failing = all.failing.min((most / 2).max(most.saturating_sub(all.passing)));
        let counts = GraphCounts { failing, passing: all.passing.min(most - failing) };

        // Selection sampling: each graph is taken with the chance that the rest then need.
        let mut random = fastrand::Rng::with_seed(0);
        let (mut wanted, mut left) = (counts, all);
        let take = |&&(label, _): &&(Label, usize)| {
            let taken = random.u64(..*left.of(label) as u64) < *wanted.of(label) as u64;
            *left.of(label) -= 1;
            *wanted.of(label) -= usize::from(taken);
            taken
        };
        let chosen = behavior.distinct.iter().filter(take);
        let (failing, bodies): (Vec<_>, Vec<_>) =
            chosen.map(|&(label, body)| (label == Label::Fail, body)).unzip();

        let edges = |&body: &usize| Graph::edges_of(&trace.bodies[body]);
        let graphs = GraphSet::new(&bodies.par_iter().map(edges).collect::<Vec<_>>());
        let folds = FOLDS.min(counts.failing).min(counts.passing);
        let (folds, repeats) = if folds < 2 { (0, 0) } else { (folds, REPEATS) };
        let splits = (0..repeats).map(|seed| stratified_folds(&failing, folds, seed)).collect();
        Self { bodies, failing, graphs, counts, all, folds, splits }
    }

    /// How many distinct graphs a sampled one of this label stands for.
    pub fn weight(&self, failing: bool) -> f64 {
        match failing {
            true => self.all.failing as f64 / self.counts.failing as f64,
            false => self.all.passing as f64 / self.counts.passing as f64,
        }
    }

    /// What the reader of a precision should know about the graphs behind it.
    pub fn warnings(&self) -> Vec<String> {
        let GraphCounts { failing, passing } = self.counts;
        let (scarce, label) = (failing, "failing").min((passing, "passing"));
        let graphs = counted(scarce, &format!("distinct {label} graph"));
        let mut warnings = Vec::new();
        if self.folds == 0 {
            warnings.push(format!(
                "Precision cannot be measured with {graphs}: cross-validation needs two. \
                 Add a {label} run that takes another path. The ranking of suspects needs only one."
            ));
        } else if self.folds < FOLDS {
            warnings.push(format!(
                "With only {graphs}, cross-validation has {} folds in place of {FOLDS}, \
                 and the precisions are rough.",
                self.folds
            ));
        }
        if self.counts != self.all {
            warnings.push(format!(
                "Classifiers were trained on a random {} of {} failing and {} of {} passing \
                 graphs. Precisions are weighted to stand for all of them.",
                number(failing),
                number(self.all.failing),
                number(passing),
                number(self.all.passing),
            ));
        }
        warnings
    }
}
