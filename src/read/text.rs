//! The text trace: tracesift's own format, one event a line.

use std::io::{self, BufWriter, Write};

use super::error::quoted;
use super::job::{CUT_LINE, Job};
use super::stream::Stream;
use super::{Error, labels, lines, printable};
use crate::trace::{Event, Label, Run, Trace};

// To any other reader of the format these are comments.
const SEQUENCE: &str = "tracesift sequence";
const CUT_ENDS: &str = "tracesift cut-ends";
const BASELINE: &str = "tracesift baseline";
const LINE_END: &str = "end-of-line";

/// Splits a line into its one-character mark and the rest.
fn split(line: &[u8]) -> Option<(u8, &[u8])> {
    match line {
        [mark @ b'#', rest @ ..] | [mark, b' ' | b'\t', rest @ ..] => {
            Some((*mark, rest.trim_ascii_start()))
        }
        _ => None,
    }
}

/// What follows `word` in a `#` line that begins with it.
fn argument<'a>(comment: &'a [u8], word: &str) -> Option<&'a [u8]> {
    let (start, rest) = comment.split_at_checked(word.len())?;
    let whole_word = rest.first().is_none_or(u8::is_ascii_whitespace);
    (whole_word && start == word.as_bytes()).then(|| rest.trim_ascii_start())
}

pub fn recognises(head: &[u8]) -> bool {
    let lines = lines::of_head(head).map(split);
    let is_run = |line| matches!(line, Some((b'#', rest)) if argument(rest, "run").is_some());
    let is_event = |line| matches!(line, Some((b'>' | b'<' | b'.' | b'@' | b'!', _)));
    let mut others = lines.clone().filter(|line| !matches!(line, Some((b'#', _))));
    let has_runs = lines.clone().any(is_run);
    lines::mostly(others.clone(), is_event)
        || has_runs && (others.clone().next().is_none() || others.any(is_event))
}

pub fn read(stream: &mut Stream, job: &mut Job) -> Result<(), Error> {
    lines::for_each(stream, |line| {
        let text = line.text.trim_ascii();
        match read_line(text, line.number, job) {
            Err(_) if !line.ended && is_cut(text) => job.note(CUT_LINE, 1, Some(line.number)),
            other => other?,
        }
        Ok(())
    })
}

/// Whether a line is the start of a good one, as a killed program leaves it.
fn is_cut(line: &[u8]) -> bool {
    matches!(line, [b'>' | b'<' | b'.' | b'@'])
        || b"! reboot".starts_with(line)
        || b"! gap".starts_with(line)
}

fn read_line(line: &[u8], number: u64, job: &mut Job) -> Result<(), Error> {
    let event = match split(line) {
        Some((b'>', name)) => Event::Enter(job.name(name)?),
        Some((b'<', name)) => Event::Exit(job.name(name)?),
        Some((b'.', name)) => Event::Point(job.name(name)?),
        Some((b'!', word)) if word.eq_ignore_ascii_case(b"gap") => Event::Gap,
        Some((b'!', word)) if word.eq_ignore_ascii_case(b"reboot") => Event::Reboot,
        Some((b'@', time)) => {
            job.ensure_run();
            job.builder.at_time(microseconds(time)?);
            return Ok(());
        }
        Some((b'#', comment)) => match read_comment(comment, job)? {
            Some(event) => event,
            None => return Ok(()),
        },
        _ if line.is_empty() => return Ok(()),
        _ => {
            return Err(Error::new(format!(
                "{} is not a line of a text trace; write \"> function\", \"< function\", \
                 \". point\", \"@ time\", \"! gap\" or \"! reboot\", or put \"#\" before a comment",
                quoted(line)
            )));
        }
    };
    job.ensure_run();
    job.builder.at_line(number);
    match event {
        Event::Exit(function) => job.exit(function, Some(number)),
        _ => Ok(job.builder.push(event)?),
    }
}

fn microseconds(text: &[u8]) -> Result<i64, Error> {
    let number = str::from_utf8(text).unwrap_or_default();
    let rounded = || number.parse().ok().filter(|time: &f64| time.is_finite());
    number.parse().ok().or_else(|| rounded().map(|time| time as i64)).ok_or_else(|| {
        Error::new(format!("{} is not a time; write microseconds, as in \"@ 1250\"", quoted(text)))
    })
}

fn read_comment(comment: &[u8], job: &mut Job) -> Result<Option<Event>, Error> {
    if let Some(header) = argument(comment, "run") {
        let header = String::from_utf8_lossy(header);
        let (name, label) = name_and_label(&header);
        let name = if name.is_empty() { job.builder.source().name.clone() } else { name.into() };
        job.builder.begin_run(&name).label = label;
    } else if let Some(thread @ [_, ..]) = argument(comment, "thread") {
        return Ok(Some(Event::Thread(job.name(thread)?)));
    } else if comment == LINE_END.as_bytes() {
        return Ok(Some(Event::LineEnd));
    } else if comment == SEQUENCE.as_bytes() {
        job.ensure_run().sequence = true;
    } else if comment == CUT_ENDS.as_bytes() {
        job.ensure_run().cut_ends = true;
    } else if comment == BASELINE.as_bytes() {
        job.ensure_run().baseline = true;
    }
    Ok(None)
}

fn name_and_label(header: &str) -> (&str, Option<Label>) {
    let last_word = header.rsplit_once([' ', '\t']);
    let labelled = last_word.and_then(|(name, word)| Some((name.trim_end(), labels::parse(word)?)));
    labelled.map_or((header, None), |(name, label)| (name, Some(label)))
}

/// Writes a trace in the text format. Control characters in names are written as escapes, so that
/// no name can forge a line.
pub fn write_text(trace: &Trace, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let names: Vec<_> = trace.names.iter().map(|(_, name)| written(name) + "\n").collect();
    for run in &trace.runs {
        write_header(run, &mut out)?;
        let mut time = None;
        for placed in trace.placed(run) {
            if placed.time != time {
                time = placed.time;
                writeln!(out, "@ {}", time.unwrap_or_default())?;
            }
            let (mark, rest) = match placed.event {
                Event::Enter(name) => ("> ", &*names[name.index()]),
                Event::Exit(name) => ("< ", &*names[name.index()]),
                Event::Point(name) => (". ", &*names[name.index()]),
                Event::Thread(name) => ("# thread ", &*names[name.index()]),
                Event::Gap => ("! gap", "\n"),
                Event::Reboot => ("! reboot", "\n"),
                Event::LineEnd => {
                    writeln!(out, "# {LINE_END}")?;
                    continue;
                }
            };
            out.write_all(mark.as_bytes())?;
            out.write_all(rest.as_bytes())?;
        }
    }
    out.flush()
}

fn written(name: &str) -> String {
    let name = printable(name.trim_ascii());
    if name.is_empty() { "(unnamed)".into() } else { name.into_owned() }
}

fn write_header(run: &Run, out: &mut impl Write) -> io::Result<()> {
    let name = written(&run.name);
    match (run.label, name_and_label(&name)) {
        (Some(Label::Pass), _) => writeln!(out, "# run {name} pass")?,
        (Some(Label::Fail), _) => writeln!(out, "# run {name} fail")?,
        // The name's last word would be read back as a label.
        (None, (_, Some(_))) => writeln!(out, "# run \"{name}\"")?,
        (None, _) => writeln!(out, "# run {name}")?,
    }
    let flags = [(run.sequence, SEQUENCE), (run.cut_ends, CUT_ENDS), (run.baseline, BASELINE)];
    flags.iter().filter(|(set, _)| *set).try_for_each(|(_, flag)| writeln!(out, "# {flag}"))
}
