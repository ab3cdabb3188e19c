//! What devices print: sequences of trace points.

use super::job::Job;
use super::stream::Stream;
use super::{Error, lines};
use crate::trace::Event;

pub fn read(stream: &mut Stream, job: &mut Job) -> Result<(), Error> {
    job.ensure_run().sequence = true;
    lines::for_each(stream, |line| {
        job.builder.source().raw.push(line.text.trim_ascii_end());
        job.builder.at_line(line.number);
        let words = line.text.split(|&byte| byte.is_ascii_whitespace() || byte == b',');
        let mut words = words.filter(|word| !word.is_empty()).peekable();
        if words.peek().is_some() {
            for word in words {
                let point = job.name(word)?;
                job.builder.point(point)?;
            }
            job.builder.push(Event::LineEnd)?;
        }
        Ok(())
    })
}
