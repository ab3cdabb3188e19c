//! The default method. A group's score is roughly its chance of being a bug, from three parts:
//! the patterns that it has, how far the one-class SVM puts it outside the ordinary, and the
//! verdicts on groups like it.

mod causes;
mod neighbours;
mod outlying;

pub use outlying::MOST_TRAINED;

use crate::anomalies::segments::groups::{Groups, total};

use crate::anomalies::ranking::patterns::Patterns;
use causes::Causes;
use neighbours::Neighbours;
use outlying::Outlying;

/// The mean length at which patterns and the SVM count equally. In a short segment one pattern is
/// the whole story, and most outliers are coincidences. A long one has many rare patterns by chance.
const LONG_SEGMENT: f64 = 100.0;
/// The chance that the furthest outlier is a bug, and the power of the rank by which that falls.
const OUTLIER: (f64, f64) = (0.8, 3.0);

pub struct Adaptive {
    causes: Causes,
    neighbours: Neighbours,
    /// By group: the share of the groups that are more ordinary.
    pub outlying: Vec<f64>,
    /// By group: what that adds to its score.
    bonus: Vec<f64>,
    /// How much the patterns count, from 0 to 1.
    trust: f64,
}

impl Adaptive {
    pub fn new(groups: &Groups, patterns: &Patterns, most_trained: usize) -> Self {
        let Outlying { gamma, ranks: outlying } =
            Outlying::new(groups, &patterns.grams.vectors, most_trained);
        let sizes = groups.events.iter().zip(&groups.counts);
        let events: f64 =
            sizes.map(|(events, &count)| events.len() as f64 * f64::from(count)).sum();
        let length = events / total(&groups.counts).max(1) as f64;
        let trust = LONG_SEGMENT / (LONG_SEGMENT + length);
        let chance = |&rank: &f64| (1.0 - trust) * OUTLIER.0 * libm::pow(rank, OUTLIER.1);
        let bonus = outlying.iter().map(chance).collect();

        Self {
            causes: Causes::new(patterns),
            neighbours: Neighbours::new(gamma),
            outlying,
            bonus,
            trust,
        }
    }

    /// Each group's score, given whether each of the reviewed groups was a bug.
    pub fn scores(&mut self, patterns: &Patterns, reviewed: &[(usize, bool)]) -> Vec<f64> {
        let mut scores = self.causes.chances(reviewed);
        scores
            .iter_mut()
            .zip(&self.bonus)
            .for_each(|(score, bonus)| *score = self.trust * *score + bonus);
        self.neighbours.correct(&patterns.grams.vectors, reviewed, &mut scores);
        scores
    }

    /// By pattern: what it adds to the score of a group that has it.
    pub fn beliefs(&self) -> &[f64] {
        &self.causes.beliefs
    }
}
