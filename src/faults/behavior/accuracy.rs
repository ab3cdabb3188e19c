//! Training, cross-validation, and the precision and recall that they reach.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::GraphCounts;
use super::features::Features;
use super::sample::Sample;
use crate::svm::{Fit, two_class};

/// The SVM's C, for feature vectors of mean squared length 1.
const COST: f64 = 10.0;
/// Decision values are rounded to this step. Smaller differences are the solver's noise, and would
/// break ties that the classifier cannot.
const DECISION_STEP: f64 = 0.01;

/// How well failing graphs are picked out at one threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct PrecisionRecall {
    /// The share of the failing graphs that are picked.
    pub recall: f64,
    /// The share of the picked graphs that are failing ones.
    pub precision: f64,
}

/// The classifier of all the graphs.
pub(super) fn train(features: &Features) -> Fit {
    train_on(features, |_| true, &vec![0.0; features.failing.len()])
}

fn train_on(features: &Features, included: impl Fn(usize) -> bool, near: &[f64]) -> Fit {
    let mut costs = vec![0.0; features.failing.len()];
    let mut sizes = [0.0; 2];
    for (_, &item) in features.item_of.iter().enumerate().filter(|&(graph, _)| included(graph)) {
        costs[item] += COST;
        sizes[usize::from(features.failing[item])] += 1.0;
    }
    // Each label gets half of the total cost, however few its graphs are.
    for (cost, &failing) in costs.iter_mut().zip(&features.failing) {
        *cost *= f64::midpoint(sizes[0], sizes[1]) / sizes[usize::from(failing)].max(1.0);
    }
    two_class(features, &features.failing, &costs, near)
}

/// Whether a decision value says "failing".
pub(super) fn says_failing(decision: f64) -> bool {
    in_steps(decision) > 0
}

fn in_steps(decision: f64) -> i32 {
    (decision / DECISION_STEP).round() as i32
}

/// For each repeat, every threshold from the highest down, with the held-out graphs that reach it.
pub(super) struct Validation<'a> {
    sample: &'a Sample,
    repeats: Vec<Vec<(i32, GraphCounts)>>,
}

impl<'a> Validation<'a> {
    /// Cross-validates, unless the sample is too small.
    pub fn new(features: &Features, sample: &'a Sample) -> Option<Self> {
        if sample.folds == 0 {
            return None;
        }
        let whole = train(features);
        let repeat = |fold_of: &Vec<usize>| {
            let fit = |fold| train_on(features, |at| fold_of[at] != fold, &whole.coefficients);
            let fits: Vec<_> = (0..sample.folds).map(fit).collect();
            let held_out = fold_of.iter().zip(&features.item_of).map(|(&fold, &item)| {
                (in_steps(fits[fold].decisions[item]), features.failing[item])
            });
            thresholds(held_out.collect())
        };
        Some(Self { sample, repeats: sample.splits.iter().map(repeat).collect() })
    }

    /// The best precision with at least this recall, as a mean over the repeats.
    pub fn precision_at(&self, recall: f64) -> f64 {
        let best = |thresholds: &Vec<(i32, GraphCounts)>| {
            let points = thresholds.iter().map(|&(_, picked)| self.accuracy(picked));
            points.filter(|at| at.recall >= recall).map(|at| at.precision).fold(0.0, f64::max)
        };
        self.repeats.iter().map(best).sum::<f64>() / self.repeats.len() as f64
    }

    /// How the classifier does at its own threshold, over all repeats.
    pub fn at_own_threshold(&self) -> PrecisionRecall {
        let mut picked = GraphCounts::default();
        for thresholds in &self.repeats {
            let lowest = thresholds.iter().rfind(|&&(threshold, _)| threshold > 0);
            picked.add(lowest.map(|&(_, counts)| counts).unwrap_or_default());
        }
        let PrecisionRecall { recall, precision } = self.accuracy(picked);
        PrecisionRecall { recall: recall / self.repeats.len() as f64, precision }
    }

    fn accuracy(&self, picked: GraphCounts) -> PrecisionRecall {
        let hits = picked.failing as f64 * self.sample.weight(true);
        let false_alarms = picked.passing as f64 * self.sample.weight(false);
        PrecisionRecall {
            recall: picked.failing as f64 / self.sample.counts.failing as f64,
            precision: if hits > 0.0 { hits / (hits + false_alarms) } else { 0.0 },
        }
    }
}

fn thresholds(mut decisions: Vec<(i32, bool)>) -> Vec<(i32, GraphCounts)> {
    decisions.sort_unstable_by_key(|&(decision, _)| std::cmp::Reverse(decision));
    let mut picked = GraphCounts::default();
    let pick = |tied: &[(i32, bool)]| {
        let failing = tied.iter().filter(|&&(_, failing)| failing).count();
        picked.add(GraphCounts { failing, passing: tied.len() - failing });
        (tied[0].0, picked)
    };
    decisions.chunk_by(|a, b| a.0 == b.0).map(pick).collect()
}
