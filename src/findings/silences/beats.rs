//! Messages that come at a steady pace, and those that cease to.

use itertools::Itertools;

use super::gaps::{FEWEST_STEPS, between};
use crate::findings::facts::Facts;
use crate::findings::finding::{Kind, Severity};
use crate::findings::lead::Lead;
use crate::log::Look;
use crate::log::time::MILLISECOND;
use crate::words::number;

/// A message needs this many beats to have a period, and this share of them within half of it.
pub const PERIODIC: (usize, f64) = (10, 0.8);
/// Faster lines are one print-out, and no beat.
const SHORTEST_PERIOD: i64 = 50 * MILLISECOND;
/// So many beats must be missed.
pub const MISSED: i64 = 8;

/// A message that one node prints at a steady pace.
pub struct Beat {
    pub rows: Vec<usize>,
    pub period: i64,
}

pub fn find(facts: &Facts) -> Vec<Beat> {
    /// The first so many tell whether a message is periodic.
    const SAMPLED: usize = 200;
    let table = facts.table;
    let beat = |rows: &[u32]| {
        let pairs = rows.iter().take(SAMPLED).tuple_windows();
        let mut gaps = pairs
            .filter_map(|(&one, &next)| between(table, one as usize, next as usize))
            .collect_vec();
        let middle = (gaps.len() + 1 >= PERIODIC.0).then_some(gaps.len() / 2)?;
        let period = *gaps.select_nth_unstable(middle).1;
        let steady = gaps.iter().filter(|&&gap| 2 * (gap - period).abs() <= period).count();
        let is_periodic =
            period >= SHORTEST_PERIOD && steady as f64 >= PERIODIC.1 * gaps.len() as f64;
        is_periodic.then(|| Beat { rows: rows.iter().map(|&row| row as usize).collect(), period })
    };
    // Klipper prints its statistics only while something moves or heats.
    let is_unbroken = |row: u32| !table.shape(row as usize).text.starts_with("Stats: gcodein=");
    let mut all = Vec::new();
    for rows in
        facts.families.iter().filter(|rows| rows.len() >= PERIODIC.0 && is_unbroken(rows[0]))
    {
        if table.node_count() <= 2 {
            all.extend(beat(rows));
        } else {
            let sorted =
                rows.iter().copied().sorted_by_key(|&row| table.node(row as usize)).collect_vec();
            all.extend(
                sorted
                    .chunk_by(|&a, &b| table.node(a as usize) == table.node(b as usize))
                    .filter_map(beat),
            );
        }
    }
    all
}

/// A beat that stops for good, while the log goes on.
pub fn ceased(facts: &Facts, Beat { rows, period }: &Beat) -> Option<Lead> {
    let (table, first, last) = (facts.table, rows[0], rows[rows.len() - 1]);
    let end = (last..table.len()).rev().find(|&row| table.stamp(row).is_some())?;
    let (lasted, since) = (between(table, first, last)?, between(table, last, end)?);
    // Polling and retries are meant to stop, and so is what only the start prints.
    let is_meant =
        facts.alarm(last).is_some() || lasted < since / 10 && table.look(end) != Look::Host;
    let is_restarted = facts
        .log
        .outline
        .boots
        .iter()
        .any(|boot| boot.row > last && table.node(boot.row) == table.node(last));
    if since < MISSED * period || is_meant || is_restarted {
        return None;
    }
    let is_last_of_node = |row: usize| {
        !(row + 1..table.len())
            .any(|other| table.node(other) == table.node(row) && facts.is_entry(other))
    };
    let last_words =
        [last].into_iter().chain(facts.after(last).take(2 * FEWEST_STEPS)).last().filter(|&row| {
            (table.node_count() > 2 || table.look(end) == Look::Host)
                && between(table, row, end) >= Some(MISSED * period)
                && is_last_of_node(row)
        });
    let (silent, every, since) =
        (since, facts.duration(last, *period), facts.duration(last, since));
    Some(match last_words {
        Some(row) => {
            let summary = format!(
                "Output stops{} after {}, which came every {every}; the log goes on for {since}.",
                facts.on_node(row),
                facts.quote(last)
            );
            let subject = vec![facts.on_node(row)];
            Lead { subject, ..facts.lead(Kind::Silence, &[row], summary) }
                .rated(Severity::High, 3.0)
        }
        // A message that comes by chance may come many times running.
        None if rows.len() < FEWEST_STEPS
            || rows
                .iter()
                .tuple_windows()
                .any(|(&one, &next)| between(table, one, next) > Some(silent / 4)) =>
        {
            return None;
        }
        None => {
            let summary = format!(
                "{} came every {every}{}, {} times, and then never in the last {since}.",
                facts.quote(last),
                facts.on_node(last),
                number(rows.len())
            );
            let reach = vec![
                facts.line(last).saturating_sub(FEWEST_STEPS as u64)
                    ..=facts.line(last) + FEWEST_STEPS as u64,
            ];
            let share = lasted as f64 / between(table, first, end)? as f64;
            Lead { reach, ..facts.lead(Kind::Silence, &[last], summary) }.weighed(0.6 + 0.5 * share)
        }
    })
}
