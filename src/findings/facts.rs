//! What every detector wants to know of one log, worked out once.

use itertools::Itertools;

use super::finding::Kind;
use super::lead::Lead;
use crate::lists::Lists;
use crate::log::time::Form;
use crate::log::{DumpKind, FIELD, Level, Look, MASK, Sense, Table, Templates, Wording, own_rows};
use crate::trace::Log;
use crate::words::{quoted, shortened};

/// From this strength on, a line is an error and no mere warning.
pub const ERROR: f64 = 0.7;
/// A family with this many entries is part of the routine.
pub const COMMON: usize = 8;
const LONGEST_QUOTE: usize = 90;

/// An entry that tells of trouble.
#[derive(Clone, Copy, Debug)]
pub struct Alarm {
    pub row: usize,
    /// How many entries its node had printed before it.
    pub step: usize,
    /// 1 for a line whose level is error.
    pub strength: f64,
    pub is_crash: bool,
}

/// An entry is a message that no dump has folded away.
pub struct Facts<'a> {
    pub log: Log<'a>,
    pub table: &'a Table,
    pub templates: &'a Templates,
    is_entry: Vec<bool>,
    /// The rows of each family's entries, in order. Families are numbered within this log.
    pub families: Lists,
    local: Vec<u32>,
    pub alarms: Vec<Alarm>,
    pub entries: usize,
}

impl<'a> Facts<'a> {
    pub fn new(log: Log<'a>, templates: &'a Templates) -> Self {
        let (table, outline) = (log.table, log.outline);
        let mut numbers = foldhash::HashMap::default();
        let local = (0..table.shapes.len() as u32).map(|shape| {
            let next = numbers.len() as u32;
            *numbers.entry(templates.family(log.index, shape)).or_insert(next)
        });
        let local = local.collect_vec();
        let (mut is_entry, mut alarms) = (vec![false; table.len()], Vec::new());
        let mut steps = vec![0; table.node_count()];
        for (row, is_folded) in outline.folded(table.len()) {
            let shape = table.shape_id(row);
            let (manner, wording) = (table.shapes.manner(shape), outline.wordings[shape as usize]);
            is_entry[row] = !is_folded
                && match manner.look {
                    Look::Message | Look::Frame => true,
                    Look::Aside => wording.has(Sense::Crash),
                    _ => false,
                };
            if !is_entry[row] {
                continue;
            }
            let step = &mut steps[table.node(row) as usize];
            *step += 1;
            if wording.may_alarm()
                || manner.level >= Some(Level::Warning)
                || wording.has(Sense::Dump)
                || wording.has(Sense::Retry)
            {
                let dump = outline.dump_of(row).map(|dump| dump.kind);
                let (strength, is_crash) =
                    strength(manner.level, wording, wording.alarm(table.values(row)), dump);
                // A bare `ERROR` is a modem's way of saying no.
                let is_bare =
                    manner.level.is_none() && !is_crash && !table.shape(row).text.contains(' ');
                let strength = if is_bare { strength.min(0.5) } else { strength };
                alarms.extend((strength > 0.0).then_some(Alarm {
                    row,
                    step: *step,
                    strength,
                    is_crash,
                }));
            }
        }
        let entries = (0..table.len()).filter(|&row| is_entry[row]);
        let families = Lists::gather(
            numbers.len(),
            entries.map(|row| (local[table.shape_id(row) as usize], row as u32)),
        );
        Self {
            log,
            table,
            templates,
            is_entry,
            families,
            local,
            alarms,
            entries: steps.iter().sum(),
        }
    }

    #[inline]
    pub fn is_entry(&self, row: usize) -> bool {
        self.is_entry[row]
    }

    /// A row's family, as [`Self::families`] numbers them.
    #[inline]
    pub fn family(&self, row: usize) -> usize {
        self.local[self.table.shape_id(row) as usize] as usize
    }

    /// A row's family, by the number that it has in every log.
    pub fn shared_family(&self, row: usize) -> u32 {
        self.templates.family(self.log.index, self.table.shape_id(row))
    }

    /// How many entries are of a row's family.
    pub fn frequency(&self, row: usize) -> usize {
        self.families[self.family(row)].len()
    }

    #[inline]
    pub fn says(&self, row: usize, sense: Sense) -> bool {
        self.log.outline.wordings[self.table.shape_id(row) as usize].has(sense)
    }

    pub fn alarm(&self, row: usize) -> Option<&Alarm> {
        self.alarms.binary_search_by_key(&row, |alarm| alarm.row).ok().map(|at| &self.alarms[at])
    }

    pub fn is_error(&self, row: usize) -> bool {
        self.alarm(row).is_some_and(|alarm| alarm.strength >= ERROR)
    }

    /// The entries that a row's node printed before it, the latest first, back to its last restart.
    pub fn before(&self, row: usize) -> impl Iterator<Item = usize> {
        let earlier = own_rows(self.table, row, 0..row).rev();
        earlier.take_while_inclusive(|&it| !self.table.restarts(it)).filter(|&it| self.is_entry[it])
    }

    /// The rows that a row's node printed after it, up to its next restart.
    pub fn rows_after(&self, row: usize) -> impl Iterator<Item = usize> {
        own_rows(self.table, row, row + 1..self.table.len())
            .take_while(|&it| !self.table.restarts(it))
    }

    pub fn after(&self, row: usize) -> impl Iterator<Item = usize> {
        self.rows_after(row).filter(|&it| self.is_entry[it])
    }

    /// From 0 to 1: how much of what came just before a row is the device's routine, and not its start.
    pub fn steadiness(&self, row: usize) -> f64 {
        const LOOKED_AT: usize = 12;
        let common = self.before(row).take(LOOKED_AT).filter(|&it| {
            self.frequency(it)
                >= COMMON.max(
                    3 * self.log.outline.boots.len()
                        / self.table.node_count().saturating_sub(1).max(1),
                )
        });
        common.count() as f64 / LOOKED_AT as f64
    }

    pub fn line(&self, row: usize) -> u64 {
        self.table.line(row).into()
    }

    /// A row's template or message, for a sentence.
    pub fn quote(&self, row: usize) -> String {
        let template = self.templates.text(self.templates.of_row(self.log.index, row));
        // Where names are masked, they may be what matters.
        let is_own = self.family_text(row) == self.table.shape(row).text.replace(FIELD, MASK)
            && self.frequency(row) > 1;
        quoted(&shortened(
            &if is_own { template.into() } else { self.table.message(row) },
            LONGEST_QUOTE,
        ))
    }

    /// ` on node 4`, where the log has several.
    pub fn on_node(&self, row: usize) -> String {
        let name =
            self.table.node_name(self.table.node(row)).filter(|_| self.table.node_count() > 2);
        name.map(|name| format!(" on node {}", quoted(name))).unwrap_or_default()
    }

    /// The same, if all these rows are of one node.
    pub fn on_node_of(&self, rows: &[usize]) -> String {
        match rows.iter().map(|&row| self.table.node(row)).unique().count() {
            1 => self.on_node(rows[0]),
            nodes => format!(" on {nodes} nodes"),
        }
    }

    /// A length of time, in the units of the clock at a row.
    pub fn duration(&self, row: usize, micros: i64) -> String {
        self.table.dial(row).map_or(Form::Seconds, |dial| dial.form).duration(micros)
    }

    pub fn family_text(&self, row: usize) -> String {
        self.templates.family_text(self.shared_family(row))
    }

    /// A lead about the family of the first of these rows.
    pub fn lead(&self, kind: Kind, rows: &[usize], summary: String) -> Lead {
        let lines = rows.iter().map(|&row| self.line(row)).collect();
        Lead::new(kind, self.log.run_index, lines, self.family_text(rows[0]), summary)
    }
}

/// How strongly an entry tells of trouble, and whether of a crash. Its level counts for more than its words.
fn strength(
    level: Option<Level>,
    wording: Wording,
    said: Option<Sense>,
    dump: Option<DumpKind>,
) -> (f64, bool) {
    let is_crash =
        said == Some(Sense::Crash) || level == Some(Level::Fatal) || dump == Some(DumpKind::Crash);
    let strength = match (level, said) {
        _ if is_crash => 1.5,
        (Some(Level::Error), Some(Sense::Failure)) => 1.1,
        (Some(Level::Error), _) => 1.0,
        (None | Some(Level::Warning), Some(Sense::Failure)) => 0.8,
        (_, Some(Sense::Failure)) => 0.55,
        (Some(Level::Warning), _) => 0.45,
        (None, Some(_)) => 0.35,
        _ if dump == Some(DumpKind::Trace) => 0.7,
        (_, Some(_)) => 0.2,
        _ if wording.has(Sense::Retry) => 0.15,
        _ => 0.0,
    };
    (strength, is_crash)
}
