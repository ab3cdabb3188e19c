//! The worker's interface.
