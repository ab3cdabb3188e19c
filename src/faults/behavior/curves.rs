//! Precision against recall for each feature set, on whole runs: the paper's Figures 5 and 6.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::accuracy::{PrecisionRecall, Validation};
use super::features::Features;
use super::{Behavior, BehaviorError, BoostSettings, FeatureSet};
use crate::progress::Progress;
use crate::trace::Trace;

/// A curve has a point at each multiple of one over this.
const RECALL_STEPS: u32 = 50;

/// The cross-validated accuracy of one feature set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Curve {
    pub features: FeatureSet,
    /// The best precision with at least each recall. All curves have the same recalls, rising.
    pub points: Vec<PrecisionRecall>,
    /// The precision at the recall of the settings.
    pub precision: f64,
    /// How many closed graphs served as features.
    pub closed_graphs: usize,
    /// The support that mining rose to, if it ran out of budget.
    pub raised_support: Option<f64>,
}

/// The feature sets side by side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Curves {
    /// Empty if the graphs are too few for cross-validation.
    pub curves: Vec<Curve>,
    /// The precision of guessing: the share of the graphs that are failing ones.
    pub chance: f64,
    pub warnings: Vec<String>,
}

impl Behavior {
    /// The precision-recall curve of every feature set.
    pub fn curves(
        &self,
        trace: &Trace,
        settings: &BoostSettings,
        progress: Progress,
    ) -> Result<Curves, BehaviorError> {
        self.check(settings)?;
        let sample = self.sample(trace);
        let started = AtomicU64::new(0);
        let curve = |&set: &FeatureSet| {
            let done = started.fetch_add(1, Ordering::Relaxed);
            progress("Comparing feature sets", done, FeatureSet::ALL.len() as u64);
            let settings = BoostSettings { features: set, ..*settings };
            let features = Features::new(&sample.graphs, &sample.failing, &settings);
            let validation = Validation::new(&features, sample)?;
            let point =
                |recall| PrecisionRecall { recall, precision: validation.precision_at(recall) };
            let recalls = (1..=RECALL_STEPS).map(|step| f64::from(step) / f64::from(RECALL_STEPS));
            Some(Curve {
                features: set,
                points: recalls.map(point).collect(),
                precision: validation.precision_at(settings.recall),
                closed_graphs: features.closed.len(),
                raised_support: features.raised_support,
            })
        };
        let curves: Vec<_> = FeatureSet::ALL.par_iter().filter_map(curve).collect();
        let mut warnings = sample.warnings();
        warnings.extend(curves.iter().filter_map(|curve| {
            Some(budget_warning(curve.features, curve.raised_support?, curve.closed_graphs))
        }));
        let chance = sample.all.failing as f64 / (sample.all.failing + sample.all.passing) as f64;
        Ok(Curves { curves, chance, warnings })
    }
}

pub(super) fn budget_warning(set: FeatureSet, support: f64, closed_graphs: usize) -> String {
    let outcome = match closed_graphs {
        0 => "it has only the edges".to_owned(),
        _ => format!("its support rose to {:.0}%", (support * 100.0).ceil()),
    };
    format!("Mining ran out of budget for {}, so {outcome}.", set.name())
}
