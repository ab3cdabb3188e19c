//! Works out from the verdicts which patterns mark bugs, by Bayes's rule.
//!
//! Each pattern is a hypothesis: "segments with this are mostly bugs, others seldom". A benign
//! verdict weakens all of a segment's patterns at once, and a bug leaves only its own standing.

use crate::anomalies::ranking::patterns::Patterns;
use crate::lists::Lists;

/// A cause's segments are bugs at an unknown rate, with this Beta prior: as if so many had been
/// bugs and so many benign. It allows for races that do not always hurt, and for wrong verdicts.
const HARMFUL: (f64, f64) = (4.0, 0.5);
/// The chance that a reviewed segment without the cause is called a bug.
const BACKGROUND: f64 = 0.05;
/// A stream may hold several bugs. Each cause is sought among those that earlier ones leave.
const MOST_CAUSES: usize = 4;
/// A cause that explains fewer bugs than this is the last: it stands for those not yet seen.
const LEAST_EXPLAINED: f64 = 0.3;
/// Patterns with a smaller prior are not tried.
const LEAST_PRIOR: f64 = 1e-9;
/// Keeps the odds finite after hundreds of verdicts.
const MOST_ODDS: f64 = 1e250;

pub struct Causes {
    /// The patterns that are tried, and their priors.
    tried: Vec<(usize, f64)>,
    /// Each group's patterns, as indices into `tried`.
    of_group: Lists,
    /// By pattern: the chance that it is a cause and does harm, after the latest verdicts.
    pub beliefs: Vec<f64>,
}

/// One pattern as a cause.
#[derive(Clone, Copy)]
struct Hypothesis {
    odds: f64,
    bugs: f64,
    benign: f64,
}

impl Hypothesis {
    fn harm(&self) -> f64 {
        self.bugs / (self.bugs + self.benign)
    }
}

impl Causes {
    pub fn new(patterns: &Patterns) -> Self {
        let priors = patterns.priors.iter().copied().enumerate();

        let tried: Vec<_> = priors.filter(|&(_, prior)| prior >= LEAST_PRIOR).collect();
        let mut indices = vec![None; patterns.all.len()];
        (0..).zip(&tried).for_each(|(index, &(pattern, _))| indices[pattern] = Some(index));
        let lists = patterns.of_group.iter();
        let of_group = lists.map(|own| own.iter().filter_map(|&it| indices[it as usize])).collect();
        Self { tried, of_group, beliefs: vec![0.0; patterns.all.len()] }
    }

    /// Each group's chance of being a bug, given whether each of the reviewed groups was one.
    pub fn chances(&mut self, reviewed: &[(usize, bool)]) -> Vec<f64> {
        let mut unexplained: Vec<f64> = reviewed.iter().map(|&(_, bug)| f64::from(bug)).collect();
        let mut beliefs = vec![0.0; self.tried.len()];
        for _ in 0..MOST_CAUSES {
            let hypotheses = self.weigh(reviewed, &unexplained);
            let sum = hypotheses.iter().map(|it| it.odds).sum::<f64>().max(f64::MIN_POSITIVE);
            for (belief, hypothesis) in beliefs.iter_mut().zip(&hypotheses) {
                *belief += hypothesis.odds / sum * hypothesis.harm();
            }
            let mut explained = 0.0;
            for (&(group, _), left) in reviewed.iter().zip(&mut unexplained).filter(|it| it.0.1) {
                let odds = self.of_group[group].iter().map(|&at| hypotheses[at as usize].odds);
                let part = *left * (odds.sum::<f64>() / sum).min(1.0);
                (explained, *left) = (explained + part, *left - part);
            }
            if explained < LEAST_EXPLAINED {
                break;
            }
        }
        for (&(pattern, _), &belief) in self.tried.iter().zip(&beliefs) {
            self.beliefs[pattern] = belief;
        }
        let chance = |own: &[u32]| own.iter().map(|&at| beliefs[at as usize]).sum::<f64>().min(1.0);
        self.of_group.iter().map(chance).collect()
    }

    /// The odds of each pattern as the cause of the bugs, as far as they are `unexplained`.
    fn weigh(&self, reviewed: &[(usize, bool)], unexplained: &[f64]) -> Vec<Hypothesis> {
        let (bugs, benign) = HARMFUL;
        let prior = |&(_, odds): &(usize, f64)| Hypothesis { odds, bugs, benign };
        let mut hypotheses: Vec<_> = self.tried.iter().map(prior).collect();
        for (&(group, bug), &left) in reviewed.iter().zip(unexplained) {
            for &at in &self.of_group[group] {
                let it = &mut hypotheses[at as usize];
                if bug {
                    it.odds =
                        (it.odds * (1.0 - left + left * it.harm() / BACKGROUND)).min(MOST_ODDS);
                    it.bugs += left;
                } else {
                    it.odds *= (1.0 - it.harm()) / (1.0 - BACKGROUND);
                    it.benign += 1.0;
                }
            }
        }
        hypotheses
    }
}
