//! What the user has said of findings and segments.
//!
//! A verdict names an occurrence, and is carried from there to its like. A new cut, new templates or
//! more data can change what it spreads to, and never whether it exists.

mod place;

use std::hash::BuildHasher;

use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use place::{Place, Spot};

/// The user's answer. Where verdicts meet, the greater one counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export)]
pub enum Answer {
    /// Teaches nothing, but it is not offered again.
    Skip,
    Benign,
    Bug,
}

/// An answer or a note, on a group of segments or on a finding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Verdict {
    /// The segment's events by their own names, or what the finding is about, when it was given.
    pub events: Vec<String>,
    /// None for a note on something that is not judged yet.
    pub answer: Option<Answer>,
    #[serde(default)]
    pub note: String,
    /// The finding's kind. None for a segment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub kind: Option<String>,
    /// The occurrence that it was given on. Verdicts of version 1 have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub at: Option<Place>,
    /// The subjects of the other verdicts that had spread to the same thing, and that it overrules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub overrules: Option<Vec<u32>>,
}

impl Verdict {
    /// A number for what it is about. It is part of the stored format.
    pub fn subject(&self) -> u32 {
        subject(self.kind.as_deref(), &self.events)
    }

    /// The same verdict, in place of these others.
    pub fn overruling<'a>(self, others: impl Iterator<Item = &'a Self>) -> Self {
        let own = self.subject();
        let subjects = others.map(Self::subject).filter(|&subject| subject != own).collect_vec();
        Self { overrules: Some(subjects).filter(|it| !it.is_empty()), ..self }
    }
}

pub fn subject(kind: Option<&str>, events: &[String]) -> u32 {
    place::checksum(kind.into_iter().chain(events.iter().map(String::as_str)))
}

/// The verdicts that no later one has replaced. Each keeps the place of the first on its subject.
pub fn standing(verdicts: &[Verdict]) -> Vec<&Verdict> {
    let (mut kept, mut places) = (Vec::<Option<&Verdict>>::new(), HashMap::default());
    let hasher = foldhash::quality::FixedState::default();
    for verdict in verdicts {
        if let Some(subjects) = &verdict.overrules {
            kept.iter_mut().for_each(|it| _ = it.take_if(|it| subjects.contains(&it.subject())));
        }
        let place =
            *places.entry(hasher.hash_one((&verdict.kind, &verdict.events))).or_insert(kept.len());
        kept.resize(kept.len().max(place + 1), None);
        kept[place] = Some(verdict);
    }
    kept.into_iter().flatten().collect()
}

/// What the verdicts that have spread to one thing say together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Judgement {
    pub answer: Option<Answer>,
    pub note: String,
}

impl Judgement {
    /// Bug wins, and every note stays.
    pub fn add(&mut self, verdict: &Verdict) {
        self.answer = self.answer.max(verdict.answer);
        if self.note.is_empty() {
            self.note.clone_from(&verdict.note);
        } else if !self.note.contains(&verdict.note) {
            self.note = format!("{}; {}", self.note, verdict.note);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(event: &str, answer: Answer, note: &str) -> Verdict {
        Verdict {
            events: vec![event.into()],
            answer: Some(answer),
            note: note.into(),
            ..Verdict::default()
        }
    }

    #[test]
    fn where_verdicts_meet_bug_wins_and_every_note_stays() {
        let mut judgement = Judgement::default();
        judgement.add(&verdict("a", Answer::Bug, "lost"));
        judgement.add(&verdict("b", Answer::Skip, "later"));
        assert_eq!(judgement, Judgement { answer: Some(Answer::Bug), note: "lost; later".into() });
    }

    #[test]
    fn a_later_verdict_replaces_those_on_its_subject_and_those_that_it_overrules() {
        let mut all = ["a", "b", "c", "a"].map(|event| verdict(event, Answer::Bug, "")).to_vec();
        all.push(verdict("d", Answer::Benign, "").overruling([&all[1]].into_iter()));
        assert_eq!(standing(&all), [&all[3], &all[2], &all[4]]);
    }
}
