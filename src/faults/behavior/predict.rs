//! Predicts the labels of unlabelled runs from their behavior graphs.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::accuracy::{PrecisionRecall, Validation, says_failing, train};
use super::curves::budget_warning;
use super::features::Features;
use super::graph::{Graph, GraphSet, sorted_set};
use super::order::highest_first;
use super::{BODIES_AT_ONCE, Behavior, BehaviorError, BoostSettings};
use crate::progress::Progress;
use crate::trace::{Label, Run, Trace};

/// The likely label of one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Prediction {
    /// The run's place in the trace, from 0.
    pub run: usize,
    pub name: String,
    pub label: Label,
    /// The classifier's decision value: 1 or more is clearly failing, −1 or less clearly passing.
    pub score: f64,
    /// How many of its edges no training graph has. The classifier knows nothing about those.
    pub unseen_edges: usize,
}

/// The likely labels of all unlabelled runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Predictions {
    /// Likeliest to fail first.
    pub runs: Vec<Prediction>,
    /// How many runs are unlabelled, and how many of those are predicted to fail.
    pub unlabelled: usize,
    pub failing: usize,
    /// How such predictions did on labelled graphs that were held out, if there are enough.
    pub accuracy: Option<PrecisionRecall>,
    pub warnings: Vec<String>,
}

impl Behavior {
    /// Trains on the labelled runs and predicts the others. Baselines are neither.
    pub fn predictions(
        &self,
        trace: &Trace,
        settings: &BoostSettings,
        progress: Progress,
    ) -> Result<Predictions, BehaviorError> {
        self.check(settings)?;
        let is_unlabelled = |(_, run): &(usize, &Run)| run.label.is_none() && !run.baseline;
        let unlabelled = || trace.runs.iter().enumerate().filter(is_unlabelled);
        let bodies = sorted_set(unlabelled().map(|(_, run)| run.body));
        if bodies.is_empty() {
            return Ok(Predictions::default());
        }
        let sample = self.sample(trace);
        let features = Features::new(&sample.graphs, &sample.failing, settings);
        let fit = train(&features);

        let known = &sample.graphs.edges;
        let mut outcomes = vec![(0.0, 0); trace.bodies.len()];
        for (chunk, batch) in bodies.chunks(BODIES_AT_ONCE).enumerate() {
            progress("Predicting labels", (chunk * BODIES_AT_ONCE) as u64, bodies.len() as u64);
            let edges = |&body: &usize| Graph::of(&trace.bodies[body]).edges;
            let graphs: Vec<_> = batch.par_iter().map(edges).collect();
            let scores = features.decide(&fit, &GraphSet::over(known.clone(), &graphs));
            for ((&body, edges), score) in batch.iter().zip(&graphs).zip(scores) {
                let unseen = edges.iter().filter(|edge| known.binary_search(edge).is_err());
                outcomes[body] = (score, unseen.count());
            }
        }
        let predict = |(index, run): (usize, &Run)| {
            let (score, unseen_edges) = outcomes[run.body];
            let label = if says_failing(score) { Label::Fail } else { Label::Pass };
            Prediction { run: index, name: run.name.clone(), label, score, unseen_edges }
        };
        let runs = highest_first(&unlabelled().map(predict).collect::<Vec<_>>(), |run| run.score);

        let mut warnings = sample.warnings();
        let warn = |support| budget_warning(settings.features, support, features.closed.len());
        warnings.extend(features.raised_support.map(warn));
        Ok(Predictions {
            unlabelled: runs.len(),
            failing: runs.iter().filter(|run| run.label == Label::Fail).count(),
            runs,
            accuracy: Validation::new(&features, sample).map(|it| it.at_own_threshold()),
            warnings,
        })
    }
}
