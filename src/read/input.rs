//! What the caller hands over: named bytes, and the few choices that change how they are read.

use std::fmt;
use std::io::{self, Cursor, Read};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::trace::Label;

type Open = dyn Fn() -> io::Result<Box<dyn Read>> + Send + Sync;

/// A file or stream. It is opened once for each [`read`](super::read), and never sought.
#[derive(Clone)]
pub struct Input {
    /// The path as the user gave it. A `pass` or `fail` in it labels the runs.
    pub name: String,
    /// In bytes, for progress.
    pub size: Option<u64>,
    /// Overrides every other label of its runs.
    pub label: Option<Label>,
    /// Its runs are a known-good baseline.
    pub baseline: bool,
    /// The user has said that it is no trace, and what it is.
    pub companion: Option<Companion>,
    pub(super) open: Arc<Open>,
}

/// A file that explains the traces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Companion {
    Labels,
    Program,
}

impl Input {
    /// An input whose bytes are not touched until their turn comes.
    pub fn new(
        name: impl Into<String>,
        size: Option<u64>,
        open: impl Fn() -> io::Result<Box<dyn Read>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            size,
            label: None,
            baseline: false,
            companion: None,
            open: Arc::new(open),
        }
    }

    /// An input that is already in memory.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        let size = Some(bytes.len() as u64);
        Self::new(name, size, move || Ok(Box::new(Cursor::new(bytes.clone()))))
    }

    /// Opens its bytes from the start, as they are stored.
    pub fn open(&self) -> io::Result<Box<dyn Read>> {
        (self.open)()
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Input").field("name", &self.name).finish_non_exhaustive()
    }
}

/// How to read the inputs, where their content does not say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(export, rename = "ReadOptions")]
pub struct Options {
    /// The name of a format, to use instead of the one that the content suggests.
    pub input_format: Option<String>,
    /// A regular expression for a log's lines, with groups named `time`, `node` and `event`.
    pub pattern: Option<String>,
}
