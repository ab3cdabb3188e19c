//! Locates faults by contrasting passing and failing runs.

pub mod behavior;
pub mod suspects;
