//! What the user may choose, and the checks on it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The deepest vPST that the thesis's method builds.
pub const MAX_DEPTH: usize = 16;

/// The settings of an anomaly analysis. An event is given by its own name or its display name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(export)]
pub struct AnomalySettings {
    pub method: AnomalyMethod,
    pub segmenting: Segmenting,
    /// Events to leave out of every segment. A function's name covers its entries and exits.
    pub ignore: Vec<String>,
    /// Display names for events, by their own names: `7` to `radio_send`.
    pub names: BTreeMap<String, String>,
    /// The thesis's method only: the vPST's depth, from 0 to 16.
    pub depth: usize,
    /// The thesis's method only: the most that may lie outside the SVM's boundary, in (0, 1].
    pub nu: f64,
    /// The thesis's method only: the RBF kernel's width. Unset, it is 1 / features, as in LIBSVM.
    pub gamma: Option<f64>,
    /// The thesis's method only.
    pub kernel: AnomalyKernel,
}

impl Default for AnomalySettings {
    fn default() -> Self {
        Self {
            method: AnomalyMethod::default(),
            segmenting: Segmenting::default(),
            ignore: Vec::new(),
            names: BTreeMap::new(),
            depth: 5,
            nu: 0.5,
            gamma: None,
            kernel: AnomalyKernel::default(),
        }
    }
}

/// How segments are scored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum AnomalyMethod {
    /// Learns from every verdict, and needs no setting.
    #[default]
    Adaptive,
    /// Lu's: a one-class SVM on vPSTs, fitted again without the benign after every ten verdicts.
    Thesis,
}

/// The kernel of the thesis's SVM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum AnomalyKernel {
    #[default]
    Rbf,
    Linear,
}

/// How a stream is cut into segments. Each node or thread is always cut on its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "by", rename_all = "snake_case")]
#[ts(export)]
pub enum Segmenting {
    /// Lines where the stream has them, runs where there are many, else a proposed boundary event.
    #[default]
    Auto,
    Lines,
    Runs,
    SplitAfter {
        event: String,
    },
    SplitBefore {
        event: String,
    },
    /// A silence of at least this long ends a segment.
    TimeGap {
        micros: u64,
    },
    /// Every segment has this many events.
    Window {
        events: usize,
    },
    /// Each outermost call of the function is a segment.
    Call {
        function: String,
    },
}

/// A setting that cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum AnomalyError {
    #[error("the depth is {0}; give one from 0 to {MAX_DEPTH}")]
    Depth(usize),
    #[error("nu is {0}; give a number above 0 and at most 1")]
    Nu(f64),
    #[error("gamma is {0}; give a finite number above 0")]
    Gamma(f64),
    #[error("the window is 0 events; give at least 1")]
    EmptyWindow,
    #[error("the time gap is 0; give at least 1 microsecond")]
    EmptyTimeGap,
}

impl AnomalySettings {
    /// Refuses values that no trace could be analysed with.
    pub fn validate(&self) -> Result<(), AnomalyError> {
        if self.depth > MAX_DEPTH {
            return Err(AnomalyError::Depth(self.depth));
        }
        if !(self.nu > 0.0 && self.nu <= 1.0) {
            return Err(AnomalyError::Nu(self.nu));
        }
        if let Some(gamma) = self.gamma.filter(|gamma| !(gamma.is_finite() && *gamma > 0.0)) {
            return Err(AnomalyError::Gamma(gamma));
        }
        match self.segmenting {
            Segmenting::Window { events: 0 } => Err(AnomalyError::EmptyWindow),
            Segmenting::TimeGap { micros: 0 } => Err(AnomalyError::EmptyTimeGap),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn absurd_settings_are_refused_with_their_value() {
        let error = |json| serde_json::from_str::<AnomalySettings>(json).unwrap().validate().err();
        assert_eq!(error("{}"), None);
        assert_eq!(error(r#"{"depth": 900}"#), Some(AnomalyError::Depth(900)));
        assert_eq!(error(r#"{"nu": 0}"#), Some(AnomalyError::Nu(0.0)));
        assert_eq!(error(r#"{"gamma": -1}"#), Some(AnomalyError::Gamma(-1.0)));
        let window = r#"{"segmenting": {"by": "window", "events": 0}}"#;
        assert_eq!(error(window), Some(AnomalyError::EmptyWindow));
    }
}
