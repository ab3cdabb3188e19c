//! Counts the patterns of one run after another.
//!
//! It is an automaton whose states are patterns: a frame's state is its last steps. Most states have
//! one or two successors, so a step is usually a comparison and an increment, with no hashing.

use std::mem::take;

use foldhash::HashMap;

use super::row::Row;
use super::steps::{Pattern, Step, Walker, walk};
use crate::bits::members;
use crate::trace::{Events, Name};

#[derive(Default)]
pub struct Counter {
    /// Each state's pattern, and the state of its [`Pattern::premise`].
    pub patterns: Vec<(Pattern, u32)>,
    pub has_gaps: bool,
    states: Vec<State>,
    /// The state that is one step longer, by a state, the step's code and the point that it is from.
    longer: HashMap<(u32, u32, u32), u32>,
    /// Each function's state before its first step, by name.
    empty_states: Vec<Option<u32>>,
    /// A bit for each state with a count in the run being read, and the words that have such bits.
    counted: Vec<u64>,
    counted_words: Vec<u32>,
}

#[derive(Clone, Copy)]
struct State {
    /// (step code, state).
    successors: [(u32, u32); 2],
    count: u32,
    /// The state without the first step. An empty one is its own.
    shorter: u32,
    length: u32,
}

const VACANT: u32 = u32::MAX;
const WORD: usize = u64::BITS as usize;

impl Counter {
    /// The count of each state in one run.
    pub fn row(&mut self, body: &Events) -> Row {
        for (_, events) in body.by_thread() {
            walk(&events, self);
        }
        // A step was counted only for the longest pattern that ends with it.
        let mut longest = Vec::new();
        for word in self.counted_words.iter().map(|&word| word as usize) {
            longest.extend(members(self.counted[word]).map(|bit| self.states[word * WORD + bit]));
        }
        for mut state in longest {
            let count = state.count;
            while state.length > 1 {
                self.count(state.shorter, count);
                state = self.states[state.shorter as usize];
            }
        }
        self.counted_words.sort_unstable();
        let counted = self.counted_words.drain(..).flat_map(|word| {
            let bits = take(&mut self.counted[word as usize]);
            members(bits).map(move |bit| word as usize * WORD + bit)
        });
        counted.map(|state| (state, take(&mut self.states[state].count))).collect()
    }

    #[inline]
    fn count(&mut self, state: u32, times: u32) {
        let count = &mut self.states[state as usize].count;
        if *count == 0 {
            let word = &mut self.counted[state as usize / WORD];
            if *word == 0 {
                self.counted_words.push(state / WORD as u32);
            }
            *word |= 1 << (state as usize % WORD);
        }
        *count += times;
    }

    /// A new state. It is its own shorter state and premise unless those are given.
    fn add(&mut self, pattern: Pattern, shorter: Option<u32>, premise: Option<u32>) -> u32 {
        let state = self.states.len() as u32;
        let (shorter, length) = (shorter.unwrap_or(state), pattern.steps().len() as u32);
        self.states.push(State { successors: [(VACANT, 0); 2], count: 0, shorter, length });
        self.patterns.push((pattern, premise.unwrap_or(state)));
        self.counted.resize(self.states.len().div_ceil(WORD), 0);
        state
    }

    /// The state with one more step. `state` has room for it.
    fn extended(&mut self, state: u32, step: Step) -> u32 {
        let key = (state, step.code(), step.point().map_or(VACANT, |point| point.0));
        if let Some(&longer) = self.longer.get(&key) {
            return longer;
        }
        let (pattern, its_premise) = self.patterns[state as usize];
        let State { shorter, length, .. } = self.states[state as usize];
        let (shorter, premise) = match (length, step) {
            (0, Step::Start) => (state, None),
            (0, _) => (state, Some(self.extended(state, Step::Start))),
            (1, _) => (self.extended(shorter, step), Some(state)),
            _ => (self.extended(shorter, step), Some(its_premise)),
        };
        let longer = self.add(pattern.then(step), Some(shorter), premise);
        self.longer.insert(key, longer);
        longer
    }

    #[inline(never)]
    fn rare_successor(&mut self, state: u32, step: Step) -> u32 {
        let State { shorter, length, .. } = self.states[state as usize];
        let next = match step {
            Step::Unknown => self.open(self.patterns[state as usize].0.owner, None),
            _ if length == Pattern::LONGEST as u32 => self.extended(shorter, step),
            _ => self.extended(state, step),
        };
        let successors = &mut self.states[state as usize].successors;
        if let Some(vacant) = successors.iter_mut().find(|successor| successor.0 == VACANT) {
            *vacant = (step.code(), next);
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
        let state = self.add(Pattern::new(owner, &[]), None, None);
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
