//! The largest inputs that tracesift takes. Past one, it refuses at once and names the limit.

use crate::words::number;

/// A bound on one dimension of the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub most: u64,
    pub of: &'static str,
}

pub const DEPTH: Limit = Limit { most: 1_000_000, of: "nested calls" };
pub const NAMES: Limit = Limit { most: 2_000_000, of: "distinct names" };
pub const EVENTS: Limit = Limit { most: 1_000_000_000, of: "events" };
pub const LOG_LINES: Limit = Limit { most: 1_000_000_000, of: "lines in one log" };
pub const LOG_VALUES: Limit = Limit { most: 2_000_000_000, of: "values in one log" };
pub const LINE_BYTES: Limit = Limit { most: 64 << 20, of: "bytes in one line" };
/// An ELF file, zip archive or table of labels is held in memory whole.
pub const HELD_BYTES: Limit = Limit { most: 1 << 30, of: "bytes in a zip, ELF or label file" };
pub const UNPACKED_BYTES: Limit = Limit { most: 32 << 30, of: "unpacked bytes" };

/// The input is larger than a [`Limit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the input is past the limit of {} {}; analyse a part of it", number(.0.most), .0.of)]
pub struct PastLimit(pub &'static Limit);

impl Limit {
    /// Refuses an amount above the limit.
    #[inline]
    pub fn check(&'static self, amount: u64) -> Result<(), PastLimit> {
        if amount > self.most { Err(PastLimit(self)) } else { Ok(()) }
    }
}
