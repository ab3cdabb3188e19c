//! Carries verdicts to findings, and moves the rest by their likeness to those.

use foldhash::HashSet;

use super::finding::Kind;
use super::lead::Lead;
use crate::log::{fits, split_tag};
use crate::trace::Trace;
use crate::verdicts::{Answer, Judgement, Verdict};

/// A finding just like one that was judged weighs this many times more, or less.
const PULL: f64 = 4.0;

/// The story that a verdict on a finding is now about: the one with its subject, or else the one
/// that holds its occurrence, or else one whose template has taken its subject's place.
pub fn story_of(verdict: &Verdict, stories: &[Lead], trace: &Trace) -> Option<usize> {
    let kind = verdict.kind.as_ref()?;
    // An error becomes a storm by going on, but calling it benign must not excuse a crash after it.
    let is_like = |story: &Lead| match story.kind {
        Kind::Error | Kind::Storm => kind == "error" || kind == "storm",
        _ => story.kind.name() == *kind,
    };
    let by_place = || {
        let spot = verdict.at?.find(trace)?;
        let holds = |story: &Lead| {
            let is_own = story.line == spot.line || story.lines.binary_search(&spot.line).is_ok();
            let is_part = story.related.contains(&spot.line) || story.reaches(spot.line);
            story.run == spot.run
                && if is_like(story) {
                    is_own || is_part
                } else {
                    is_part && verdict.answer == Some(Answer::Bug)
                }
        };
        stories.iter().position(holds)
    };
    let by_words = |are_same: fn(&str, &str) -> bool| {
        let has_subject = |story: &Lead| {
            story.subject.len() == verdict.events.len()
                && verdict.events.iter().zip(&story.subject).all(|(old, new)| are_same(old, new))
        };
        stories.iter().position(|story| is_like(story) && has_subject(story))
    };
    by_words(|old, new| old == new).or_else(by_place).or_else(|| by_words(fits))
}

/// Each story's weight, given the judgement on each.
pub fn weights(stories: &[Lead], judgements: &[Judgement]) -> Vec<f64> {
    let words = |story: &'_ Lead| -> HashSet<String> {
        let all = story
            .subject
            .iter()
            .flat_map(|text| text.split(|letter: char| !letter.is_alphabetic()));
        all.filter(|word| word.len() > 2).map(str::to_lowercase).collect()
    };
    let all_words: Vec<_> = stories.iter().map(words).collect();
    let tag = |at: usize| {
        stories[at].subject.first().map(|text| split_tag(text).0).filter(|it| !it.is_empty())
    };
    let likeness = |one: usize, other: usize| {
        let shared = all_words[one].intersection(&all_words[other]).count() as f64;
        let words = shared / (all_words[one].union(&all_words[other]).count() as f64).max(1.0);
        let same_tag = f64::from(tag(one).is_some() && tag(one) == tag(other));
        if one == other {
            return 1.0;
        }
        0.5 * words + 0.35 * same_tag + 0.15 * f64::from(stories[one].kind == stories[other].kind)
    };
    let nearest = |at: usize, answer| {
        let judged = (0..stories.len()).filter(|&other| judgements[other].answer == Some(answer));
        judged.map(|other| likeness(at, other)).fold(0.0, f64::max)
    };
    let weight = |at: usize| {
        stories[at].weight * libm::pow(PULL, nearest(at, Answer::Bug) - nearest(at, Answer::Benign))
    };
    (0..stories.len()).map(weight).collect()
}
