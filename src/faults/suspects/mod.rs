//! Ranks functions and points.
