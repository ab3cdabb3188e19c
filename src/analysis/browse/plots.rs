//! A field's values along the log, or the delays between two messages.

use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Browser;
use crate::log::time::{Form, MILLISECOND};
use crate::log::{FIELD, MASK, field_name};
use crate::trace::Log;
use crate::verdicts::Spot;
use crate::words::quoted;

/// More lines than these cannot be told apart by their colours.
const MOST_SERIES: usize = 8;

/// What to plot. A line stands for its template.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "of", rename_all = "lowercase")]
#[ts(export)]
pub enum Plotted {
    Value {
        at: Spot,
        field: usize,
    },
    /// From a node's latest message of one template to its next of the other, or of the same.
    Delay {
        from: Spot,
        to: Spot,
    },
}

impl Plotted {
    pub fn spots_mut(&mut self) -> Vec<&mut Spot> {
        match self {
            Self::Value { at, .. } => vec![at],
            Self::Delay { from, to } => vec![from, to],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct LogPlot {
    pub title: String,
    pub series: Vec<Series>,
    /// How many series there was no room for.
    pub omitted: usize,
    /// How many readings the series have, of which only each stretch's extremes are given.
    pub readings: usize,
    /// The times of its two ends.
    pub ends: [String; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export, rename = "PlotSeries")]
pub struct Series {
    pub name: String,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[ts(export, rename = "PlotPoint")]
pub struct Point {
    /// How far along the chosen range, or the whole log, it is.
    pub share: f64,
    pub value: f64,
    pub at: Spot,
}

/// A log, a node of it and one of its shapes, or none.
type Speaker = (u16, u32, Option<u32>);
/// Each with its position.
type Readings = IndexMap<Speaker, Vec<(u32, f64)>, RandomState>;

impl Browser<'_> {
    /// The plot over the chosen range, thinned to so many stretches.
    pub fn plot(&self, plotted: Plotted, stretches: usize) -> Option<LogPlot> {
        let range = Some(self.range()).filter(|range| !range.is_empty())?;
        let (title, readings, own) = match plotted {
            Plotted::Value { at, field } => {
                let (log, row) = self.row(at)?;
                let name = field_name(log.table.shape(row).text, field);
                let title = format!("{name}, in {}", quoted(&self.template_text(at)));
                (title, self.values(log, row, field, range.clone()), at)
            }
            Plotted::Delay { from, to } => {
                let (log, row) = self.row(to)?;
                let is_ticks = log.table.dial(row).is_some_and(|it| it.form == Form::Ticks);
                let unit = if is_ticks { "Ticks" } else { "Milliseconds" };
                let [start, end] = [from, to].map(|it| quoted(&self.template_text(it)));
                let title = match start == end {
                    true => format!("{unit} between one {start} and the next"),
                    false => format!("{unit} from {start} to {end}"),
                };
                let templates = (self.template_at(from)?, self.template_at(to)?);
                (title, self.delays(templates, range.clone()), to)
            }
        };
        let (mut named, own) = (self.named(readings), self.position(own));
        // The series that was clicked is never the one left out.
        let has_own = |all: &Vec<(u32, f64)>| all.iter().any(|it| Some(it.0 as usize) == own);
        if let Some(at) = named.values().position(has_own).filter(|&at| at >= MOST_SERIES) {
            named.move_index(at, 0);
        }
        let omitted = named.len().saturating_sub(MOST_SERIES);
        named.truncate(MOST_SERIES);
        Some(LogPlot {
            title,
            omitted,
            readings: named.values().map(Vec::len).sum(),
            ends: [self.when(range.start), self.when(range.end - 1)],
            series: (named.into_iter())
                .map(|(name, all)| Series { name, points: self.thinned(&all, &range, stretches) })
                .collect(),
        })
    }

    fn values(&self, own: Log, row: usize, field: usize, range: Range<usize>) -> Readings {
        let (template, shape) = (self.template(own, row), own.table.shape(row));
        let name = field_name(shape.text, field);
        // Where names in a template hold digits, its shapes differ in their number of fields.
        let fields_of = |log: &Log| {
            let field_in = |(id, other): (u32, crate::log::Shape)| {
                (self.trace.views.templates.family(log.index, id) == template).then_some(())?;
                match other.fields() == shape.fields() {
                    true => Some(field),
                    false => (0..other.fields()).find(|&it| field_name(other.text, it) == name),
                }
            };
            (0..).zip(log.table.shapes.iter()).map(field_in).collect_vec()
        };
        let (fields, mut readings) =
            (self.logs.iter().map(fields_of).collect_vec(), Readings::default());
        for position in range {
            let (Log { table, .. }, entry) = self.at(position);
            for row in entry.rows() {
                let field = fields[entry.log as usize][table.shape_id(row) as usize];
                if let Some(value) = field.and_then(|it| table.values(row).get(it)?.number()) {
                    let speaker = (entry.log, table.node(row), Some(table.shape_id(row)));
                    readings.entry(speaker).or_default().push((position as u32, value));
                }
            }
        }
        readings
    }

    fn delays(&self, (from, to): (u32, u32), range: Range<usize>) -> Readings {
        let (mut began, mut readings) = (HashMap::default(), Readings::default());
        for position in range {
            let (log, entry) = self.at(position);
            for row in entry.rows() {
                let (template, speaker) =
                    (self.template(log, row), (entry.log, log.table.node(row), None));
                if log.table.restarts(row) {
                    began.remove(&speaker);
                }
                let Some(time) = log.table.stamp(row) else { continue };
                if template == to
                    && let Some(start) = began.remove(&speaker)
                {
                    let delay = time.saturating_sub(start) as f64 / MILLISECOND as f64;
                    readings.entry(speaker).or_default().push((position as u32, delay));
                }
                if template == from {
                    began.insert(speaker, time);
                }
            }
        }
        readings
    }

    /// One series for each node and, where they are few, for each name in the template.
    fn named(&self, readings: Readings) -> IndexMap<String, Vec<(u32, f64)>, RandomState> {
        let words = |&(log, _, shape): &Speaker| {
            let (log, shape) = (self.logs[log as usize], shape?);
            let templates = &self.trace.views.templates;
            let common = templates.family_text(templates.family(log.index, shape));
            let own = log.table.shapes.get(shape).text.replace(FIELD, MASK);
            Some(own.split(' ').filter(|word| !common.split(' ').contains(word)).join(" "))
        };
        let kinds = readings.keys().map(words).unique().take(MOST_SERIES + 1).count();
        let mut named = IndexMap::<_, Vec<_>, _>::default();
        for (speaker, all) in readings {
            let origin = self.origin(self.logs[speaker.0 as usize], speaker.1);
            let words = words(&speaker).filter(|_| (2..=MOST_SERIES).contains(&kinds));
            named.entry(origin.into_iter().chain(words).join(" ")).or_default().extend(all);
        }
        named.values_mut().for_each(|all| all.sort_by_key(|&(position, _)| position));
        named
    }

    /// The lowest and highest reading of each stretch, so that no spike is lost.
    fn thinned(&self, all: &[(u32, f64)], range: &Range<usize>, stretches: usize) -> Vec<Point> {
        let (start, end) = (self.index.share(range.start), self.index.share(range.end - 1));
        let share = |at: u32| {
            (self.index.share(at as usize) - start) / (end - start).max(f64::MIN_POSITIVE)
        };
        let stretch = |at| (share(at) * stretches as f64) as usize;
        let extremes =
            all.chunk_by(|one, next| stretch(one.0) == stretch(next.0)).flat_map(|all| {
                let both = all.iter().minmax_by(|a, b| a.1.total_cmp(&b.1)).into_option();
                both.into_iter().flat_map(|(a, b)| if a.0 <= b.0 { [a, b] } else { [b, a] }).dedup()
            });
        let point = |&(at, value): &(u32, f64)| Point {
            share: share(at),
            value,
            at: self.spot(at as usize),
        };
        extremes.map(point).collect()
    }
}
