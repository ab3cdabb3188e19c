//! The parts that say how runs failed, and what is known of the program's source.

use itertools::Itertools;

use super::parts::{for_each_record, from_records};
use super::{Contents, Error};
use crate::redact::Redactor;
use crate::trace::{FileHash, Trace};

/// A record is a run's index, and its message, traceback and output as lines of text.
/// Secrets stay only where raw lines do.
pub fn write_failures(trace: &Trace, contents: Contents) -> Result<Vec<u8>, Error> {
    let mut redactor = Redactor::default();
    let mut shared = |text: &str| {
        if contents.raw_lines { text.into() } else { redactor.text(text).into_owned() }
    };
    from_records(trace.runs.iter().enumerate().filter_map(|(index, run)| {
        let failure = run.failure.as_ref()?;
        let traceback = failure.traceback.iter().join("\n");
        Some((index, shared(&failure.message), shared(&traceback), shared(&failure.output)))
    }))
}

pub fn read_failures(bytes: &[u8], trace: &mut Trace) -> Result<(), Error> {
    for_each_record(bytes, |(index, message, traceback, output): (usize, &str, &str, &str)| {
        let failure = trace.runs.get_mut(index).ok_or(Error::Damaged)?.failure_mut();
        message.lines().for_each(|line| failure.add_message(line));
        traceback.lines().for_each(|place| failure.add_frame(place));
        output.lines().for_each(|line| failure.add_output(line));
        Ok(())
    })
}

/// A record is a path and a hash.
pub fn write_hashes(trace: &Trace, _: Contents) -> Result<Vec<u8>, Error> {
    let files = trace.program.hashes.iter();
    from_records(files.flat_map(|(path, hashes)| hashes.iter().map(move |hash| (path, hash))))
}

pub fn read_hashes(bytes: &[u8], trace: &mut Trace) -> Result<(), Error> {
    for_each_record(bytes, |(path, hash): (&str, FileHash)| {
        trace.program.add_hash(path, hash);
        Ok(())
    })
}
