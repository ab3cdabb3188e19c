//! Turns files and streams into a [`Trace`].

mod device;
pub mod elf;
mod error;
mod formats;
mod input;
mod job;
mod labels;
mod lines;
mod stream;
mod text;

use std::borrow::Cow;
use std::sync::atomic::{AtomicU64, Ordering};

pub use error::Error;
pub use formats::{FORMATS, Format};
pub use input::{Input, Options};
pub use labels::parse as parse_label;
pub use text::write_text;

use crate::progress::Progress;
use crate::trace::{Builder, Trace};

/// Reads every input, in order, into one trace.
pub fn read(inputs: Vec<Input>, options: &Options, progress: Progress) -> Result<Trace, Error> {
    let total = inputs.iter().map(|input| input.size).sum::<Option<u64>>().unwrap_or(0);
    let done = AtomicU64::new(0);
    let report = |bytes| {
        progress("Reading", done.fetch_add(bytes as u64, Ordering::Relaxed) + bytes as u64, total);
    };
    let mut builder = Builder::default();
    for input in &inputs {
        let read_one = || -> Result<Trace, Error> {
            let mut stream = stream::Stream::open(stream::Watched(input.open()?, report))?;
            let format = FORMATS.iter().find(|format| match &options.input_format {
                Some(name) => name == format.name,
                None => (format.recognises)(stream.head()),
            });
            let format = format.ok_or_else(|| Error::new("unknown format"))?;
            let mut job = job::Job::new(&input.name, format.name);
            (format.read)(&mut stream, &mut job)?;
            Ok(job.finish())
        };
        let mut trace = read_one().map_err(|error| error.in_file(&input.name))?;
        for run in &mut trace.runs {
            run.label = input.label.or(run.label);
            run.baseline |= input.baseline;
        }
        if inputs.len() == 1 {
            return Ok(trace);
        }
        builder.append(trace)?;
    }
    Ok(builder.finish())
}

/// `text` with its control characters written as escapes.
fn printable(text: &str) -> Cow<'_, str> {
    let is_control = |letter: char| {
        letter.is_control() && letter != '\t' || matches!(letter, '\u{2028}' | '\u{2029}')
    };
    if !text.contains(is_control) {
        return text.into();
    }
    let escaped = |letter: char| {
        if is_control(letter) { letter.escape_default().to_string() } else { letter.into() }
    };
    text.chars().map(escaped).collect::<String>().into()
}
