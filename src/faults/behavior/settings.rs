//! What can be adjusted, and what can go wrong.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What a classifier sees of a graph: the three methods of the paper's section 5.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub enum FeatureSet {
    /// Its edges.
    #[serde(rename = "edge")]
    Edge,
    /// Its edges, and the closed frequent graphs that it contains.
    #[default]
    #[serde(rename = "close+")]
    Closed,
    /// Its edges, and all the frequent graphs that it contains.
    #[serde(rename = "frequent+")]
    Frequent,
}

impl FeatureSet {
    pub const ALL: [Self; 3] = [Self::Edge, Self::Closed, Self::Frequent];

    /// The paper's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Edge => "edge",
            Self::Closed => "close+",
            Self::Frequent => "frequent+",
        }
    }
}

/// Settings of the classifiers and of the precision boost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(export)]
pub struct BoostSettings {
    pub features: FeatureSet,
    /// The least share of the graphs that a frequent graph is in.
    pub support: f64,
    /// θ, the least precision boost of a bug-relevant function.
    pub theta: f64,
    /// Precision is the best that can be had with at least this recall.
    pub recall: f64,
}

impl Default for BoostSettings {
    fn default() -> Self {
        Self { features: FeatureSet::default(), support: 0.25, theta: 0.05, recall: 0.9 }
    }
}

impl BoostSettings {
    /// Refuses a value outside its range.
    pub fn validate(&self) -> Result<(), BehaviorError> {
        let shares = [("support", self.support), ("theta", self.theta), ("recall", self.recall)];
        match shares.into_iter().find(|&(_, value)| !(value > 0.0 && value <= 1.0)) {
            Some((setting, value)) => Err(BehaviorError::NotAShare { setting, value }),
            None => Ok(()),
        }
    }
}

/// Why behavior graphs cannot answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BehaviorError {
    #[error("{setting} is {value}, but it must be above 0 and at most 1")]
    NotAShare { setting: &'static str, value: f64 },
    #[error("{}", crate::faults::NO_FAILING_RUN)]
    NoFailingRun,
    #[error("{}", crate::faults::NO_PASSING_RUN)]
    NoPassingRun,
    #[error(
        "no run enters a function, and behavior graphs are made of calls; the ranking of suspects needs none"
    )]
    NoCalls,
    #[error("no run enters a function named {0:?}")]
    NoSuchFunction(String),
}
