//! What devices print: sequences of trace points, and logs.
//!
//! Files and live captures take one path. A [`port`] turns bytes into lines, undoing any
//! [`tinyos`] framing. The [`console`] strips each line of [`terminal`] codes and [`prefixes`], and
//! follows each node's time and boots. What is left is trace points, or a message for
//! [`templates`].

mod console;
mod node;
mod notation;
mod pattern;
mod port;
mod prefixes;
mod sequence;
pub mod templates;
mod terminal;
mod time;
pub mod tinyos;
mod words;

use std::collections::BTreeMap;
use std::io::Read;

pub use pattern::Pattern;
pub use port::Framing;
pub use terminal::is_text;

use self::console::{Console, Tally};
use self::port::Port;
use super::capture::{self, Content, Record};
use super::input::Choices;
use super::job::Job;
use super::stream::Stream;
use super::{Error, lines};

/// What a device's lines hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Trace points, many to a line.
    Sequence,
    /// Free text, one event a line.
    Log,
}

/// Reads a device's output. The framing and the kind come from the content unless they are given.
pub fn read(
    stream: &mut Stream,
    job: &mut Job,
    framing: Option<Framing>,
    kind: Option<Kind>,
) -> Result<(), Error> {
    let head = stream.head().to_vec();
    let named_points = kind == Some(Kind::Sequence) && job.choices.format.is_some();
    let is_plain_log = kind == Some(Kind::Log);
    let kind = kind.unwrap_or_else(|| kind_of(&head, framing, job.choices));
    let mut console = Console::new(job, kind, named_points);
    console.awaits_prefix = is_plain_log && lines::mostly(lines::of_head(&head), has_prefix);
    let tally = read_into(console, &head, stream, framing)?;
    if kind == Kind::Log
        && job.choices.pattern.is_none()
        && lines::mostly(lines::of_head(&head), is_row)
    {
        job.warn(
            "Its lines look like the rows of a table, but not one with a known time and node, so each \
             whole row is an event. If a spreadsheet saved it, give the original; otherwise a pattern \
             can pick out the time, node and event.",
        );
    }
    job.has_drafts = kind == Kind::Log || tally.texts > 0;
    job.is_any_text = is_plain_log && tally.prefixed * 2 <= tally.numbers + tally.texts;
    if tally.unmatched > 0 && tally.matched == 0 && !capture::recognises(&head) {
        return Err(Error::new("no line matches the pattern; correct it, or leave it out"));
    }
    Ok(())
}

fn has_prefix(line: &[u8]) -> bool {
    prefixes::Prefixed::bare(line).strip().known
}

/// Whether what follows a line's known prefixes is still cells, and no message.
fn is_row(line: &[u8]) -> bool {
    let fields = prefixes::Prefixed::bare(line).strip();
    let cells = |separator| memchr::memchr_iter(separator, fields.text).count() + 1;
    let begins_with_value = matches!(fields.text, [b'0'..=b'9' | b'"', ..]);
    fields.stamp.is_none()
        && (cells(b'\t') > 2 || begins_with_value && cells(b',').max(cells(b';')) > 2)
}

/// Text whose lines, once their prefixes are gone, are mostly integers alone is a sequence.
pub fn kind_of(head: &[u8], framing: Option<Framing>, choices: &Choices) -> Kind {
    let mut trial = Job::new("", "", choices);
    match read_into(Console::new(&mut trial, Kind::Sequence, false), head, &mut { head }, framing) {
        Ok(tally) if tally.numbers > 0 && tally.numbers >= tally.texts => Kind::Sequence,
        _ => Kind::Log,
    }
}

fn read_into(
    mut console: Console,
    head: &[u8],
    bytes: &mut dyn Read,
    framing: Option<Framing>,
) -> Result<Tally, Error> {
    if capture::recognises(head) {
        read_capture(bytes, framing, &mut console)?;
    } else {
        let mut port = Port::new(None, head, framing);
        let mut chunk = Vec::new();
        while bytes.take(64 << 10).read_to_end(&mut chunk)? > 0 {
            port.feed(&chunk, &mut console)?;
            chunk.clear();
        }
        port.finish(&mut console)?;
    }
    Ok(console.finish())
}

fn read_capture(
    file: &mut dyn Read,
    framing: Option<Framing>,
    console: &mut Console,
) -> Result<(), Error> {
    /// Enough of a port's first bytes to hold several frames or lines.
    const PORT_HEAD_BYTES: usize = 4 << 10;
    console.job.ensure_run().cut_ends = true;
    let mut names = BTreeMap::<u8, String>::new();
    let mut ports = BTreeMap::<u8, Port>::new();
    let whole = capture::for_each(file, |record, ahead| {
        let Record { port: number, time, content } = record;
        if let Content::Port(name) = content {
            let taken = names.iter().any(|(&other, known)| other != number && known == name);
            let name = if taken { format!("{name} ({number})") } else { name.into() };
            names.entry(number).or_insert(name);
        }
        if matches!(content, Content::Bytes(_)) && !ports.contains_key(&number) {
            let own = [record].into_iter().chain(ahead.flatten()).filter(|it| it.port == number);
            let bytes =
                own.flat_map(|it| if let Content::Bytes(it) = it.content { it } else { &[] });
            let head: Vec<u8> = bytes.take(PORT_HEAD_BYTES).copied().collect();
            let name = names.entry(number).or_insert_with(|| format!("port {number}"));
            let name = console.job.name(name.as_bytes())?;
            ports.insert(number, Port::new(Some(name), &head, framing));
        }
        let Some(port) = ports.get_mut(&number) else { return Ok(()) };
        port.set_time(time);
        match content {
            Content::Bytes(bytes) => port.feed(bytes, console),
            Content::Port(_) | Content::Loss | Content::Reconnect => port.lose(console),
        }
    })?;
    ports.into_values().try_for_each(|port| port.finish(console))?;
    if !whole {
        console.job.warn("The capture is damaged. It was read up to the damage.");
    }
    Ok(())
}
