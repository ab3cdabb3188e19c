//! Turns a device's lines into events.

use std::mem::take;

use foldhash::HashMap;

use super::node::{Clock, Node};
use super::prefixes::{Prefixed, Role};
use super::templates::Messages;
use super::{Kind, sequence, terminal, words};
use crate::read::Error;
use crate::read::job::{Flaw, Job};
use crate::trace::{Event, Name};

const NOISE: Flaw = Flaw { verb: "Skipped", noun: "line", detail: "of boot or terminal noise" };
const GARBAGE: Flaw = Flaw { verb: "Skipped", noun: "line", detail: "of unreadable bytes" };
const TITLE: Flaw =
    Flaw { verb: "Skipped", noun: "line", detail: "of text before the first trace point" };
const PREAMBLE: Flaw = Flaw { verb: "Skipped", noun: "line", detail: "of text before the log" };
const UNMATCHED: Flaw = Flaw { verb: "Skipped", noun: "line", detail: "not matching the pattern" };
const BAD_TIME: Flaw = Flaw {
    verb: "Found",
    noun: "line",
    detail: "whose time is not like 2025-03-01 10:00:00.120, 10:00:00.120, 1.25 (s) or 1250 (ms)",
};

/// A line as it came from a port.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a [u8],
    pub port: Option<Name>,
    pub host_time: Option<i64>,
    /// Bytes were lost just before it.
    pub cut_start: bool,
    /// Its end was lost, or has yet to arrive.
    pub cut_end: bool,
}

/// How many lines of each sort there were.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub numbers: u64,
    pub texts: u64,
    pub prefixed: u64,
    pub matched: u64,
    pub unmatched: u64,
}

pub struct Console<'a, 'p> {
    pub job: &'a mut Job<'p>,
    kind: Kind,
    /// The lines are named trace points, not numbers among which text is a message.
    named_points: bool,
    /// Most lines have a prefix, and none has come yet, so any other line is a title.
    pub awaits_prefix: bool,
    tally: Tally,
    number: u64,
    clock: Clock,
    messages: Messages,
    points: sequence::Points,
    /// The node that the line in hand belongs to, and its state.
    name: Option<Name>,
    node: Node,
    other_nodes: HashMap<Option<Name>, Node>,
    shown: Vec<u8>,
}

impl<'a, 'p> Console<'a, 'p> {
    pub fn new(job: &'a mut Job<'p>, kind: Kind, named_points: bool) -> Self {
        let run = job.ensure_run();
        (run.sequence, run.cut_ends) = (kind == Kind::Sequence, kind == Kind::Log);
        let (tally, number, clock, messages, points, name, node, other_nodes, shown) =
            Default::default();
        Self {
            job,
            kind,
            named_points,
            awaits_prefix: false,
            tally,
            number,
            clock,
            messages,
            points,
            name,
            node,
            other_nodes,
            shown,
        }
    }

    pub fn line_number(&self) -> u64 {
        self.number
    }

    pub fn finish(self) -> Tally {
        self.tally
    }

    /// Bytes of this port were lost.
    pub fn gap(&mut self, port: Option<Name>, host_time: Option<i64>) -> Result<(), Error> {
        if port.is_some() {
            self.switch_to(port);
        }
        host_time.inspect(|&time| self.job.builder.at_time(time));
        self.push(Event::Gap)
    }

    pub fn line(&mut self, line: Line) -> Result<(), Error> {
        self.number += 1;
        let text = line.text.strip_suffix(b"\r").unwrap_or(line.text);
        if self.kind == Kind::Sequence
            && self.job.choices.pattern.is_none()
            && sequence::is_bare(text)
        {
            self.job.builder.source().raw.push(text);
            self.place(line, &Prefixed::default())?;
            self.tally.numbers += u64::from(sequence::points(text).next().is_some());
            return self.points(text, line);
        }
        if terminal::is_plain(text) {
            self.job.builder.source().raw.push(text);
            return if text.is_empty() { Ok(()) } else { self.shown_line(Line { text, ..line }) };
        }
        let mut shown = take(&mut self.shown);
        terminal::show(text, &mut shown);
        self.job.builder.source().raw.push(&shown);
        let mut pieces = shown.split(|&byte| byte == b'\r').filter(|it| !it.is_empty()).peekable();
        let mut cut_start = line.cut_start;
        while let Some(text) = pieces.next() {
            let cut_end = line.cut_end && pieces.peek().is_none();
            self.shown_line(Line { text, cut_start: take(&mut cut_start), cut_end, ..line })?;
        }
        self.shown = shown;
        Ok(())
    }

    fn shown_line(&mut self, line: Line) -> Result<(), Error> {
        let mut fields = Prefixed::bare(line.text.trim_ascii_start());
        if let Some(pattern) = &self.job.choices.pattern {
            let Some(found) = pattern.fit(line.text) else {
                self.tally.unmatched += 1;
                return self.skip(UNMATCHED);
            };
            self.tally.matched += 1;
            if pattern.has_time() && found.stamp.is_none() {
                self.job.note(BAD_TIME, 1, Some(self.number));
            }
            fields = found;
        }
        let mut fields = fields.strip();
        if self.awaits_prefix && !fields.known {
            return self.skip(PREAMBLE);
        }
        self.awaits_prefix &= fields.role == Role::Host;
        self.tally.prefixed += u64::from(fields.known);
        self.place(line, &fields)?;
        let mended;
        if self.node.debris.is_in(fields.text) {
            mended = self.node.debris.mend(fields.text);
            fields = Prefixed::bare(&mended).strip();
        }
        let mut line = Line { cut_start: line.cut_start && !fields.known, ..line };
        while let Some(second) = fields.split_glued() {
            self.message(&fields, Line { cut_end: false, ..line })?;
            (fields, line.cut_start) = (Prefixed::bare(second).strip(), false);
        }
        self.message(&fields, line)
    }

    /// Moves to the line's node and time.
    fn place(&mut self, line: Line, fields: &Prefixed) -> Result<(), Error> {
        let name = match (line.port, fields.node) {
            (Some(port), Some(node)) => {
                let name = [self.job.builder.names()[port].as_bytes(), node].join(&b'/');
                Some(self.job.name(&name)?)
            }
            (None, Some(node)) => Some(self.job.name(node)?),
            (port, None) => port.or(self.name),
        };
        self.switch_to(name);
        if fields.role == Role::Boot {
            self.reboot()?;
            self.node.boot();
        }
        if self.node.uptime_fell(fields.uptime) {
            self.reboot()?;
        }
        let time = self.clock.time(&mut self.node, fields.stamp, fields.uptime, line.host_time);
        time.inspect(|&time| self.job.builder.at_time(time));
        Ok(())
    }

    fn switch_to(&mut self, name: Option<Name>) {
        if name != self.name {
            let node = self.other_nodes.remove(&name).unwrap_or_default();
            self.other_nodes.insert(self.name, std::mem::replace(&mut self.node, node));
            self.name = name;
        }
    }

    /// A node's first boot is not a reboot, and one boot's many signs are marked once.
    fn reboot(&mut self) -> Result<(), Error> {
        if self.node.running {
            self.push(Event::Reboot)?;
        }
        self.node.running = false;
        Ok(())
    }

    fn message(&mut self, fields: &Prefixed, mut line: Line) -> Result<(), Error> {
        match fields.role {
            Role::Start if self.node.running => return self.push(Event::Gap),
            Role::Start => self.job.ensure_run().cut_ends = true,
            // The simulator's script wrote it, not a device that tests itself.
            Role::Verdict(label) if self.name != line.port && fields.node.is_none() => {
                self.job.ensure_run().label = Some(label)
            }
            Role::Boot | Role::Host => return self.skip(NOISE),
            Role::Booting if !self.node.running => return self.skip(NOISE),
            _ => {
                let mut text = fields.text;
                while let Some((before, after)) = sequence::split_at_loss(text) {
                    self.content(
                        fields.module,
                        &[before, b" "].concat(),
                        Line { cut_end: true, ..line },
                    )?;
                    self.push(Event::Gap)?;
                    (text, line.cut_start) = (after, false);
                }
                return self.content(fields.module, text, line);
            }
        }
        Ok(())
    }

    fn content(&mut self, module: &[u8], text: &[u8], line: Line) -> Result<(), Error> {
        if self.kind == Kind::Log {
            let is_whole = !line.cut_start && !line.cut_end;
            return if is_whole { self.log_message(module, text) } else { Ok(()) };
        }
        let whole = sequence::whole_points(text, line.cut_start, line.cut_end);
        let (numbers, others) = sequence::points(whole).fold((0, 0), |(numbers, others), point| {
            if sequence::is_integer(point) { (numbers + 1, others) } else { (numbers, others + 1) }
        });
        if whole.starts_with(b"#") || whole.starts_with(b"//") {
            return Ok(());
        }
        self.tally.numbers += u64::from(numbers > 0 && others == 0);
        self.tally.texts += u64::from(others > 0);
        if !terminal::is_plain(whole) && terminal::garbage(whole).next().is_some() {
            if self.node.running {
                self.push(Event::Gap)?;
                self.push(Event::LineEnd)?;
            }
            return self.skip(GARBAGE);
        }
        if self.named_points || others == 0 || numbers > others && self.tally.numbers > 0 {
            self.points(text, line)
        } else if self.tally.numbers == 0 {
            self.skip(TITLE)
        } else if line.cut_start || line.cut_end {
            Ok(())
        } else {
            self.log_message(module, text)?;
            self.push(Event::LineEnd)
        }
    }

    fn points(&mut self, text: &[u8], line: Line) -> Result<(), Error> {
        let whole = sequence::whole_points(text, line.cut_start, line.cut_end);
        if let [first, rest @ ..] = self.points.of_line(whole, self.job)? {
            self.node.push(Event::Point(*first), self.name, self.number, &mut self.job.builder)?;
            rest.iter().try_for_each(|&point| self.job.builder.point(point))?;
        }
        let any = line.cut_start || self.node.in_line;
        if any && !line.cut_end { self.push(Event::LineEnd) } else { Ok(()) }
    }

    fn log_message(&mut self, module: &[u8], text: &[u8]) -> Result<(), Error> {
        let text = text.trim_ascii();
        // A spreadsheet saves an empty row as its separators.
        if text.iter().all(|&byte| sequence::is_separator(byte)) {
            return Ok(());
        }
        self.tally.texts += u64::from(self.kind == Kind::Log);
        if words::is_hex_dump(text) {
            return Ok(());
        }
        match words::readable(text) {
            Some(text) => {
                let name = self.messages.name(module, &text, self.job)?;
                self.push(Event::Point(name))
            }
            None => self.skip(GARBAGE),
        }
    }

    fn skip(&mut self, why: Flaw) -> Result<(), Error> {
        self.job.note(why, 1, Some(self.number));
        Ok(())
    }

    #[inline]
    fn push(&mut self, event: Event) -> Result<(), Error> {
        Ok(self.node.push(event, self.name, self.number, &mut self.job.builder)?)
    }
}
