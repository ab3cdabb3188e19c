//! How far a ranking can be trusted, by how often rankings with such a lead were right.

use serde::Serialize;
use ts_rs::TS;

/// How clearly the first function leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export)]
pub enum Sureness {
    High,
    Medium,
    Low,
}

/// How sure the ranking of functions is.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct Confidence {
    pub level: Sureness,
    /// What that was worth on real bugs, and what to do.
    pub text: String,
}

/// The least lead of each level, and in how many of ten such real bugs the fault was in the first
/// function and in the first three. `benches/accuracy/fit.py` prints these, from left-out projects.
const LEVELS: [(f64, Sureness, u8, u8); 3] =
    [(4.0, Sureness::High, 8, 9), (1.7, Sureness::Medium, 5, 7), (0.0, Sureness::Low, 4, 7)];

impl Confidence {
    /// `lead` is the odds of the first function over the second.
    pub fn of(lead: f64) -> Option<Self> {
        let &(_, level, first, three) = LEVELS.iter().find(|(least, ..)| lead >= *least)?;
        let advice = match level {
            Sureness::High => "The first function leads clearly: start there.",
            Sureness::Medium => "The first function leads, but not by far: read the first three.",
            Sureness::Low => "No function stands out: read the first five, or add a failing test.",
        };
        let text = format!(
            "{advice} In real bugs with such a lead, the fault was in the first function {first} \
             times in 10, and in the first three {three} times."
        );
        Some(Self { level, text })
    }
}
