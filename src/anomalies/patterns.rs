//! What a segment can have or lack, and how surprising each such pattern is.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use itertools::Itertools;
use libm::log;

use super::alphabet::{Alphabet, Symbol, marked};
use super::groups::{Groups, total};
use super::lists::Lists;
use crate::words::number;

/// Something that a segment has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// The event, at least this many times.
    Count(Symbol, u32),
    /// One event directly after another.
    Step(Symbol, Symbol),
}

impl Pattern {
    /// An event or a step.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Count(_, 1) | Self::Step(..))
    }

    /// As a noun phrase.
    pub fn phrase(self, alphabet: &Alphabet) -> String {
        let name = |symbol| alphabet.phrase(symbol);
        match self {
            Self::Count(event, 1) => format!("event {}", name(event)),
            Self::Count(event, times) => format!("event {} at least {times} times", name(event)),
            Self::Step(from, to) => format!("the step from {} to {}", name(from), name(to)),
        }
    }

    /// The index of the event at which it shows.
    pub fn place(self, events: &[Symbol]) -> Option<usize> {
        match self {
            Self::Count(event, times) => {
                events.iter().positions(|&it| it == event).nth(times as usize - 1)
            }
            Self::Step(from, to) => {
                marked(events).tuple_windows().position(|step: (_, _)| step == (from, to))
            }
        }
    }
}

/// The patterns of every group.
pub struct Patterns {
    pub all: IndexSet<Pattern, RandomState>,
    pub of_group: Lists,
    /// How many of the reference's segments have each.
    pub holders: Vec<f64>,
    pub surprise: Vec<f64>,
    segments: u64,
}

impl Patterns {
    pub fn new(groups: &Groups) -> Self {
        let mut all = IndexSet::<Pattern, RandomState>::default();
        let mut of_group = Lists::default();
        for events in groups.events.iter() {
            let steps = marked(events).tuple_windows().map(|(from, to)| Pattern::Step(from, to));
            let counted = marked(events).sorted().dedup_with_count();
            let counts = counted.flat_map(|(count, event)| {
                (1..=count.min(16) as u32).map(move |times| Pattern::Count(event, times))
            });
            of_group
                .push(steps.chain(counts).map(|it| all.insert_full(it).0 as u32).sorted().dedup());
        }
        let mut holders = vec![0.0; all.len()];
        for (patterns, &count) in of_group.iter().zip(groups.reference()) {
            patterns.iter().for_each(|&at| holders[at as usize] += f64::from(count));
        }
        let segments = total(groups.reference());
        let with = |pattern| all.get_index_of(&pattern).map_or(0.0, |at| holders[at]) + 1.0;
        let surprise = |&pattern: &Pattern| match pattern {
            Pattern::Count(event, _) => log(with(Pattern::Count(event, 1)) / with(pattern)),
            Pattern::Step(from, to) => {
                let both = with(Pattern::Count(from, 1)) * with(Pattern::Count(to, 1));
                log(both / (segments + 1) as f64 / with(pattern))
            }
        };
        let surprise = all.iter().map(surprise).collect();
        Self { all, of_group, holders, surprise, segments }
    }

    /// Why the pattern is worth a look, as a sentence.
    pub fn reason(&self, pattern: usize, alphabet: &Alphabet) -> String {
        let (with, of) = (number(self.holders[pattern] as u64), number(self.segments));
        format!("It has {}, as do {with} of {of} segments.", self.all[pattern].phrase(alphabet))
    }
}
