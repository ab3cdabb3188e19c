//! Finds where a node's behaviour changes for good, as in the thesis's case I.
//!
//! No outlier ranking can: behaviour that takes over the trace becomes the ordinary one.

use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools;
use libm::log;

use super::Shift;
use super::capture::Capture;
use super::stats::{Share, percent};
use crate::trace::Trace;
use crate::words::number;

/// The fewest segments on either side of a shift.
const SHORTEST_SIDE: usize = 12;
/// A pattern's share of the segments must move by this much.
const LEAST_CHANGE: f64 = 0.4;
/// The log-likelihood ratio that a shift needs, beyond the logarithm of the places tried.
const LEAST_EVIDENCE: f64 = 12.0;
/// Each side must last this many times as long as any spell of it on the other side. Otherwise the
/// device is only switching between modes.
const OUTLASTS: usize = 8;
const MOST_PER_NODE: usize = 8;
const MOST_LISTED: usize = 50;

/// Every node's shifts, in order.
pub fn find(capture: &Capture, trace: &Trace) -> Vec<Shift> {
    let mut search =
        Search { capture, tallies: vec![Tally::default(); capture.patterns.all.len()] };
    let mut shifts = Vec::new();
    for (node, segments) in capture.segments.of_nodes().iter().enumerate() {
        let (mut stretches, mut found) = (vec![segments], 0);
        while found < MOST_PER_NODE
            && let Some(stretch) = stretches.pop()
        {
            let Some((at, pattern)) = search.split(stretch) else { continue };
            let (before, after) = stretch.split_at(at);
            shifts.push(search.describe(before, after, pattern, capture.node_name(trace, node)));
            stretches.extend([before, after]);
            found += 1;
        }
    }
    shifts.sort_by_key(|shift| shift.segment);
    shifts.truncate(MOST_LISTED);
    shifts
}

/// One pattern along a stretch of segments.
#[derive(Clone, Copy, Default)]
struct Tally {
    total: u32,
    so_far: u32,
    /// The split that sets its shares furthest apart: how far, where, and the count before it.
    best: (f64, usize, u32),
}

impl Tally {
    fn try_split(&mut self, at: usize, length: usize) {
        if at >= SHORTEST_SIDE && at + SHORTEST_SIDE <= length {
            let (before, all) = (at as f64, length as f64);
            let excess = f64::from(self.so_far) * all - f64::from(self.total) * before;
            let distance = excess * excess / (before * (all - before));
            if distance > self.best.0 {
                self.best = (distance, at, self.so_far);
            }
        }
    }
}

struct Search<'a> {
    capture: &'a Capture,
    /// By pattern. All zero between searches, so that a short stretch costs little.
    tallies: Vec<Tally>,
}

impl Search<'_> {
    fn has(&self, segment: u32, pattern: usize) -> bool {
        let patterns = &self.capture.patterns.of_group[self.capture.segments.group_at(segment)];
        patterns.contains(&(pattern as u32))
    }

    fn share(&self, segments: &[u32], pattern: usize) -> Share {
        let with = segments.iter().filter(|&&segment| self.has(segment, pattern)).count();
        Share::new(with as f64, segments.len() as f64)
    }

    /// The clearest lasting change in a stretch: its index, and the pattern that shows it.
    fn split(&mut self, stretch: &[u32]) -> Option<(usize, usize)> {
        let (capture, length) = (self.capture, stretch.len());
        let patterns = |&segment: &u32| capture.plain_patterns(capture.segments.group_at(segment));
        let mut seen = Vec::new();
        for pattern in stretch.iter().flat_map(patterns) {
            seen.extend((self.tallies[pattern].total == 0).then_some(pattern));
            self.tallies[pattern].total += 1;
        }
        for (at, segment) in stretch.iter().enumerate() {
            for pattern in patterns(segment) {
                let tally = &mut self.tallies[pattern];
                tally.try_split(at, length);
                tally.so_far += 1;
                tally.try_split(at + 1, length);
            }
        }
        let changes = seen.into_iter().filter_map(|pattern| {
            let Tally { total, best: (_, at, early), .. } =
                std::mem::take(&mut self.tallies[pattern]);
            let before = Share::new(early, at as f64);
            let after = Share::new(total - early, (length - at) as f64);
            let large = at > 0 && (before.rate() - after.rate()).abs() >= LEAST_CHANGE;
            large.then(|| (before.contrast(after), at, pattern))
        });
        let (evidence, at, pattern) = changes.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let clear = evidence >= LEAST_EVIDENCE + log(length as f64);
        (clear && self.lasts(&stretch[..at], &stretch[at..], pattern)).then_some((at, pattern))
    }

    /// Whether neither side has a spell of the other's behaviour of comparable length.
    fn lasts(&self, before: &[u32], after: &[u32], pattern: usize) -> bool {
        let rates = [before, after].map(|side| self.share(side, pattern).rate());
        let middle = (rates[0] + rates[1]) / 2.0;
        // A spell's length, from how far it strays past the middle (Kadane's largest sum).
        let longest_spell = |side: &[u32], towards: f64| {
            let (mut sum, mut most) = (0.0, 0.0);
            for &segment in side {
                let step = (f64::from(self.has(segment, pattern)) - middle) / (towards - middle);
                sum = f64::max(sum + step, 0.0);
                most = f64::max(most, sum);
            }
            most as usize
        };
        longest_spell(before, rates[1]) * OUTLASTS <= after.len()
            && longest_spell(after, rates[0]) * OUTLASTS <= before.len().max(after.len() / OUTLASTS)
    }

    fn describe(
        &self,
        before: &[u32],
        after: &[u32],
        pattern: usize,
        node: Option<String>,
    ) -> Shift {
        let Capture { alphabet, segments, groups, .. } = self.capture;
        let mut counts: HashMap<usize, [f64; 2]> = HashMap::default();
        for (side, stretch) in [before, after].into_iter().enumerate() {
            for &segment in stretch {
                counts.entry(segments.group_at(segment)).or_default()[side] += 1.0;
            }
        }
        let rates = |group| {
            let [early, late] = counts[&group];
            (early / before.len() as f64, late / after.len() as f64)
        };
        let gain = |&group: &usize| rates(group).1 - rates(group).0;
        let by_id = counts.keys().copied().sorted_by_key(|&group| Reverse(group));
        let group = by_id.max_by(|a, b| gain(a).total_cmp(&gain(b))).unwrap_or_default();
        let segment = after[0] as usize + 1;
        let text = format!(
            "From segment {} on, {} changes for good: {} is in {} of segments, against {} before. \
             What took over is {} ({} of segments, against {}).",
            number(segment),
            node.as_ref().map_or("behaviour".into(), |node| format!("node {node}")),
            self.capture.phrase(pattern),
            percent(self.share(after, pattern).rate()),
            percent(self.share(before, pattern).rate()),
            alphabet.phrases(&groups.events[group]),
            percent(rates(group).1),
            percent(rates(group).0),
        );
        Shift { segment, time: segments.all[segment - 1].time(), node, group, text }
    }
}
