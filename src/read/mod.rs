//! Turns bytes into a trace.
