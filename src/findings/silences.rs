//! What should have come and did not: a hang, a periodic message that ceases, a reply that is late.

use foldhash::HashMap;
use itertools::Itertools;

use super::facts::Facts;
use super::finding::{Kind, Severity};
use super::lead::Lead;
use crate::log::time::{DAY, Form, MILLISECOND, MINUTE, SECOND};
use crate::log::{Look, Sense, Table};
use crate::words::{number, times};

/// A message needs this many beats to have a period, and this share of them within half of it.
const PERIODIC: (usize, f64) = (10, 0.8);
/// Faster lines are one print-out, and no beat.
const SHORTEST_PERIOD: i64 = 50 * MILLISECOND;
/// So many beats must be missed.
const MISSED: i64 = 8;
/// A silence must be this many times as long as any but the few longest.
const OUTLASTS: i64 = 8;
const FEW_LONGEST: usize = 3;
const FEWEST_STEPS: usize = 20;
/// What is odd in so many lines after a pause is a part of it.
const AFTERMATH: u64 = 5;
/// A longer jump is a clock being set.
const LONGEST_SILENCE: i64 = 20 * DAY;

pub fn find(facts: &Facts) -> Vec<Lead> {
    if facts.table.dial(facts.table.len()).is_none() {
        return Vec::new();
    }
    let beats = beats(facts);
    let ceased = beats.iter().filter_map(|beat| ceased(facts, beat));
    ceased.chain(pauses(facts, &beats)).chain(late_replies(facts)).collect()
}

/// The time between two rows, unless the clock was set or changed in between.
fn between(table: &Table, one: usize, next: usize) -> Option<i64> {
    let gap = table.stamp(next)?.checked_sub(table.stamp(one)?)?;
    if gap > MINUTE {
        let (dial, other) = (table.dial(one)?, table.dial(next)?);
        let stamp = table.stamp(one)?.saturating_sub(dial.offset);
        let was_unset = dial.form == Form::Clock && stamp < 5 * MINUTE && gap > 20 * MINUTE;
        (dial.form == other.form && !was_unset && gap < LONGEST_SILENCE).then_some(())?;
    }
    (gap >= 0).then_some(gap)
}

/// A message that one node prints at a steady pace.
struct Beat {
    rows: Vec<usize>,
    period: i64,
}

fn beats(facts: &Facts) -> Vec<Beat> {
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
    let mut all = Vec::new();
    for rows in facts.families.iter().filter(|rows| rows.len() >= PERIODIC.0) {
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
fn ceased(facts: &Facts, Beat { rows, period }: &Beat) -> Option<Lead> {
    let (table, first, last) = (facts.table, rows[0], rows[rows.len() - 1]);
    let end = (last..table.len()).rev().find(|&row| table.stamp(row).is_some())?;
    let (lasted, since) = (between(table, first, last)?, between(table, last, end)?);
    // Polling and retries are meant to stop, and so is what only the start prints.
    let is_meant = facts.alarm(last).is_some() || lasted < since / 10;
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
            table.node_count() > 2
                && between(table, row, end) >= Some(MISSED * period)
                && is_last_of_node(row)
        });
    let (silent, every, since) =
        (since, facts.duration(last, *period), facts.duration(last, since));
    Some(match last_words {
        Some(row) => {
            let summary = format!(
                "Output stops{} after {}, which came every {every}; the other nodes go on for {since}.",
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

/// Each node's longest silences, where they are far longer than all its others.
fn pauses(facts: &Facts, beats: &[Beat]) -> Vec<Lead> {
    let table = facts.table;
    // By node: its last stamped row, its number of steps, and its longest gaps with their rows.
    let mut nodes = vec![(None, 0, Vec::<(i64, usize, usize)>::new()); table.node_count()];
    for row in 0..table.len() {
        let (last, steps, longest) = &mut nodes[table.node(row) as usize];
        if table.restarts(row) || matches!(table.look(row), Look::Loss | Look::Host) {
            *last = None;
        }
        if table.stamp(row).is_some()
            && table.look(row) != Look::Loss
            && let Some(before) = last.replace(row)
            && let Some(gap) = between(table, before, row)
        {
            *steps += 1;
            if longest.len() <= FEW_LONGEST || longest.last().is_some_and(|it| gap > it.0) {
                longest.insert(longest.partition_point(|it| it.0 >= gap), (gap, before, row));
                longest.truncate(FEW_LONGEST + 1);
            }
        }
    }
    let lead = |(_, steps, longest): &(_, usize, Vec<(i64, usize, usize)>)| {
        let usual = longest.last().filter(|_| *steps >= FEWEST_STEPS)?.0;
        let is_odd = |it: &&(i64, usize, usize)| {
            let is_meant = [Sense::Prompt, Sense::Wake, Sense::Planned]
                .into_iter()
                .any(|sense| facts.says(it.1, sense));
            it.0 >= OUTLASTS * usual && it.0 >= 2 * SECOND && !is_meant
        };
        let odd = longest.iter().filter(is_odd).collect_vec();
        let &&(gap, before, after) = odd.first()?;
        let spans = |beat: &&Beat| {
            let at = beat.rows.partition_point(|&row| row <= before);
            table.node(beat.rows[0]) == table.node(before)
                && gap >= MISSED * beat.period
                && (PERIODIC.0..beat.rows.len().saturating_sub(2)).contains(&at)
                && between(table, beat.rows[at - 1], before) <= Some(2 * beat.period)
        };
        // A message that often stops for a while is one that the device prints only when busy.
        let is_habit = |beat: &Beat| {
            let gaps = beat
                .rows
                .iter()
                .tuple_windows()
                .filter_map(|(&one, &next)| between(table, one, next));
            gaps.filter(|&gap| gap >= MISSED * beat.period).nth(FEW_LONGEST - 1).is_some()
        };
        let beat = beats.iter().find(spans).filter(|beat| !is_habit(beat));
        let usually = match beat {
            Some(beat) => format!(
                "{} usually comes every {}",
                facts.quote(beat.rows[0]),
                facts.duration(before, beat.period)
            ),
            None => format!("other silences last up to {}", facts.duration(before, usual)),
        };
        let again = if odd.len() > 1 {
            format!(" It happens {}.", times(odd.len() as u32))
        } else {
            String::new()
        };
        let summary = format!(
            "Nothing was printed{} for {} after {}; {usually}.{again}",
            facts.on_node(before),
            facts.duration(before, gap),
            facts.quote(before)
        );
        let rows = odd.iter().map(|it| it.1).sorted().collect_vec();
        let reach = odd
            .iter()
            .map(|it| facts.line(it.1)..=facts.line(it.2) + AFTERMATH)
            .sorted_by_key(|it| *it.start())
            .collect();
        let lead = Lead {
            line: facts.line(before),
            related: vec![facts.line(after)],
            reach,
            ..facts.lead(Kind::Silence, &rows, summary)
        };
        // With no beat, the device may only have had nothing to do.
        Some(if beat.is_some() {
            lead.rated(Severity::High, 2.5)
        } else {
            lead.weighed(0.3 + 0.4 * facts.steadiness(before))
        })
    };
    nodes.iter().filter_map(lead).collect()
}

/// Steps from one message to the next that now and then take far longer than ever else.
fn late_replies(facts: &Facts) -> Vec<Lead> {
    const LATER: i64 = 20;
    const LEAST_DELAY: i64 = 200 * MILLISECOND;
    let table = facts.table;
    let mut next_of = vec![u32::MAX; table.len()];
    let mut last = vec![None; table.node_count()];
    for row in (0..table.len())
        .filter(|&row| facts.is_entry(row) || table.look(row) == Look::Loss || table.restarts(row))
    {
        let is_message = facts.is_entry(row) && !table.restarts(row);
        if let Some(before) = std::mem::replace(
            &mut last[table.node(row) as usize],
            facts.is_entry(row).then_some(row),
        )
        .filter(|_| is_message)
        {
            next_of[before] = row as u32;
        }
    }
    let late = |requests: &[u32]| {
        let steps = || {
            requests
                .iter()
                .map(|&row| (row as usize, next_of[row as usize] as usize))
                .filter(|it| it.1 < table.len())
        };
        // A reply is what nearly always comes next, so the first few show which it is.
        let counts: HashMap<_, _> =
            steps().take(FEWEST_STEPS).counts_by(|it| facts.family(it.1)).into_iter().collect();
        let (&reply, _) = counts.iter().find(|it| {
            *it.1 * 10 >= FEWEST_STEPS * 9 && *it.0 != facts.family(requests[0] as usize)
        })?;
        let replies = steps().filter(|it| facts.family(it.1) == reply);
        let delays = replies
            .filter_map(|(asked, row)| Some((between(table, asked, row)?, asked, row)))
            .collect_vec();
        let mut sorted = delays.iter().map(|it| it.0).collect_vec();
        let at = (sorted.len() >= FEWEST_STEPS).then(|| sorted.len() * 19 / 20 - 1)?;
        let usual = *sorted.select_nth_unstable(at).1;
        // A clock of whole seconds makes some of any steps look long.
        let is_coarse = delays.iter().all(|it| it.0 % SECOND == 0);
        let least = (LATER * usual).max(if is_coarse { 5 * SECOND } else { LEAST_DELAY });
        let odd = delays.iter().filter(|it| it.0 >= least).collect_vec();
        let &&(delay, asked, worst) = odd.iter().rev().max_by_key(|it| it.0)?;
        let summary = format!(
            "{} came {} after {}{}, against {} or less as a rule. It is that late {}.",
            facts.quote(worst),
            facts.duration(worst, delay),
            facts.quote(asked),
            facts.on_node(worst),
            facts.duration(worst, usual),
            times(odd.len() as u32),
        );
        let rows = odd.iter().map(|it| it.2).collect_vec();
        let lead = Lead {
            line: facts.line(worst),
            related: vec![facts.line(asked)],
            ..facts.lead(Kind::Silence, &rows, summary)
        };
        Some(lead.weighed((0.6 + 0.05 * libm::log(delay as f64 / least as f64)).min(0.8)))
    };
    facts.families.iter().filter(|rows| rows.len() >= FEWEST_STEPS).filter_map(late).collect()
}
