//! What a detector hands in: a finding that has yet to be merged with its like, and ranked.

use std::ops::RangeInclusive;

use super::finding::{Kind, Severity};

#[derive(Clone, Debug)]
pub struct Lead {
    pub kind: Kind,
    pub severity: Severity,
    /// Orders the leads of one severity. A plain error line, once, weighs about 1.
    pub weight: f64,
    pub summary: String,
    /// What it is about, in words that hold in another capture: mostly a family's text.
    pub subject: Vec<String>,
    pub run: usize,
    /// The one to look at first.
    pub line: u64,
    /// One for each time that it happened, in order.
    pub lines: Vec<u64>,
    pub count: usize,
    /// The stretches of lines that it accounts for, in order.
    pub reach: Vec<RangeInclusive<u64>>,
    pub related: Vec<u64>,
    pub group: Option<usize>,
    /// Which of the values of its line it is about.
    pub field: Option<usize>,
}

impl Lead {
    /// A low lead that happened at these lines.
    pub fn new(kind: Kind, run: usize, lines: Vec<u64>, subject: String, summary: String) -> Self {
        Self {
            kind,
            severity: Severity::Low,
            weight: 0.0,
            summary,
            subject: vec![subject],
            run,
            line: lines.first().copied().unwrap_or(1),
            count: lines.len(),
            lines,
            reach: Vec::new(),
            related: Vec::new(),
            group: None,
            field: None,
        }
    }

    pub fn rated(self, severity: Severity, weight: f64) -> Self {
        Self { severity, weight, ..self }
    }

    /// For trouble that is never sure: medium from this weight on, and low below it.
    pub fn weighed(self, weight: f64) -> Self {
        const WORTH_A_LOOK: f64 = 0.6;
        self.rated(if weight >= WORTH_A_LOOK { Severity::Medium } else { Severity::Low }, weight)
    }

    pub fn reaches(&self, line: u64) -> bool {
        let next = self.reach.partition_point(|stretch| *stretch.end() < line);
        self.reach.get(next).is_some_and(|stretch| stretch.contains(&line))
    }
}

/// How much more something weighs for happening `count` times. Often is worse than once, but a
/// harmless message is often the commonest.
pub fn recurrence(count: usize) -> f64 {
    1.0 + 0.2 * libm::log(count.max(1) as f64)
}
