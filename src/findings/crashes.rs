//! Panics, faults, failed assertions and watchdogs, each with what led to it and the reset after it.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::facts::Facts;
use super::finding::{Kind, Severity};
use super::lead::{Lead, recurrence};
use crate::log::own_rows;
use crate::words::{counted, number, times};

/// Signs of a crash within this many entries of each other are one crash.
const ONE_CRASH: usize = 12;
/// A restart within this many entries follows from the crash.
const TO_RESTART: usize = 60;
/// An error within this many entries before a crash or reset may be its cause.
const TO_CAUSE: usize = 3;
const LAST_LINES: usize = 3;

/// One crash, from its first sign to its last line.
pub struct Incident {
    pub row: usize,
    last: usize,
    /// The first row of the boot that followed it.
    pub restart: Option<usize>,
}

pub fn incidents(facts: &Facts) -> Vec<Incident> {
    let (table, mut all) = (facts.table, Vec::<Incident>::new());
    // By node: its latest incident, and the step of that one's last sign.
    let mut latest = vec![None; table.node_count()];
    for alarm in facts.alarms.iter().filter(|alarm| alarm.is_crash) {
        let last = facts.log.outline.dump_of(alarm.row).map_or(alarm.row, |dump| dump.rows.end - 1);
        let own = &mut latest[table.node(alarm.row) as usize];
        let goes_on = |&(at, step): &(usize, usize)| {
            let Incident { row, restart, .. } = all[at];
            alarm.step - step <= ONE_CRASH
                && restart.is_none_or(|restart| restart > alarm.row)
                && facts.family(row) != facts.family(alarm.row)
        };
        let at = own.filter(goes_on).map_or(all.len(), |(at, _)| at);
        let mut later = own_rows(table, last, last + 1..table.len())
            .filter(|&it| facts.is_entry(it) || table.restarts(it));
        let restart = later.by_ref().take(TO_RESTART).find(|&row| table.restarts(row));
        let row = all.get(at).map_or(alarm.row, |it| it.row);
        all.splice(at..all.len().min(at + 1), [Incident { row, last, restart }]);
        *own = Some((at, alarm.step));
    }
    all
}

pub fn find(facts: &Facts, incidents: &[Incident]) -> Vec<Lead> {
    let alike = incidents.iter().into_group_map_by(|incident| facts.family(incident.row));
    alike
        .into_values()
        .sorted_by_key(|alike| alike[0].row)
        .map(|alike| lead(facts, &alike))
        .collect()
}

fn lead(facts: &Facts, alike: &[&Incident]) -> Lead {
    let rows = alike.iter().map(|incident| incident.row).collect_vec();
    let (first, resets) = (alike[0], alike.iter().filter(|it| it.restart.is_some()).count());
    let how_often =
        if rows.len() == 1 { String::new() } else { format!(" {}", times(rows.len() as u32)) };
    let what = match resets {
        0 => format!("Crashed{how_often}"),
        _ if resets + 1 >= rows.len() => format!("Crashed and reset{how_often}"),
        _ => format!("Crashed{how_often}, with {}", counted(resets, "reset")),
    };
    let prelude = Prelude::new(facts, &rows);
    let ends =
        first.restart.is_none() && rows.len() == 1 && facts.after(first.last).nth(2).is_none();
    let summary = format!(
        "{what}{}{}: {}.{}",
        facts.on_node_of(&rows),
        prelude.words,
        facts.quote(first.row),
        if ends { " Nothing follows it." } else { "" },
    );
    let reach = |(incident, cause): (&&Incident, &Option<usize>)| -> RangeInclusive<u64> {
        facts.line(cause.unwrap_or(incident.row))
            ..=facts.line(incident.restart.unwrap_or(incident.last))
    };
    // A dump, a cause or a reset leaves no doubt, and the first of several crashes often sets off the rest.
    let proof = usize::from(
        facts.log.outline.dump_of(first.last).is_some_and(|dump| dump.rows.len() > LAST_LINES),
    ) + usize::from(resets > 0 || ends || prelude.causes[0].is_some());
    let lateness = first.row as f64 / facts.table.len() as f64;
    let last_lines = facts.before(first.row).take(LAST_LINES).chain(first.restart);
    Lead {
        reach: alike.iter().zip(&prelude.causes).map(reach).collect(),
        related: last_lines.map(|row| facts.line(row)).collect(),
        ..facts.lead(Kind::Crash, &rows, summary)
    }
    .rated(Severity::High, (4.0 + 2.0 * proof as f64 - lateness) * recurrence(rows.len()))
}

/// What came just before each of some crashes or resets.
pub struct Prelude {
    /// For each, the error that seems to have caused it.
    pub causes: Vec<Option<usize>>,
    /// `, each after X`, or nothing.
    pub words: String,
}

impl Prelude {
    pub fn new(facts: &Facts, ends: &[usize]) -> Self {
        let before = |end| {
            facts.before(end).take_while(|&row| !facts.alarm(row).is_some_and(|it| it.is_crash))
        };
        let error =
            |&end: &usize| before(end).take(TO_CAUSE).filter(|&row| facts.is_error(row)).last();
        let errors = ends.iter().map(error).collect_vec();
        let counts = errors.iter().flatten().counts_by(|&row| facts.family(row));
        // An error that is printed all the time is before the end by chance, unless it always is.
        let is_telling = |row: &usize| {
            let count = counts[&facts.family(*row)];
            4 * count >= facts.frequency(*row) || count >= 3 && 2 * count > ends.len()
        };
        let causes = errors.iter().map(|error| error.filter(is_telling)).collect_vec();
        let last_lines = || ends.iter().filter_map(|&end| before(end).next()).collect_vec();
        let told = Some(causes.iter().flatten().copied().collect_vec()).filter(|it| !it.is_empty());
        let told = told.unwrap_or_else(|| if ends.len() > 1 { last_lines() } else { Vec::new() });
        let counts = told.iter().counts_by(|&row| facts.family(row));
        let usual =
            told.iter().rev().map(|&row| (counts[&facts.family(row)], row)).max_by_key(|it| it.0);
        let words = match usual {
            Some((1, row)) if ends.len() == 1 => format!(" after {}", facts.quote(row)),
            Some((count, row)) if count == ends.len() => {
                format!(", each after {}", facts.quote(row))
            }
            Some((count, row)) if 2 * count > ends.len() => {
                format!(", {} of them after {}", number(count), facts.quote(row))
            }
            _ => String::new(),
        };
        Self { causes, words }
    }
}
