//! Tests of the whole analysis, through its public face.

mod cases;
mod measure;
mod ranking;
mod streams;
mod views;

use fastrand::Rng;

use super::*;
use crate::progress::QUIET;
use crate::read::{Input, read};

fn parse(name: &str, bytes: impl Into<Vec<u8>>) -> Trace {
    read(vec![Input::from_bytes(name, bytes.into())], &Default::default(), QUIET).unwrap()
}

/// A sequence file with these lines.
fn sequences(lines: &[String]) -> Trace {
    parse("test", lines.join("\n") + "\n")
}

fn analyse(trace: &Trace) -> Anomalies {
    Anomalies::new(trace, &AnomalySettings::default(), QUIET).unwrap()
}

fn thesis(trace: &Trace, depth: usize) -> Anomalies {
    let settings = AnomalySettings { method: AnomalyMethod::Thesis, depth, ..Default::default() };
    Anomalies::new(trace, &settings, QUIET).unwrap()
}

fn ranked(anomalies: &Anomalies) -> Vec<Group> {
    anomalies.groups(&GroupQuery::default()).groups
}

/// One cycle of a made-up mote: it locks (2), reads (3), sends (4) with retries (5), unlocks (6)
/// and sleeps (9).
fn cycle(random: &mut Rng) -> String {
    let retries = (0..3).take_while(|_| random.f64() < 0.2).count();
    format!("1 2 3 4 {}6 {}9", "5 4 ".repeat(retries), if random.bool() { "7 " } else { "" })
}

/// The cycle with harmless interrupts (20 to 24), from common to very rare, anywhere in it.
fn interrupted(cycle: &str, random: &mut Rng) -> String {
    let mut events: Vec<String> = cycle.split(' ').map(String::from).collect();
    for (event, chance) in (20..).zip([0.3, 0.05, 0.02, 0.005, 0.001]) {
        if random.f64() < chance {
            events.insert(random.usize(..events.len()), event.to_string());
        }
    }
    events.join(" ")
}

/// The mote's lines, with `bug` in place of the cycle wherever `is_bug` says so of the index.
fn mote(seed: u64, length: usize, bug: &str, is_bug: impl Fn(usize) -> bool) -> Vec<String> {
    let mut random = Rng::with_seed(seed);
    let line = |at| {
        let cycle = if is_bug(at) { bug.into() } else { cycle(&mut random) };
        interrupted(&cycle, &mut random)
    };
    (0..length).map(line).collect()
}

fn healthy(seed: u64, length: usize) -> Vec<String> {
    mote(seed, length, "", |_| false)
}

/// Whether most of a group's segments are bugs, given that of a segment's index.
fn is_buggy(group: &Group, is_bug: &impl Fn(usize) -> bool) -> bool {
    2 * group.segments.iter().filter(|&&number| is_bug(number - 1)).count() >= group.count
}

/// Reviews up to `reviews` groups and says which were bugs. `errs` says, of a review's index,
/// whether its verdict is given wrongly.
fn review(
    anomalies: &mut Anomalies,
    reviews: usize,
    is_bug: impl Fn(usize) -> bool,
    mut errs: impl FnMut(usize) -> bool,
) -> Vec<bool> {
    let (mut verdicts, mut found) = (Vec::new(), Vec::new());
    anomalies.review(&verdicts);
    while found.len() < reviews
        && let Some(id) = anomalies.next_to_review()
    {
        let bug = is_buggy(&anomalies.group(id, false).unwrap(), &is_bug);
        let answer = if bug != errs(found.len()) { Answer::Bug } else { Answer::Benign };
        verdicts.extend(anomalies.verdict(id, answer, ""));
        anomalies.review(&verdicts);
        found.push(bug);
    }
    found
}

fn bugs(found: &[bool]) -> usize {
    found.iter().filter(|&&bug| bug).count()
}
