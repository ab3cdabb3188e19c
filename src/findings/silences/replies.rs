//! Steps from one message to the next that now and then take far longer than ever else.

use itertools::Itertools;

use super::gaps::{FEWEST_STEPS, between};
use crate::findings::facts::Facts;
use crate::findings::finding::Kind;
use crate::findings::lead::Lead;
use crate::log::Look;
use crate::log::time::{MILLISECOND, SECOND};
use crate::words::times;

/// A late reply takes this many times as long as nineteen in twenty do, and at least this long.
const LATE: (i64, i64) = (20, 200 * MILLISECOND);
/// A clock of whole seconds makes some of any steps look long.
const LEAST_ON_COARSE_CLOCK: i64 = 5 * SECOND;
const NO_ROW: u32 = u32::MAX;

struct Delay {
    length: i64,
    asked: usize,
    answered: usize,
}

pub fn find(facts: &Facts) -> Vec<Lead> {
    let next = next_entries(facts);
    let requests = facts.families.iter().filter(|rows| rows.len() >= FEWEST_STEPS);
    requests.filter_map(|rows| lead(facts, &delays(facts, rows, &next)?)).collect()
}

/// By row: its node's next entry, unless a reboot or a loss comes first.
fn next_entries(facts: &Facts) -> Vec<u32> {
    let table = facts.table;
    let (mut next, mut last) = (vec![NO_ROW; table.len()], vec![None; table.node_count()]);
    for row in 0..table.len() {
        let last = &mut last[table.node(row) as usize];
        last.take_if(|_| table.restarts(row) || table.look(row) == Look::Loss);
        if facts.is_entry(row)
            && let Some(before) = last.replace(row)
        {
            next[before] = row as u32;
        }
    }
    next
}

/// How long each of these requests waited for its reply, which is what nearly always comes next.
fn delays(facts: &Facts, requests: &[u32], next: &[u32]) -> Option<Vec<Delay>> {
    let steps =
        requests.iter().map(|&row| (row as usize, next[row as usize])).filter(|it| it.1 != NO_ROW);
    let steps = steps.map(|(asked, answered)| (asked, answered as usize));
    let first =
        steps.clone().take(FEWEST_STEPS).map(|(_, answered)| facts.family(answered)).sorted();
    let (_, reply) = first.dedup_with_count().find(|&(count, _)| count * 10 >= FEWEST_STEPS * 9)?;
    let replies = steps.filter(|&(asked, answered)| {
        facts.family(answered) == reply && facts.family(asked) != reply
    });
    let delay = |(asked, answered)| {
        Some(Delay { length: between(facts.table, asked, answered)?, asked, answered })
    };
    Some(replies.filter_map(delay).collect_vec()).filter(|delays| delays.len() >= FEWEST_STEPS)
}

fn lead(facts: &Facts, delays: &[Delay]) -> Option<Lead> {
    let mut lengths = delays.iter().map(|it| it.length).collect_vec();
    let usual = *lengths.select_nth_unstable(delays.len() * 19 / 20 - 1).1;
    let is_coarse = lengths.iter().all(|length| length % SECOND == 0);
    let least = (LATE.0 * usual).max(if is_coarse { LEAST_ON_COARSE_CLOCK } else { LATE.1 });
    let late = delays.iter().filter(|it| it.length >= least).collect_vec();
    let &&Delay { length, asked, answered } = late.iter().rev().max_by_key(|it| it.length)?;
    let summary = format!(
        "{} came {} after {}{}, against {} or less as a rule. It is that late {}.",
        facts.quote(answered),
        facts.duration(answered, length),
        facts.quote(asked),
        facts.on_node(answered),
        facts.duration(answered, usual),
        times(late.len() as u32),
    );
    let lead = facts.lead(Kind::Silence, &late.iter().map(|it| it.answered).collect_vec(), summary);
    let weight = (0.6 + 0.05 * libm::log(length as f64 / least as f64)).min(0.8);
    Some(
        Lead { line: facts.line(answered), related: vec![facts.line(asked)], ..lead }
            .weighed(weight),
    )
}
