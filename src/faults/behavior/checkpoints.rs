//! The graphs at a function's entrance and exit.
//!
//! The paper leaves open what these are for a function that is called many times. *In* is the graph
//! just after its first entry. *Out* adds the edges made inside any of its activations. The graph at
//! the last exit would not do, as it credits a leaf with its siblings' work. A run that never calls
//! the function has the empty graph at both.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Behavior;
use super::bits::{self, BitMatrix};
use super::graph::{GraphSet, steps};
use crate::trace::{Name, Trace};

/// One walk over the runs serves this many functions, each marked by one bit.
pub(super) const FUNCTIONS_AT_ONCE: usize = u64::BITS as usize;

/// The checkpoints of up to 64 functions, in the graphs that classifiers are trained on.
pub struct Checkpoints<'a> {
    whole: &'a GraphSet,
    runs: Vec<Timeline>,
}

struct Timeline {
    /// Edge numbers in order of first occurrence, with the functions that each was made inside.
    edges: Vec<(u32, u64)>,
    /// For each function, how many of those came up to its first entry.
    entries: [Option<u32>; FUNCTIONS_AT_ONCE],
}

impl Behavior {
    /// The checkpoints of the first 64 of `functions`.
    pub fn checkpoints<'a>(&'a self, trace: &Trace, functions: &[Name]) -> Checkpoints<'a> {
        let sample = self.sample(trace);
        let numbers: HashMap<_, u32> = sample.graphs.edges.iter().zip(0..).collect();
        let mut marks = vec![0_u64; trace.names.len()];
        for (bit, function) in functions.iter().take(FUNCTIONS_AT_ONCE).enumerate() {
            marks[function.index()] |= 1 << bit;
        }
        let timeline = |&body: &usize| {
            let mut run = Timeline { edges: Vec::new(), entries: [None; FUNCTIONS_AT_ONCE] };
            for (step, inside) in steps(&trace.bodies[body], |name| marks[name.index()]) {
                run.edges.extend(step.edges().map(|edge| (numbers[&edge], inside)));
                for function in bits::ones([marks[step.callee.index()]]) {
                    run.entries[function].get_or_insert(run.edges.len() as u32);
                }
            }
            run
        };
        Checkpoints {
            whole: &sample.graphs,
            runs: sample.bodies.par_iter().map(timeline).collect(),
        }
    }
}

impl Checkpoints<'_> {
    /// The graphs at the entrance and at the exit of a function, by its place in the list.
    pub fn of(&self, function: usize) -> [GraphSet; 2] {
        let mut entrance = BitMatrix::new(self.whole.edges.len(), self.runs.len());
        let mut exit = entrance.clone();
        for (graph, run) in self.runs.iter().enumerate() {
            let Some(entry) = run.entries[function] else { continue };
            let (before, after) = run.edges.split_at(entry as usize);
            for &(edge, _) in before {
                entrance.set(edge as usize, graph);
                exit.set(edge as usize, graph);
            }
            for &(edge, _) in after.iter().filter(|(_, inside)| inside >> function & 1 == 1) {
                exit.set(edge as usize, graph);
            }
        }
        [entrance, exit].map(|holders| {
            GraphSet { edges: self.whole.edges.clone(), holders }
                .with_edges(|_, holders| holders.iter().any(|&word| word != 0))
        })
    }
}
