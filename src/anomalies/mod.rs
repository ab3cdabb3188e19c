//! Which moments of one unlabelled stream are worth a look, after Lu's vPST-SVM debugger.
//!
//! The stream is cut into segments, equal segments form a group, and groups are ranked. The user
//! judges the top one, and the ranking moves. An [`Anomalies`] is built once and holds no borrow;
//! its ranking is a pure function of the trace, the settings and the list of verdicts.

mod adaptive;
mod alphabet;
mod baseline;
mod blocks;
mod boundary;
mod capture;
mod charts;
mod detail;
mod groups;
mod hot_spots;
mod labelled;
mod listing;
mod lists;
mod nodes;

mod patterns;
mod plan;
mod ranking;
mod reasons;
mod report;
mod segments;
mod settings;
mod shifts;
mod stats;
mod summary;
#[cfg(test)]
mod tests;
mod thesis;
mod vpst;

pub use report::*;
pub use settings::*;
pub use thesis::ThesisProblem;

use crate::progress::Progress;
use crate::trace::Trace;
use adaptive::Adaptive;
use alphabet::Alphabet;
use capture::Capture;
use patterns::Patterns;
use plan::Plan;
use ranking::{Ranking, Verdicts};
use segments::Segments;
use thesis::Thesis;

/// A stream's segments, ranked.
pub struct Anomalies {
    capture: Capture,
    summary: AnomalySummary,
    scorer: Scorer,
    ranking: Ranking,
    /// The order before any verdict.
    first_order: Vec<usize>,
    unmatched: usize,
}

enum Scorer {
    Adaptive(Adaptive),
    Thesis(Thesis),
}

impl Anomalies {
    /// Segments and ranks a trace. One that is too short gives an empty ranking and a warning.
    pub fn new(
        trace: &Trace,
        settings: &AnomalySettings,
        progress: Progress,
    ) -> Result<Self, AnomalyError> {
        settings.validate()?;
        let most_trained = match settings.method {
            AnomalyMethod::Adaptive => adaptive::MOST_TRAINED,
            AnomalyMethod::Thesis => thesis::MOST_TRAINED,
        };
        Ok(Self::build(trace, settings, most_trained, progress))
    }

    /// Past `most_trained` distinct segments, the SVM trains on a sample.
    fn build(
        trace: &Trace,
        settings: &AnomalySettings,
        most_trained: usize,
        progress: Progress,
    ) -> Self {
        progress("Cutting segments", 0, 0);
        let alphabet = Alphabet::new(trace, settings);
        let plan = Plan::new(trace, &alphabet, &settings.segmenting);
        let (segments, groups) = Segments::cut(trace, &alphabet, &plan, progress);

        progress("Ranking segments", 0, 3);
        let (patterns, captured) =
            (Patterns::new(&groups, alphabet.len()), groups::total(&groups.counts));
        let mut capture = Capture { alphabet, segments, groups, patterns, captured };
        progress("Ranking segments", 1, 3);
        let mut summary = summary::summarise(trace, &mut capture, plan, most_trained);
        summary.warnings.extend(capture.alphabet.unmatched(settings));
        progress("Ranking segments", 2, 3);
        let Capture { alphabet, groups, patterns, .. } = &capture;
        let scorer = match settings.method {
            AnomalyMethod::Adaptive => {
                Scorer::Adaptive(Adaptive::new(groups, patterns, most_trained))
            }
            AnomalyMethod::Thesis => {
                Scorer::Thesis(Thesis::new(groups, alphabet.len(), settings, most_trained))
            }
        };
        let (ranking, first_order) = Default::default();
        let mut anomalies = Self { capture, summary, scorer, ranking, first_order, unmatched: 0 };
        anomalies.review(&[]);
        anomalies.first_order = anomalies.ranking.order.clone();
        progress("Ranking segments", 3, 3);
        anomalies
    }

    /// Ranks by these verdicts, in place of any earlier ones. To undo a verdict, leave it out.
    pub fn review(&mut self, verdicts: &[Verdict]) {
        let Capture { groups, patterns, .. } = &self.capture;
        let mut matched = Verdicts::default();
        self.unmatched = 0;
        for verdict @ Verdict { answer, note, .. } in verdicts {
            match self.subject_of(verdict) {
                Some(group) => drop(matched.insert(group, (*answer, note.clone()))),
                None => self.unmatched += 1,
            }
        }
        let judged = matched.iter().filter(|(_, it)| !matches!(it.0, None | Some(Answer::Skip)));
        let reviewed: Vec<_> =
            judged.map(|(&group, verdict)| (group, verdict.0 == Some(Answer::Bug))).collect();
        let scores = match &mut self.scorer {
            Scorer::Adaptive(adaptive) => adaptive.scores(patterns, &reviewed),
            Scorer::Thesis(thesis) => thesis.scores(&reviewed),
        };
        self.ranking = Ranking::new(groups, scores, matched);
    }

    /// The id of the group that a verdict is on, if the capture has it.
    pub fn subject_of(&self, verdict: &Verdict) -> Option<usize> {
        let Capture { alphabet, groups, .. } = &self.capture;
        groups.find(&alphabet.content(&verdict.events)?).filter(|&group| groups.counts[group] > 0)
    }

    /// A verdict on the group with this id, to add to the list that [`Self::review`] takes.
    pub fn verdict(
        &self,
        id: usize,
        answer: impl Into<Option<Answer>>,
        note: &str,
    ) -> Option<Verdict> {
        self.ranking.rank(id)?;
        let own = |&symbol: &u32| self.capture.alphabet.own(symbol).into();
        let events = self.capture.groups.events[id].iter().map(own).collect();
        Some(Verdict { events, answer: answer.into(), note: note.into() })
    }

    /// The id of the most suspect group that has no verdict.
    pub fn next_to_review(&self) -> Option<usize> {
        self.ranking.order.iter().copied().find(|&group| self.ranking.answer(group).is_none())
    }

    /// What was found before any verdict.
    pub fn summary(&self) -> &AnomalySummary {
        &self.summary
    }

    /// How far the review has come.
    pub fn tally(&self) -> ReviewTally {
        let verdicts = &self.ranking.verdicts;
        let count = |answer| verdicts.values().filter(|verdict| verdict.0 == Some(answer)).count();
        ReviewTally {
            bugs: count(Answer::Bug),
            benign: count(Answer::Benign),
            skipped: count(Answer::Skip),
            left: self.ranking.order.len() - verdicts.values().filter(|it| it.0.is_some()).count(),
            unmatched: self.unmatched,
        }
    }

    /// The trace's commonest events, those that are ignored included.
    pub fn events(&self, limit: usize) -> Vec<EventCount> {
        self.capture.alphabet.counts(limit)
    }

    /// The problem that the thesis's method solved first, to give to another solver.
    pub fn thesis_problem(&self) -> Option<&ThesisProblem> {
        match &self.scorer {
            Scorer::Thesis(thesis) => Some(&thesis.problem),
            Scorer::Adaptive(_) => None,
        }
    }
}
