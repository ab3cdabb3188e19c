//! How long work tells the command line's bar or the page how far it has come.

/// Receives the stage's name and how much of it is done. A `total` of 0 means that it is unknown.
///
/// It may be called from any thread, and often: the receiver decides how often to draw.
pub type Progress<'a> = &'a (dyn Fn(&str, u64, u64) + Sync);

/// Ignores progress.
pub const QUIET: Progress<'static> = &|_, _, _| {};

/// One report of progress, as the worker posts it to the page.
#[derive(Clone, Copy, Debug, serde::Serialize, ts_rs::TS)]
#[ts(export)]
pub struct Stage<'a> {
    pub doing: &'a str,
    pub done: u64,
    pub total: u64,
}
