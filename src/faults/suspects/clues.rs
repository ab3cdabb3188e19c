//! Statements about a pattern's count, and how well they tell failing runs from passing ones.

use super::Case;
use super::profile::{PatternId, Profile};

/// Numbers of failing and passing runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub failing: u32,
    pub passing: u32,
}

impl Tally {
    pub fn ochiai(self, all_failing: u32) -> f64 {
        let with = f64::from(self.failing) + f64::from(self.passing);
        f64::from(self.failing) / (f64::from(all_failing) * with.max(1.0)).sqrt()
    }
}

/// The pattern occurs at least `times` times in a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clue {
    pub pattern: PatternId,
    pub times: u32,
    pub tally: Tally,
}

/// For each pattern, the runs in which it occurs.
pub fn presence(profile: &Profile, failing: &[Case], passing: &[Case]) -> Vec<Clue> {
    let clue = |pattern| Clue { pattern, times: 1, tally: Tally::default() };
    let mut clues: Vec<_> = (0..profile.patterns.len()).map(clue).collect();
    for case in failing {
        profile.row(case.row).for_each(|(id, _)| clues[id].tally.failing += case.runs);
    }
    for case in passing {
        profile.row(case.row).for_each(|(id, _)| clues[id].tally.passing += case.runs);
    }
    clues
}
