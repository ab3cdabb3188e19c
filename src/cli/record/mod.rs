//! Records traces.
