//! Each distinct error, by its level or its wording, however often it occurs.
//!
//! Healthy devices print errors too, mostly as they start. What marks the real one is what comes with
//! it and after it: more errors, retries, or the end of the log.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use itertools::Itertools;

use super::facts::{Alarm, ERROR, Facts};
use super::finding::{Kind, Severity};
use super::lead::{Lead, recurrence};
use crate::log::Sense;
use crate::words::{counted, times};

/// Alarms of one node within this many entries of each other are one burst.
const BURST_GAP: usize = 4;
/// Two errors are one story if this share of the bursts of each has the other.
const TOGETHER: f64 = 0.5;
/// An error that comes this often, as this share of all that its node prints meanwhile, is a storm.
const STORM: (usize, f64) = (20, 0.2);
/// Only so many of a long log's errors are told apart, and this many occurrences of each looked into.
const MOST_ERRORS: usize = 1_000;
const SAMPLED: usize = 16;
const MOST_RELATED: usize = 8;

/// The alarms of one family.
struct Trouble<'a> {
    alarms: Vec<&'a Alarm>,
    strength: f64,
    /// The numbers of its bursts, in order.
    bursts: Vec<u32>,
}

/// `known` are the families that tell of trouble in the baseline, if there is one.
pub fn find(facts: &Facts, known: Option<&HashSet<u32>>) -> Vec<Lead> {
    let troubles = troubles(facts);
    let mut stories: Vec<Vec<&Trouble>> = Vec::new();
    let mut stories_in = HashMap::<u32, Vec<usize>>::default();
    let is_new = |it: &Trouble| {
        known.is_some_and(|known| !known.contains(&facts.shared_family(it.alarms[0].row)))
    };
    for trouble in &troubles {
        let near =
            trouble.bursts.iter().filter_map(|burst| stories_in.get(burst)).flatten().counts();
        let fits = |&(&story, shared): &(&usize, usize)| {
            let first: &Trouble = stories[story][0];
            shared as f64 >= TOGETHER * trouble.bursts.len().max(first.bursts.len()) as f64
                && is_new(first) == is_new(trouble)
        };
        match near.into_iter().filter(fits).map(|(&story, _)| story).min() {
            Some(story) => stories[story].push(trouble),
            None => {
                trouble
                    .bursts
                    .iter()
                    .for_each(|&burst| stories_in.entry(burst).or_default().push(stories.len()));
                stories.push(vec![trouble]);
            }
        }
    }
    let told = stories.iter().filter(|story| story[0].strength > 0.15 || is_storm(facts, story));
    told.map(|story| lead(facts, story, known.map(|_| is_new(story[0])))).collect()
}

/// The strongest first.
fn troubles<'a>(facts: &'a Facts) -> Vec<Trouble<'a>> {
    let mut all = IndexMap::<usize, Trouble, RandomState>::default();
    // By node: the step of its last alarm, and the number of that burst.
    let (mut latest, mut bursts) = (vec![None; facts.table.node_count()], 0);
    for alarm in facts.alarms.iter().filter(|alarm| !alarm.is_crash) {
        let own = &mut latest[facts.table.node(alarm.row) as usize];
        let burst = own.filter(|&(step, _)| alarm.step - step <= BURST_GAP).map(|(_, burst)| burst);
        bursts += u32::from(burst.is_none());
        let burst = own.insert((alarm.step, burst.unwrap_or(bursts))).1;
        let empty = || Trouble { alarms: Vec::new(), strength: 0.0, bursts: Vec::new() };
        let trouble = all.entry(facts.family(alarm.row)).or_insert_with(empty);
        trouble.alarms.push(alarm);
        trouble.strength = trouble.strength.max(alarm.strength);
        if trouble.bursts.last() != Some(&burst) {
            trouble.bursts.push(burst);
        }
    }
    let force = |it: &Trouble| it.strength * recurrence(it.alarms.len());
    all.into_values().sorted_by(|a, b| force(b).total_cmp(&force(a))).take(MOST_ERRORS).collect()
}

/// Whether a story crowds out the rest of its node's output for a while.
fn is_storm(facts: &Facts, story: &[&Trouble]) -> bool {
    let alarms = &story[0].alarms;
    let lines: usize = story.iter().map(|trouble| trouble.alarms.len()).sum();
    let per_round = lines as f64 / alarms.len() as f64;
    let own = alarms
        .iter()
        .tuple_windows()
        .filter(|(a, b)| facts.table.node(a.row) == facts.table.node(b.row));
    let close = own.filter(|(a, b)| (b.step - a.step) as f64 * STORM.1 < per_round).count();
    close + 1 >= STORM.0 && 4 * close >= 3 * alarms.len()
}

/// `is_new` says whether the baseline lacks it, if there is a baseline.
fn lead(facts: &Facts, story: &[&Trouble], is_new: Option<bool>) -> Lead {
    let strongest = story[0];
    // The first error of a burst is the nearest to its cause.
    let weighty = story.iter().filter(|it| {
        it.strength >= 0.7 * strongest.strength && 2 * it.alarms.len() >= strongest.alarms.len()
    });
    let main = weighty.min_by_key(|it| it.alarms[0].row).unwrap_or(&strongest);
    let rows = main.alarms.iter().map(|alarm| alarm.row).collect_vec();
    let (first, last) = (rows[0], rows[rows.len() - 1]);
    let last_of_all =
        story.iter().filter_map(|it| it.alarms.last()).map(|it| it.row).max().unwrap_or(last);

    let sample = rows.iter().copied().step_by(rows.len().div_ceil(SAMPLED)).collect_vec();
    let steadiness =
        sample.iter().map(|&row| facts.steadiness(row)).sum::<f64>() / sample.len() as f64;
    let ends_log =
        facts.after(last_of_all).nth(2).is_none() && facts.table.len() - last_of_all < 50;
    let lasts =
        rows.len() >= 5 && facts.table.len() - last <= 2 * (last - first) / (rows.len() - 1) + 2;
    let is_retried = story
        .iter()
        .any(|it| facts.says(it.alarms[0].row, Sense::Retry) && 2 * it.alarms.len() >= rows.len());
    let gives_up = story.iter().any(|it| facts.says(it.alarms[0].row, Sense::Surrender));
    let is_storm = is_storm(facts, story);
    let company = story
        .iter()
        .skip(1)
        .map(|it| it.strength * (it.alarms.len() as f64 / rows.len() as f64).min(1.0))
        .sum::<f64>();
    let is_outlived = rows.len() <= facts.log.outline.boots.len().max(2)
        && facts.after(last_of_all).any(|row| facts.says(row, Sense::Prompt));
    let factors = [
        (ends_log, 1.4),
        (lasts, 1.2),
        (is_retried, 1.15),
        (gives_up, 1.3),
        (is_storm, 1.3),
        (is_outlived, 0.8),
    ];
    let weight = strongest.strength
        * recurrence(strongest.alarms.len())
        * (1.0 + 0.3 * libm::log1p(company))
        * (0.85 + 0.4 * steadiness)
        * factors.iter().filter(|it| it.0).map(|it| it.1).product::<f64>();

    let what = match () {
        _ if is_storm && is_retried => "A retry loop",
        _ if is_storm => "A storm",
        _ if main.strength >= 0.55 => "Error",
        _ => "Warning",
    };
    let mut summary = format!(
        "{what}{}: {}, {}",
        facts.on_node_of(&rows),
        facts.quote(first),
        times(rows.len() as u32)
    );
    summary += match () {
        _ if lasts && is_storm && is_retried => ", and it never succeeds",
        _ if lasts => ", until the log ends",
        _ if ends_log => ", and the log ends there",
        _ => "",
    };
    summary += &match story.iter().filter(|it| it.alarms[0].row != first).collect_vec()[..] {
        [] => ".".into(),
        [other] => format!(". With it comes {}.", facts.quote(other.alarms[0].row)),
        ref others => format!(". With it come {}.", counted(others.len(), "other message")),
    };
    let mut lead = facts
        .lead(if is_storm { Kind::Storm } else { Kind::Error }, &rows, summary)
        .weighed(weight);
    lead.related =
        story.iter().map(|it| facts.line(it.alarms[0].row)).sorted().take(MOST_RELATED).collect();
    match is_new {
        Some(true) if strongest.strength >= ERROR => {
            lead.summary += " The baseline never has it.";
            lead.severity = Severity::High;
        }
        Some(false) if !is_storm => {
            lead.summary += " The baseline has it too.";
            lead = lead.rated(Severity::Low, weight / 4.0);
        }
        _ if strongest.strength >= ERROR => lead.severity = Severity::Medium,
        _ => {}
    }
    lead
}
