//! How often each pattern occurs in each distinct run. This is the only pass over all events.

use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;
use rayon::prelude::*;

use super::steps::{Pattern, Step, Walker, walk};
use crate::progress::Progress;
use crate::trace::{Events, Name};

/// A pattern's place in [`Profile::patterns`].
pub type PatternId = usize;

/// A sparse table of counts, with a row for each distinct run and a column for each pattern.
#[derive(Clone, Debug)]
pub struct Profile {
    /// Sorted, so that ids do not depend on how the work was shared out.
    pub patterns: Vec<Pattern>,
    /// Each pattern's [`Pattern::premise`].
    pub premises: Vec<PatternId>,
    pub has_gaps: bool,
    /// Each row's (pattern, count), in no order.
    rows: Vec<Box<[(u32, u32)]>>,
}

impl Profile {
    pub fn new(bodies: &[&Events], progress: Progress) -> Self {
        let total = bodies.iter().map(|body| body.len() as u64).sum();
        let done = AtomicU64::new(0);
        let parts: Vec<Counter> = bodies
            .par_iter()
            .fold(Counter::default, |mut counter, body| {
                counter.add_row(body);
                let events = body.len() as u64;
                progress("Ranking", done.fetch_add(events, Ordering::Relaxed) + events, total);
                counter
            })
            .collect();
        let mut patterns: Vec<_> = parts.iter().flat_map(|part| &part.patterns).copied().collect();
        patterns.sort_unstable();
        patterns.dedup();
        let has_gaps = parts.iter().any(|part| part.has_gaps);
        let rows = parts.into_par_iter().flat_map_iter(|part| part.renumbered(&patterns)).collect();
        let premises =
            patterns.par_iter().map(|pattern| place(&patterns, &pattern.premise())).collect();
        Self { patterns, premises, has_gaps, rows }
    }

    /// The patterns that occur in a row, with their counts.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (PatternId, u32)> {
        self.rows[row].iter().map(|&(pattern, count)| (pattern as usize, count))
    }

    pub fn count(&self, row: usize, pattern: PatternId) -> u32 {
        self.row(row).find(|&(id, _)| id == pattern).map_or(0, |(_, count)| count)
    }
}

/// Where `pattern`, which must be there, is among the sorted `patterns`.
fn place(patterns: &[Pattern], pattern: &Pattern) -> PatternId {
    patterns.partition_point(|other| other < pattern)
}

/// An automaton whose states are patterns: a frame's state is its last steps. Most states have one
/// or two successors, so a step is usually a comparison and an increment, with no hashing.
#[derive(Default)]
struct Counter {
    patterns: Vec<Pattern>,
    ids: HashMap<Pattern, u32>,
    states: Vec<State>,
    /// The successors that did not fit in their state.
    overflow: HashMap<(u32, u32), u32>,
    /// Each function's state before its first step, by name.
    empty_states: Vec<Option<u32>>,
    /// The states with a count in the row being read.
    counted: Vec<u32>,
    has_gaps: bool,
    rows: Vec<Box<[(u32, u32)]>>,
}

#[derive(Clone, Copy)]
struct State {
    /// (step code, state).
    successors: [(u32, u32); 2],
    count: u32,
    /// The state of [`Pattern::shorter`].
    shorter: Option<u32>,
}

const VACANT: u32 = u32::MAX;

/// Tells a state's successors apart. Where a call is made from follows from the state.
#[inline]
fn code(step: Step) -> u32 {
    match step {
        Step::Unknown => 0,
        Step::Start => 1,
        Step::Return => 2,
        Step::Stop => 3,
        Step::Point(name) => 4 + 2 * name.0,
        Step::Call { callee, .. } => 5 + 2 * callee.0,
    }
}

impl Counter {
    fn add_row(&mut self, body: &Events) {
        for (_, events) in body.by_thread() {
            walk(&events, self);
        }
        // A step was counted only for the longest pattern that ends with it.
        let longest: Vec<_> =
            self.counted.iter().map(|&state| (state, self.states[state as usize].count)).collect();
        for (mut state, count) in longest {
            while let Some(shorter) = self.states[state as usize].shorter {
                self.count(shorter, count);
                state = shorter;
            }
        }
        let take = |state: u32| (state, std::mem::take(&mut self.states[state as usize].count));
        self.rows.push(self.counted.drain(..).map(take).collect());
    }

    #[inline]
    fn count(&mut self, state: u32, times: u32) {
        let count = &mut self.states[state as usize].count;
        if *count == 0 {
            self.counted.push(state);
        }
        *count += times;
    }

    fn state(&mut self, pattern: Pattern) -> u32 {
        if let Some(&state) = self.ids.get(&pattern) {
            return state;
        }
        let shorter = pattern.shorter().map(|shorter| self.state(shorter));
        let state = self.states.len() as u32;
        self.states.push(State { successors: [(VACANT, 0); 2], count: 0, shorter });
        self.patterns.push(pattern);
        self.ids.insert(pattern, state);
        state
    }

    #[inline(never)]
    fn rare_successor(&mut self, state: u32, step: Step) -> u32 {
        if let Some(&next) = self.overflow.get(&(state, code(step))) {
            return next;
        }
        let next = self.state(self.patterns[state as usize].then(step));
        let successors = &mut self.states[state as usize].successors;
        match successors.iter_mut().find(|successor| successor.0 == VACANT) {
            Some(vacant) => *vacant = (code(step), next),
            None => _ = self.overflow.insert((state, code(step)), next),
        }
        next
    }

    fn renumbered(mut self, all: &[Pattern]) -> Vec<Box<[(u32, u32)]>> {
        let ids: Vec<_> = self.patterns.iter().map(|pattern| place(all, pattern) as u32).collect();
        for (pattern, _) in self.rows.iter_mut().flatten() {
            *pattern = ids[*pattern as usize];
        }
        self.rows
    }
}

impl Walker for Counter {
    type Frame = u32;

    #[inline]
    fn open(&mut self, owner: Option<Name>, _: Option<&u32>) -> u32 {
        let index = owner.map_or(0, |name| name.index() + 1);
        if let Some(&Some(state)) = self.empty_states.get(index) {
            return state;
        }
        let state = self.state(Pattern::new(owner, &[]));
        self.empty_states.resize(self.empty_states.len().max(index + 1), None);
        self.empty_states[index] = Some(state);
        state
    }

    #[inline(always)]
    fn step(&mut self, state: &mut u32, step: Step, _: usize) {
        *state = match self.states[*state as usize].successors {
            [(known, next), _] | [_, (known, next)] if known == code(step) => next,
            _ => self.rare_successor(*state, step),
        };
        if step == Step::Unknown {
            self.has_gaps = true;
        } else {
            self.count(*state, 1);
        }
    }
}
