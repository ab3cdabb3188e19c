//! Which lines are shown.

use std::rc::Rc;

use foldhash::HashSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Browser;
use super::index::Entry;
use super::search::Search;
use crate::log::{Dump, Level};
use crate::trace::Log;
use crate::verdicts::Spot;

/// What the user has chosen to see of a log. A line stands for its template, node, tag or dump.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(export)]
pub struct LogFilter {
    pub search: String,
    /// The search is a regular expression.
    pub regex: bool,
    /// The search marks its lines, and hides no others.
    pub context: bool,
    /// The lowest that is shown. A line with none counts as information.
    pub level: Option<Level>,
    pub node: Option<Spot>,
    pub tag: Option<Spot>,
    /// If there are any, only these templates are shown.
    pub only: Vec<Spot>,
    pub hidden: Vec<Spot>,
    /// The first and the last line.
    pub range: Option<[Spot; 2]>,
    /// Dumps are open, but for those in `toggled`.
    pub unfold: bool,
    pub toggled: Vec<Spot>,
}

impl LogFilter {
    pub fn spots_mut(&mut self) -> impl Iterator<Item = &mut Spot> {
        let lists = [&mut self.only, &mut self.hidden, &mut self.toggled].into_iter().flatten();
        lists.chain(&mut self.node).chain(&mut self.tag).chain(self.range.iter_mut().flatten())
    }
}

/// The positions that pass all of a filter but its range.
#[derive(Default)]
pub struct Passing {
    pub shown: Vec<u32>,
    /// Those of them that the search finds.
    pub found: Vec<u32>,
    pub search: Option<Search>,
    /// Why the search was left out.
    pub problem: Option<String>,
}

/// A filter's answers for one log.
struct Sieve {
    /// Each is None where all pass.
    shapes: Option<Vec<bool>>,
    nodes: Option<Vec<bool>>,
    /// By raw line, from 0.
    found: Vec<bool>,
    /// The dumps that are folded and not yet passed, last first.
    folded: Vec<Dump>,
}

impl Browser<'_> {
    pub(super) fn passing(&self) -> Rc<Passing> {
        let key = LogFilter { range: None, ..self.filter.clone() };
        let mut kept = self.analysis.lines.passing.borrow_mut();
        kept.take_if(|(filter, _)| *filter != key);
        kept.get_or_insert_with(|| (key, self.sift().into())).1.clone()
    }

    /// Those of some ordered positions that are in the range.
    pub(super) fn in_range<'p>(&self, positions: &'p [u32]) -> &'p [u32] {
        let range = self.range();
        let at = |end| positions.partition_point(|&position| (position as usize) < end);
        &positions[at(range.start)..at(range.end)]
    }

    pub(super) fn is_folded(&self, log: Log, dump: &Dump) -> bool {
        let gist = Spot { run: log.run_index, line: log.table.line(dump.gist).into() };
        self.filter.unfold == self.filter.toggled.contains(&gist)
    }

    fn sift(&self) -> Passing {
        let LogFilter { search, regex, context, level, .. } = &self.filter;
        let mut passing = match Search::new(search, *regex) {
            Ok(search) => Passing { search, ..Passing::default() },
            Err(problem) => Passing { problem: Some(problem), ..Passing::default() },
        };
        let search = passing.search.as_ref();
        let mut sieves = self.logs.iter().map(|&log| self.sieve(log, search)).collect_vec();
        for (position, &entry) in (0..).zip(&self.index.entries) {
            let (log, sieve) = (&self.logs[entry.log as usize], &mut sieves[entry.log as usize]);
            if entry.level.or(Some(Level::Info)) < *level || !sieve.admits(log, entry) {
                continue;
            }
            let is_found = search.is_some_and(|search| {
                let of_raw = sieve.found.get((entry.line as usize).wrapping_sub(1)).copied();
                of_raw.unwrap_or_else(|| !search.places(&self.text(*log, entry)).is_empty())
            });
            if is_found {
                passing.found.push(position);
            }
            if is_found || (search.is_none() || *context) && !sieve.folds(entry) {
                passing.shown.push(position);
            }
        }
        passing
    }

    fn sieve(&self, log: Log, search: Option<&Search>) -> Sieve {
        let LogFilter { only, hidden, node, tag, level, .. } = &self.filter;
        let templates = |spots: &[Spot]| -> HashSet<_> {
            spots.iter().filter_map(|&spot| self.template_at(spot)).collect()
        };
        let (only, hidden) = (templates(only), templates(hidden));
        let tag = tag.and_then(|spot| self.tag_at(spot));
        let admits = |id| {
            let template = self.trace.views.templates.family(log.index, id);
            (only.is_empty() || only.contains(&template))
                && !hidden.contains(&template)
                && (tag.is_none() || self.tag_of(template) == tag)
        };
        let is_narrow = !only.is_empty() || tag.is_some();
        let node = node.and_then(|it| self.row(it));
        let nodes = node.map(|(log, row)| self.origin(log, log.table.node(row))).map(|name| {
            (0..log.table.node_count() as u32).map(|it| self.origin(log, it) == name).collect()
        });
        // What was asked for by name is not folded away beneath a line that was not.
        let folds = !is_narrow && *level <= Some(Level::Info);
        let dumps = log.outline.dumps.iter().rev();
        Sieve {
            shapes: (is_narrow || !hidden.is_empty())
                .then(|| (0..log.table.shapes.len() as u32).map(admits).collect()),
            nodes,
            found: search
                .map(|it| it.in_lines(&log.source.raw, self.analysis.progress))
                .unwrap_or_default(),
            folded: dumps.filter(|dump| folds && self.is_folded(log, dump)).cloned().collect(),
        }
    }
}

impl Sieve {
    #[inline]
    fn admits(&self, log: &Log, entry: Entry) -> bool {
        let passes = |by: &Option<Vec<bool>>, id: u32| by.as_ref().is_none_or(|by| by[id as usize]);
        self.shapes.is_none() && self.nodes.is_none()
            || entry.rows().any(|row| {
                passes(&self.shapes, log.table.shape_id(row))
                    && passes(&self.nodes, log.table.node(row))
            })
    }

    /// Lines must be given in order.
    #[inline]
    fn folds(&mut self, entry: Entry) -> bool {
        let rows = entry.rows();
        while self.folded.pop_if(|dump| dump.rows.end <= rows.start).is_some() {}
        self.folded.last().is_some_and(|it| it.rows.start < rows.end && !rows.contains(&it.gist))
    }
}
