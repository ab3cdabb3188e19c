//! Each node's longest silences, where they are far longer than all its others.

use itertools::Itertools;

use super::beats::{Beat, MISSED, PERIODIC};
use super::gaps::{FEWEST_STEPS, between};
use crate::findings::facts::Facts;
use crate::findings::finding::{Kind, Severity};
use crate::findings::lead::Lead;
use crate::log::time::SECOND;
use crate::log::{Look, Sense, Table};
use crate::words::times;

/// A silence must be this many times as long as any but the few longest.
const OUTLASTS: i64 = 8;
const FEW_LONGEST: usize = 3;
/// What is odd in so many lines after a pause is a part of it.
const AFTERMATH: u64 = 5;

/// A time in which a node printed nothing, with the rows on either side.
#[derive(Clone, Copy)]
struct Pause {
    length: i64,
    before: usize,
    after: usize,
}

/// The gaps between one node's lines.
#[derive(Clone, Default)]
struct Gaps {
    count: usize,
    /// The longest first.
    longest: Vec<Pause>,
}

pub fn find(facts: &Facts, beats: &[Beat]) -> Vec<Lead> {
    gaps(facts.table).iter().filter_map(|gaps| lead(facts, gaps, beats)).collect()
}

/// By node. A reboot or a loss is no gap.
fn gaps(table: &Table) -> Vec<Gaps> {
    let mut nodes = vec![(None, Gaps::default()); table.node_count()];
    for after in 0..table.len() {
        let (last, Gaps { count, longest }) = &mut nodes[table.node(after) as usize];
        if table.restarts(after) || matches!(table.look(after), Look::Loss | Look::Host) {
            *last = None;
        }
        if table.stamp(after).is_some()
            && table.look(after) != Look::Loss
            && let Some(before) = last.replace(after)
            && let Some(length) = between(table, before, after)
        {
            *count += 1;
            if longest.len() <= FEW_LONGEST || longest.last().is_some_and(|it| length > it.length) {
                longest.insert(
                    longest.partition_point(|it| it.length >= length),
                    Pause { length, before, after },
                );
                longest.truncate(FEW_LONGEST + 1);
            }
        }
    }
    nodes.into_iter().map(|(_, gaps)| gaps).collect()
}

fn lead(facts: &Facts, gaps: &Gaps, beats: &[Beat]) -> Option<Lead> {
    let usual = gaps.longest.last().filter(|_| gaps.count >= FEWEST_STEPS)?.length;
    let is_meant = |row| {
        [Sense::Prompt, Sense::Wake, Sense::Planned].into_iter().any(|it| facts.says(row, it))
    };
    let is_odd =
        |it: &&Pause| it.length >= (OUTLASTS * usual).max(2 * SECOND) && !is_meant(it.before);
    let worst @ Pause { length, before, after } = *gaps.longest.iter().find(is_odd)?;
    let odd = gaps.longest.iter().filter(is_odd).sorted_by_key(|it| it.before).collect_vec();
    let beat = beats.iter().find(|beat| interrupts(facts.table, worst, beat));
    let usually = match beat {
        Some(Beat { rows, period }) => format!(
            "{} usually comes every {}",
            facts.quote(rows[0]),
            facts.duration(before, *period)
        ),
        None => format!("other silences last up to {}", facts.duration(before, usual)),
    };
    let (node, length) = (facts.on_node(before), facts.duration(before, length));
    let mut summary =
        format!("Nothing was printed{node} for {length} after {}; {usually}.", facts.quote(before));
    if odd.len() > 1 {
        summary += &format!(" It happens {}.", times(odd.len() as u32));
    }
    let lead = Lead {
        line: facts.line(before),
        related: vec![facts.line(after)],
        reach: odd
            .iter()
            .map(|it| facts.line(it.before)..=facts.line(it.after) + AFTERMATH)
            .collect(),
        ..facts.lead(Kind::Silence, &odd.iter().map(|it| it.before).collect_vec(), summary)
    };
    // With no beat, the device may only have had nothing to do.
    Some(match beat {
        Some(_) => lead.rated(Severity::High, 2.5),
        None => lead.weighed(0.3 + 0.4 * facts.steadiness(before)),
    })
}

/// Whether a pause breaks into a beat that goes on after it, and that seldom stops otherwise.
fn interrupts(table: &Table, pause: Pause, Beat { rows, period }: &Beat) -> bool {
    let at = rows.partition_point(|&row| row <= pause.before);
    let gaps = rows.iter().tuple_windows().filter_map(|(&one, &next)| between(table, one, next));
    table.node(rows[0]) == table.node(pause.before)
        && pause.length >= MISSED * period
        && (PERIODIC.0..rows.len().saturating_sub(2)).contains(&at)
        && between(table, rows[at - 1], pause.before) <= Some(2 * period)
        && gaps.filter(|&gap| gap >= MISSED * period).count() < FEW_LONGEST
}
