//! The table of formats. The first row that recognises a file's start reads it.

use serde::Serialize;
use ts_rs::TS;

use super::job::Job;
use super::stream::Stream;
use super::{Error, device, text};

/// A format that can be asked for by name.
#[derive(Clone, Copy, Debug, Serialize, TS)]
#[ts(export, rename = "InputFormat")]
pub struct Format {
    /// As `--input-format` takes it.
    pub name: &'static str,
    pub title: &'static str,
    #[serde(skip)]
    pub(super) recognises: fn(&[u8]) -> bool,
    #[serde(skip)]
    pub(super) read: fn(&mut Stream, &mut Job) -> Result<(), Error>,
}

/// Every format, in the order in which they are tried.
pub const FORMATS: &[Format] = &[
    Format { name: "trace", title: "Text trace", recognises: text::recognises, read: text::read },
    Format { name: "sequence", title: "Sequence file", recognises: |_| true, read: device::read },
];
