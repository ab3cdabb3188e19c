//! Locates faults by contrasting passing and failing runs.

pub mod behavior;
pub mod source;
pub mod suspects;
mod vocabulary;

/// The names and messages of further failing runs would add little.
const MOST_FAILURES_READ: usize = 32;

// Both methods refuse such runs, in the same words.
const NO_FAILING_RUN: &str =
    "no run is labelled as failing; add at least one run that shows the bug";
const NO_PASSING_RUN: &str =
    "no run is labelled as passing; add at least one run that works, to compare with";
