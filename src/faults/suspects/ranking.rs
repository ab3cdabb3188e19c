//! Scores functions and points from their clues.

use std::collections::BTreeMap;

use super::clues::{self, Clue, Tally};
use super::exclude::Excluded;
use super::profile::Profile;
use super::steps::{LONGEST, Step};
use super::{Case, SuspectKind, run_count};
use crate::trace::{Name, Names};

#[derive(Clone, Debug)]
pub struct Ranked {
    pub name: Name,
    pub score: f64,
    /// The runs that reach it.
    pub reach: Tally,
    pub clue: Clue,
}

/// Functions and points, best first.
#[derive(Clone, Debug)]
pub struct Ranking {
    functions: Vec<Ranked>,
    points: Vec<Ranked>,
}

impl Ranking {
    pub fn new(
        names: &Names,
        profile: &Profile,
        excluded: &Excluded,
        failing: &[Case],
        passing: &[Case],
    ) -> Self {
        let all = run_count(failing);
        let (mut functions, mut points) = (BTreeMap::new(), BTreeMap::new());
        for clue in clues::presence(profile, failing, passing) {
            let pattern = &profile.patterns[clue.pattern];
            let steps = pattern.steps();
            if steps.is_empty() || excluded.hides(pattern) {
                continue;
            }
            if let Some(owner) = pattern.owner {
                functions.entry(owner).or_insert_with(Vec::new).push((steps.len(), clue));
            }
            if let Step::Point(point) = steps[0] {
                points.entry(point).or_insert_with(Vec::new).push((steps.len(), clue));
            }
        }
        let rank = |suspects: BTreeMap<Name, Vec<(usize, Clue)>>| {
            let score = |(name, clues): (Name, Vec<(usize, Clue)>)| {
                let (reach, mut clue) = (clues[0].1.tally, clues[0].1);
                let mut best = [0.0_f64; LONGEST];
                for (length, other) in clues {
                    best[length - 1] = best[length - 1].max(other.tally.ochiai(all));
                    if other.tally.ochiai(all) > clue.tally.ochiai(all) {
                        clue = other;
                    }
                }
                let share = f64::from(reach.failing) / f64::from(all);
                let score = best.iter().sum::<f64>() / LONGEST as f64 * share * share * share;
                Ranked { name, score, reach, clue }
            };
            let mut ranked: Vec<_> = suspects.into_iter().map(score).collect();
            ranked.sort_by(|a, b| {
                b.score.total_cmp(&a.score).then_with(|| names[a.name].cmp(&names[b.name]))
            });
            ranked
        };
        Self { functions: rank(functions), points: rank(points) }
    }

    pub fn of(&self, kind: SuspectKind) -> &[Ranked] {
        match kind {
            SuspectKind::Function => &self.functions,
            SuspectKind::Point => &self.points,
        }
    }
}
