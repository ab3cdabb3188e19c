//! Makes the events of logs from their tables, with the templates that all of them share.

use std::sync::Arc;

use super::builder::Builder;
use super::limits::PastLimit;
use super::{Event, Name, Run, Source, Trace};
use crate::log::time::Form;
use crate::log::{Cause, Look, Outline, Table, Views};

/// The event that stands for a wake from deep sleep, which begins a round and is no reboot.
const WAKE: &str = "(wakes from deep sleep)";

/// One of a trace's logs, with its views.
#[derive(Clone, Copy)]
pub struct Log<'a> {
    /// Its place among the logs, by which the templates know it.
    pub index: usize,
    /// Its place among the runs.
    pub run_index: usize,
    pub run: &'a Run,
    pub source: &'a Source,
    pub table: &'a Table,
    pub outline: &'a Outline,
}

impl Trace {
    /// The runs that have a table of lines.
    pub fn logs(&self) -> impl Iterator<Item = Log<'_>> {
        let tabled = self.tabled().zip(&self.views.outlines).enumerate();
        tabled.map(|(index, ((run_index, table), outline))| {
            let run = &self.runs[run_index];
            Log { index, run_index, run, source: &self.sources[run.source], table, outline }
        })
    }

    fn tabled(&self) -> impl Iterator<Item = (usize, &Table)> {
        let runs = self.runs.iter().enumerate();
        runs.filter_map(|(at, run)| Some((at, self.sources[run.source].log.as_deref()?)))
    }

    /// Makes the views of the logs anew, and their events from those. Whoever adds a table to a
    /// trace, or joins traces, calls this last.
    pub fn with_views(mut self) -> Result<Self, PastLimit> {
        let tables: Vec<_> = self.tabled().map(|(_, table)| table).collect();
        self.views =
            Arc::new(if tables.is_empty() { Views::default() } else { Views::new(&tables) });
        let has_messages = |log: Log| {
            let is_message = |shape: crate::log::Shape| is_text_event(shape.manner.look);
            !log.source.keeps_events
                && (!log.run.sequence || log.table.shapes.iter().any(is_message))
        };
        if !self.logs().any(has_messages) {
            return Ok(self);
        }
        let Self { names, bodies, runs, .. } = self.rebuilt(true)?;
        Ok(Self { names, bodies, runs, ..self })
    }

    /// The names, bodies and runs alone, with the events of logs or without them.
    pub(crate) fn rebuilt(&self, with_messages: bool) -> Result<Self, PastLimit> {
        let mut maker = Maker {
            old: self,
            builder: Builder::default(),
            names: vec![None; self.names.len()],
            templates: vec![None; self.views.templates.count()],
        };
        maker.builder.begin_source("", "");
        let mut logs = self.logs().filter(|log| !log.source.keeps_events).peekable();
        let mut first_runs = vec![None; self.bodies.len()];
        for (at, run) in self.runs.iter().enumerate() {
            *maker.builder.begin_run("") = run.clone();
            match logs.next_if(|log| log.run_index == at) {
                Some(log) if !run.sequence => maker.add_log(log, with_messages)?,
                Some(log) => maker.copy(run, Some(log))?,
                None => match *first_runs[run.body].get_or_insert(at) {
                    first if first < at => maker.builder.end_run_like(first)?,
                    _ => maker.copy(run, None)?,
                },
            }
        }
        Ok(maker.builder.finish())
    }
}

/// Whether a row of this look among trace points is an event.
fn is_text_event(look: Look) -> bool {
    matches!(look, Look::Message | Look::Data | Look::Frame)
}

struct Maker<'a> {
    old: &'a Trace,
    builder: Builder,
    /// The new name of each old one, and of each template.
    names: Vec<Option<Name>>,
    templates: Vec<Option<Name>>,
}

impl Maker<'_> {
    #[inline]
    fn template(&mut self, log: Log, row: usize) -> Result<Name, PastLimit> {
        let template = self.old.views.templates.of_row(log.index, row);
        match &mut self.templates[template as usize] {
            Some(name) => Ok(*name),
            slot => Ok(*slot.insert(self.builder.name(self.old.views.templates.text(template))?)),
        }
    }

    /// Copies a run's events. Those that are lines of text in `log` get their templates' names.
    fn copy(&mut self, run: &Run, log: Option<Log>) -> Result<(), PastLimit> {
        let texts = log.into_iter().flat_map(|log| {
            (0..log.table.len())
                .filter(move |&row| is_text_event(log.table.look(row)))
                .map(move |row| (log, row))
        });
        let mut texts = texts.peekable();
        for placed in self.old.placed(run) {
            let is_here =
                |(log, row): &(Log, usize)| placed.line == Some(log.table.line(*row).into());
            let name = match placed.event {
                Event::Point(_) if let Some((log, row)) = texts.next_if(is_here) => {
                    Some(self.template(log, row)?)
                }
                event => event.name().map(|old| self.name(old)).transpose()?,
            };
            self.builder.push(name.map_or(placed.event, |name| placed.event.renamed(|_| name)))?;
        }
        Ok(())
    }

    #[inline]
    fn name(&mut self, old: Name) -> Result<Name, PastLimit> {
        match &mut self.names[old.index()] {
            Some(name) => Ok(*name),
            slot => Ok(*slot.insert(self.builder.name(&self.old.names[old])?)),
        }
    }

    fn add_log(&mut self, log: Log, with_messages: bool) -> Result<(), PastLimit> {
        let Log { table, outline, .. } = log;
        let run = self.builder.run().expect("the run was just begun");
        (run.times, run.lines) = Default::default();
        let has_times = table.dial(table.len()).is_some_and(|dial| dial.form != Form::Ticks);
        let (mut boots, mut threads) =
            (outline.boots.iter().peekable(), vec![None; table.node_count()]);
        for (row, is_folded) in outline.folded(if with_messages { table.len() } else { 0 }) {
            let boot = match boots.next_if(|boot| boot.row == row) {
                Some(boot) if boot.cause == Cause::Wake => {
                    Some(Event::Point(self.builder.name(WAKE)?))
                }
                boot => boot.filter(|boot| boot.is_restart).map(|_| Event::Reboot),
            };
            let own = match table.look(row) {
                Look::Loss => Some(Event::Gap),
                Look::Message | Look::Frame if !is_folded => {
                    Some(Event::Point(self.template(log, row)?))
                }
                _ => None,
            };
            for event in boot.into_iter().chain(own) {
                table.time(row).filter(|_| has_times).inspect(|&time| self.builder.at_time(time));
                self.builder.at_line(table.line(row).into());
                let node = table.node(row);
                if let Some(name) = table.node_name(node) {
                    let thread = match &mut threads[node as usize] {
                        Some(thread) => *thread,
                        slot => *slot.insert(self.builder.name(name)?),
                    };
                    self.builder.thread(thread)?;
                }
                self.builder.push(event)?;
            }
        }
        Ok(())
    }
}
