//! An occurrence in the data, written so that it is found again when the data has grown.

use std::collections::VecDeque;

use crc::{CRC_32_ISO_HDLC, Crc};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::trace::{Run, Trace};

/// So many rows or events up to a line tell it from the same line of another capture.
const CHECKED: usize = 64;
static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

/// A line of one of a trace's runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Spot {
    pub run: usize,
    pub line: u64,
}

/// A line of an input, whatever that input is called or given with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Place {
    pub line: u64,
    /// Of what leads up to the line. It is part of the stored format.
    pub check: u32,
}

impl Place {
    pub fn of(trace: &Trace, Spot { run, line }: Spot) -> Option<Self> {
        Some(Self { line, check: check(trace, trace.runs.get(run)?, line)? })
    }

    /// Where it is in a trace, if it is there.
    pub fn find(self, trace: &Trace) -> Option<Spot> {
        let is_in = |run: &Run| !run.baseline && check(trace, run, self.line) == Some(self.check);
        Some(Spot { run: trace.runs.iter().position(is_in)?, line: self.line })
    }
}

fn check(trace: &Trace, run: &Run, line: u64) -> Option<u32> {
    if let Some((table, row)) = trace.sources[run.source].row_of(line) {
        let rows = (row + 1).saturating_sub(CHECKED)..=row;
        let texts: Vec<_> = rows
            .map(|row| table.written_time(row).unwrap_or_default() + &table.message(row))
            .collect();
        return Some(checksum(texts.iter().map(String::as_str)));
    }
    let (mut recent, mut reached) = (VecDeque::with_capacity(CHECKED), None);
    for placed in trace.placed(run).take_while(|placed| placed.line <= Some(line)) {
        if recent.len() == CHECKED {
            recent.pop_front();
        }
        recent.extend(placed.event.name());
        reached = placed.line;
    }
    (reached == Some(line)).then(|| checksum(recent.into_iter().map(|name| &trace.names[name])))
}

pub fn checksum<'a>(texts: impl Iterator<Item = &'a str>) -> u32 {
    let mut digest = CRC.digest();
    texts.for_each(|text| [text.as_bytes(), b"\n"].into_iter().for_each(|it| digest.update(it)));
    digest.finalize()
}
