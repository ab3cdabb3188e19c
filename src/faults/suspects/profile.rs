//! How often each pattern occurs in each distinct run. This is the only pass over all events.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use foldhash::HashMap;
use rayon::prelude::*;

use super::steps::{Pattern, Step, Walker, walk};
use crate::progress::Progress;
use crate::trace::{Events, Name};

/// A pattern's place in [`Profile::patterns`].
pub type PatternId = usize;

/// (pattern, count), in no order.
type Row = Box<[(u32, u32)]>;

/// A sparse table of counts, with a row for each distinct run and a column for each pattern.
#[derive(Clone, Debug)]
pub struct Profile {
    /// Sorted, so that ids do not depend on how the work was shared out.
    pub patterns: Vec<Pattern>,
    /// Each pattern's [`Pattern::premise`].
    pub premises: Vec<PatternId>,
    pub has_gaps: bool,
    rows: Vec<Row>,
}

impl Profile {
    pub fn new(bodies: &[&Events], progress: Progress) -> Self {
        let total = bodies.iter().map(|body| body.len() as u64).sum();
        let (next, done) = (AtomicUsize::new(0), AtomicU64::new(0));
        // One counter a thread, as each has to learn the patterns for itself.
        let count = |_| {
            let mut counter = Counter::default();
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for index in indices.take_while(|&index| index < bodies.len()) {
                counter.add_row(index, bodies[index]);
                let events = bodies[index].len() as u64;
                progress("Ranking", done.fetch_add(events, Ordering::Relaxed) + events, total);
            }
            counter
        };
        let counters = (0..rayon::current_num_threads()).into_par_iter().map(count).collect();
        Self::merged(counters, bodies.len())
    }

    fn merged(counters: Vec<Counter>, row_count: usize) -> Self {
        let mut states = Vec::new();
        for (index, counter) in counters.iter().enumerate() {
            states.extend(counter.ids.iter().map(|(&key, &state)| (key, index, state as usize)));
        }
        states.sort_unstable_by_key(|&(key, ..)| key);
        let mut ids: Vec<_> =
            counters.iter().map(|counter| vec![0; counter.states.len()]).collect();
        let mut firsts = Vec::new();
        for equals in states.chunk_by(|a, b| a.0 == b.0) {
            equals.iter().for_each(|&(_, counter, state)| ids[counter][state] = firsts.len());
            firsts.push((equals[0].1, equals[0].2));
        }
        let describe = |(counter, state): (usize, usize)| {
            let (pattern, premise) = counters[counter].patterns[state];
            (pattern, ids[counter][premise as usize])
        };
        let (patterns, premises) = firsts.into_iter().map(describe).unzip();
        let has_gaps = counters.iter().any(|counter| counter.has_gaps);
        let mut rows = vec![Row::default(); row_count];
        for (counter, ids) in counters.into_iter().zip(ids) {
            for (index, mut row) in counter.rows {
                row.iter_mut().for_each(|(pattern, _)| *pattern = ids[*pattern as usize] as u32);
                rows[index] = row;
            }
        }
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

/// An automaton whose states are patterns: a frame's state is its last steps. Most states have one
/// or two successors, so a step is usually a comparison and an increment, with no hashing.
#[derive(Default)]
struct Counter {
    /// Each state's pattern, and the state of its premise.
    patterns: Vec<(Pattern, u32)>,
    /// By [`Pattern::key`].
    ids: HashMap<u128, u32>,
    states: Vec<State>,
    /// The successors that did not fit in their state.
    overflow: HashMap<(u32, u32), u32>,
    /// Each function's state before its first step, by name.
    empty_states: Vec<Option<u32>>,
    /// The states with a count in the row being read.
    counted: Vec<u32>,
    has_gaps: bool,
    /// Each with its index in the profile.
    rows: Vec<(usize, Row)>,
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

impl Counter {
    fn add_row(&mut self, index: usize, body: &Events) {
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
        self.rows.push((index, self.counted.drain(..).map(take).collect()));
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
        if let Some(&state) = self.ids.get(&pattern.key()) {
            return state;
        }
        let shorter = pattern.shorter().map(|shorter| self.state(shorter));
        let state = self.states.len() as u32;
        self.states.push(State { successors: [(VACANT, 0); 2], count: 0, shorter });
        self.patterns.push((pattern, state));
        self.ids.insert(pattern.key(), state);
        self.patterns[state as usize].1 = self.state(pattern.premise());
        state
    }

    #[inline(never)]
    fn rare_successor(&mut self, state: u32, step: Step) -> u32 {
        if let Some(&next) = self.overflow.get(&(state, step.code())) {
            return next;
        }
        let next = self.state(self.patterns[state as usize].0.then(step));
        let successors = &mut self.states[state as usize].successors;
        match successors.iter_mut().find(|successor| successor.0 == VACANT) {
            Some(vacant) => *vacant = (step.code(), next),
            None => _ = self.overflow.insert((state, step.code()), next),
        }
        next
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
            [(known, next), _] | [_, (known, next)] if known == step.code() => next,
            _ => self.rare_successor(*state, step),
        };
        if step == Step::Unknown {
            self.has_gaps = true;
        } else {
            self.count(*state, 1);
        }
    }
}
