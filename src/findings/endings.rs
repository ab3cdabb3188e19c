//! A log that ends where it should not: in the middle of a boot, or on words that it never said before.
//!
//! Any capture ends somewhere, so the end alone says nothing.

use itertools::Itertools;

use super::facts::Facts;
use super::finding::{Kind, Severity};
use super::lead::Lead;
use crate::log::{Look, Sense, Value};

/// So many last entries can be dying words.
const LAST_WORDS: usize = 3;

pub fn find(facts: &Facts) -> Option<Lead> {
    let last = (0..facts.table.len()).rev().find(|&row| facts.is_entry(row))?;
    if let Some(lead) = uncaught(facts, last) {
        return Some(lead);
    }
    let is_new = |&row: &usize| facts.frequency(row) == 1;
    // A crash tells its own story, and the routine going on is no end.
    if facts
        .alarms
        .iter()
        .rev()
        .take(2 * LAST_WORDS)
        .any(|alarm| alarm.is_crash && facts.table.len() - alarm.row < 200)
        || !is_new(&last)
    {
        return None;
    }
    let last_words = [last]
        .into_iter()
        .chain(facts.before(last))
        .take(LAST_WORDS)
        .take_while(is_new)
        .collect_vec();
    dying_words(facts, &last_words).or_else(|| unfinished_boot(facts, last))
}

/// Python prints a traceback of its own accord only as the program dies.
fn uncaught(facts: &Facts, last: usize) -> Option<Lead> {
    let is_exception = |&row: &usize| {
        facts.log.outline.dump_of(row).is_some_and(|dump| dump.rows.start < dump.gist)
    };
    let row =
        [last].into_iter().chain(facts.before(last)).take(LAST_WORDS + 1).find(is_exception)?;
    // One that came before was caught, and so is this.
    let dump = facts.log.outline.dump_of(row).filter(|_| facts.frequency(row) == 1)?;
    let summary =
        format!("The program ends{} in an exception: {}.", facts.on_node(row), facts.quote(row));
    let reach = vec![facts.line(dump.rows.start)..=facts.line(row)];
    let related = dump.rows.clone().rev().take(2 * LAST_WORDS).map(|row| facts.line(row)).collect();
    Some(
        Lead { reach, related, ..facts.lead(Kind::Crash, &[row], summary) }
            .rated(Severity::High, 4.0),
    )
}

/// A new complaint with an address, as a fault handler prints before it spins.
fn dying_words(facts: &Facts, last_words: &[usize]) -> Option<Lead> {
    let complaint = *last_words
        .iter()
        .rev()
        .find(|&&row| facts.alarm(row).is_some_and(|it| it.strength >= 0.35))?;
    let has_address = |&row: &usize| {
        facts.says(row, Sense::Register)
            && facts
                .table
                .values(row)
                .iter()
                .any(|&it| it == Value::UNKEPT || it.number().is_none())
    };
    last_words.iter().any(|row| *row >= complaint && has_address(row)).then(|| {
        let summary = format!(
            "Output stops{} after {}, with the state of the processor.",
            facts.on_node(complaint),
            facts.quote(complaint)
        );
        let reach = vec![facts.line(complaint)..=facts.line(last_words[0])];
        let related = last_words.iter().map(|&row| facts.line(row)).collect();
        Lead { reach, related, ..facts.lead(Kind::Crash, &[complaint], summary) }
            .rated(Severity::High, 4.0)
    })
}

/// Linux always goes on to its first program, and a loader to the kernel that it announces.
fn unfinished_boot(facts: &Facts, last: usize) -> Option<Lead> {
    let table = facts.table;
    let boot = facts
        .log
        .outline
        .boots
        .iter()
        .rev()
        .find(|boot| table.node(boot.row) == table.node(last))?;
    let is_kernel =
        |&row: &usize| table.look(row) == Look::Banner && table.shape(row).text.contains("Linux");
    let has_started = |row| {
        facts.says(row, Sense::Ready)
            || facts.says(row, Sense::Prompt)
            || facts.frequency(row) > facts.entries / 4
    };
    let hangs = match (boot.row..last).find(is_kernel) {
        Some(banner) => !(banner..=last).any(has_started),
        None => table.shape(last).text.starts_with("Starting kernel"),
    };
    hangs.then(|| {
        let summary = format!(
            "The boot stops{} after {}, before any program has started.",
            facts.on_node(last),
            facts.quote(last)
        );
        let related = facts.before(last).take(LAST_WORDS).map(|row| facts.line(row)).collect();
        Lead { related, ..facts.lead(Kind::Silence, &[last], summary) }.rated(Severity::High, 3.0)
    })
}
