//! Restarts that no crash accounts for: boot loops, watchdogs, and resets with no message.
//!
//! People reset boards all the time, so a restart is trouble only where something says so: its reason,
//! an error before it, its coming again and again, or its breaking into steady work.

use foldhash::HashSet;
use itertools::Itertools;

use super::crashes::{Incident, Prelude};
use super::facts::Facts;
use super::finding::{Kind, Severity};
use super::lead::{Lead, recurrence};
use crate::log::time::MINUTE;
use crate::log::{Boot, Cause, Sense};
use crate::words::{counted, quoted, times};

/// This many restarts are a loop, and no person's doing.
const LOOP: usize = 4;
/// A restart counts as asked for if one of this many entries before it says so.
const ANNOUNCED_WITHIN: usize = 6;
/// A boot with this many entries, or this long, was at work. A shorter one may have been reset by opening the port.
const AT_WORK: (usize, i64) = (40, 5 * MINUTE);
const STEADY: f64 = 0.75;

/// What the lines before a restart say of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Setting {
    Announced,
    /// Someone was at the console.
    Attended,
    /// The log had hardly begun, as when opening the port resets the board.
    Opening,
    Unexplained,
}

/// With a baseline, `expected` says whether that has restarts too.
pub fn find(facts: &Facts, incidents: &[Incident], expected: Option<bool>) -> Vec<Lead> {
    let after_crash: HashSet<_> = incidents.iter().filter_map(|it| it.restart).collect();
    let boots = facts.log.outline.boots.iter().filter(|boot| boot.cause != Cause::Wake);
    let (restarts, first): (Vec<_>, Vec<_>) = boots.partition(|boot| boot.is_restart);
    let restarts = restarts.into_iter().filter(|boot| !after_crash.contains(&boot.row));
    let alike = restarts.into_group_map_by(|boot| (boot.cause, setting(facts, boot)));
    let alike = alike.into_iter().sorted_by_key(|(_, boots)| boots[0].row);
    let earlier = first.into_iter().filter(|boot| boot.cause == Cause::Fault).map(|boot| {
        let reason = quoted(boot.reason.as_deref().unwrap_or_default());
        let summary = format!(
            "The run before this log ended in a reset by {reason}{}.",
            facts.on_node(boot.row)
        );
        facts.lead(Kind::Reset, &[boot.row], summary).weighed(0.6)
    });
    alike
        .map(|((_, setting), boots)| lead(facts, &boots, setting, expected))
        .chain(earlier)
        .collect()
}

/// Whether the boot that ends before a row was more than a start.
fn has_run(facts: &Facts, row: usize) -> bool {
    let entries = facts.before(row).take(AT_WORK.0).collect_vec();
    let time = |row: Option<&usize>| facts.table.time(*row?);
    let length = time(entries.first())
        .zip(time(entries.last()))
        .map(|(last, first)| last.saturating_sub(first));
    entries.len() == AT_WORK.0 || length >= Some(AT_WORK.1)
}

fn setting(facts: &Facts, boot: &Boot) -> Setting {
    let said =
        |sense| facts.before(boot.row).take(ANNOUNCED_WITHIN).any(|row| facts.says(row, sense));
    let is_own = |it: &&Boot| facts.table.node(it.row) == facts.table.node(boot.row);
    let is_first = facts.log.outline.boots.iter().find(is_own) == Some(boot);
    match boot.cause {
        Cause::Fault => Setting::Unexplained,
        _ if said(Sense::Planned) => Setting::Announced,
        _ if said(Sense::Prompt) => Setting::Attended,
        Cause::Outside | Cause::Unknown
            if is_first
                && !has_run(facts, boot.row)
                && !facts.before(boot.row).take(1).any(|row| facts.is_error(row)) =>
        {
            Setting::Opening
        }
        _ => Setting::Unexplained,
    }
}

fn lead(facts: &Facts, boots: &[&Boot], setting: Setting, expected: Option<bool>) -> Lead {
    let rows = boots.iter().map(|boot| boot.row).collect_vec();
    let prelude = Prelude::new(facts, &rows);
    let caused = prelude.causes.iter().flatten().count();
    let was_at_work = |&row: &usize| has_run(facts, row) && facts.steadiness(row) >= STEADY;
    let most_of_a_node =
        rows.iter().counts_by(|&row| facts.table.node(row)).into_values().max().unwrap_or(0);
    let is_loop = most_of_a_node >= LOOP;
    let (severity, weight) = match (boots[0].cause, setting) {
        (_, Setting::Attended | Setting::Opening) => (Severity::Low, 0.2),
        (Cause::Outside, _) if caused > 0 && !is_loop => (Severity::Medium, 1.5),
        _ if 2 * caused >= rows.len() => (Severity::High, 4.0),
        (_, Setting::Announced) if is_loop => (Severity::High, 2.0),
        (_, Setting::Announced) => (Severity::Low, 0.3),
        (Cause::Fault | Cause::Software, _) => (Severity::High, 3.0),
        _ if is_loop || rows.iter().any(was_at_work) || expected == Some(false) => {
            (Severity::High, 2.6)
        }
        _ => (Severity::Low, 0.5),
    };
    let is_brief = |&row: &usize| !has_run(facts, row);
    let what = match rows.len() {
        1 => "Reset".into(),
        count if is_loop && rows[1..].iter().all(is_brief) => {
            format!("A boot loop of {}", counted(count, "reset"))
        }
        count => format!("Reset {}", times(count as u32)),
    };
    let reason = boots.iter().find_map(|boot| boot.reason.as_deref());
    let how = match setting {
        Setting::Announced if caused == 0 => ", as it said it would",
        Setting::Attended => ", from its console",
        Setting::Opening => " as the log began",
        _ if caused == 0 && prelude.words.is_empty() => " with no message",
        _ => "",
    };
    let by = reason.map(|reason| format!(" The reason is {}.", quoted(reason))).unwrap_or_default();
    let summary = format!("{what}{}{how}{}.{by}", facts.on_node_of(&rows), prelude.words);

    let last = |(&row, cause): (&usize, &Option<usize>)| {
        cause.or_else(|| facts.before(row).next()).unwrap_or(row)
    };
    let lasts = rows.iter().zip(&prelude.causes).map(last).collect_vec();
    let first = prelude
        .causes
        .iter()
        .position(Option::is_some)
        .or_else(|| rows.iter().rposition(was_at_work).filter(|_| !is_loop))
        .unwrap_or(0);
    let related = facts.before(rows[first]).take(3).chain([rows[first]]);
    let shown = if caused > 0 { lasts[first] } else { rows[first] };
    Lead {
        subject: vec![
            reason.unwrap_or_default().into(),
            prelude.causes[first].map(|row| facts.family_text(row)).unwrap_or_default(),
        ],
        line: facts.line(shown),
        reach: rows
            .iter()
            .zip(&prelude.causes)
            .map(|(&row, cause)| facts.line(cause.unwrap_or(row))..=facts.line(row))
            .collect(),
        related: related.map(|row| facts.line(row)).collect(),
        ..facts.lead(Kind::Reset, &rows, summary)
    }
    .rated(severity, weight * recurrence(rows.len()))
}
