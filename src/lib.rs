//! Finds bugs that leave no crash, from traces.

pub mod analysis;
pub mod anomalies;
#[cfg(not(target_arch = "wasm32"))]
pub mod cli;
pub mod faults;
pub mod progress;
pub mod read;
pub mod svm;
pub mod trace;
#[cfg(target_arch = "wasm32")]
pub mod wasm;
pub mod words;
