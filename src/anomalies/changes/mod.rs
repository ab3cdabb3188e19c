//! How segments differ as a whole: over time, between nodes, and from a baseline.

pub mod baseline;
pub mod nodes;
pub mod shifts;
