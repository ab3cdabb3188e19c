//! Finds where a node's behaviour changes for good, as in the thesis's case I.
//!
//! No outlier ranking can: behaviour that takes over the trace becomes the ordinary one.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use libm::log;

use super::Shift;
use super::alphabet::quoted;
use super::capture::Capture;
use super::lists::Lists;
use super::patterns::Pattern;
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

/// The prior of the group that took over, and of all that came with it.
const PRIORS: (f64, f64) = (0.5, 0.4);

/// Every node's shifts, in order. What came with the longest-lasting one joins the capture's
/// patterns, so that it is reviewed first.
pub fn find(capture: &mut Capture, trace: &Trace) -> Vec<Shift> {
    let plain =
        (0..capture.groups.len()).map(|group| capture.plain_patterns(group).map(|it| it as u32));
    let mut search = Search {
        capture,
        plain: plain.collect(),
        tallies: vec![Tally::default(); capture.patterns.all.len()],
    };
    let (of_nodes, mut changes) = (capture.segments.of_nodes(), Vec::new());
    for segments in of_nodes.iter() {
        let (mut stretches, most) = (vec![segments], changes.len() + MOST_PER_NODE);
        while changes.len() < most
            && let Some(stretch) = stretches.pop()
        {
            if let Some(change) = search.split(stretch) {
                stretches.extend([change.before, change.after]);
                changes.push(change);
            }
        }
    }
    changes.sort_by_key(|change| Reverse(change.after.len()));
    changes.truncate(MOST_LISTED);
    let mut shifts: Vec<_> = changes.iter().map(|change| change.describe(capture, trace)).collect();
    if let Some((change, shift)) = changes.first().zip(shifts.first()) {
        let (came, at) = (change.newcomers(capture), shift.segment as u32);
        capture.patterns.add(Pattern::Shifted(at), PRIORS.1, |group| came.contains(&group));
        capture.patterns.add(Pattern::TookOver(at), PRIORS.0, |group| group == shift.group);
    }
    shifts.sort_by_key(|shift| shift.segment);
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
    #[inline]
    fn try_split(&mut self, split: Split) {
        let excess = f64::from(self.so_far) - f64::from(self.total) * split.share;
        let distance = excess * excess * split.weight;
        if distance > self.best.0 {
            self.best = (distance, split.at, self.so_far);
        }
    }
}

/// A place to split a stretch.
#[derive(Clone, Copy)]
struct Split {
    at: usize,
    /// The share of the stretch that comes before it.
    share: f64,
    /// One over the variance of a count up to it, but for a constant. 0 too near either end.
    weight: f64,
}

impl Split {
    fn new(at: usize, length: usize) -> Self {
        let share = at as f64 / length as f64;
        let allowed = at >= SHORTEST_SIDE && at + SHORTEST_SIDE <= length;
        Self { at, share, weight: if allowed { 1.0 / (share * (1.0 - share)) } else { 0.0 } }
    }
}

struct Search<'a> {
    capture: &'a Capture,
    /// Each group's events and single steps.
    plain: Lists,
    /// By pattern. All zero between searches, so that a short stretch costs little.
    tallies: Vec<Tally>,
}

impl Search<'_> {
    /// The clearest lasting change in a stretch.
    fn split<'a>(&mut self, stretch: &'a [u32]) -> Option<Change<'a>> {
        let (capture, length) = (self.capture, stretch.len());
        let patterns = |&segment: &u32| {
            self.plain[capture.segments.group_at(segment)].iter().map(|&it| it as usize)
        };
        let mut seen = Vec::new();
        for pattern in stretch.iter().flat_map(patterns) {
            seen.extend((self.tallies[pattern].total == 0).then_some(pattern));
            self.tallies[pattern].total += 1;
        }
        for (at, segment) in stretch.iter().enumerate() {
            let around = [at, at + 1].map(|at| Split::new(at, length));
            for pattern in patterns(segment) {
                let tally = &mut self.tallies[pattern];
                tally.try_split(around[0]);
                tally.so_far += 1;
                tally.try_split(around[1]);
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
        let (before, after) = stretch.split_at(at);
        Some(Change { before, after, pattern }).filter(|change| clear && change.lasts(capture))
    }
}

/// Two stretches of a node's segments, and the pattern that tells them apart.
struct Change<'a> {
    before: &'a [u32],
    after: &'a [u32],
    pattern: usize,
}

impl Change<'_> {
    fn shows(&self, capture: &Capture, segment: u32) -> bool {
        capture.patterns.has(capture.segments.group_at(segment), self.pattern)
    }

    /// The pattern's share of the segments before and after.
    fn rates(&self, capture: &Capture) -> [f64; 2] {
        [self.before, self.after].map(|side| {
            let with = side.iter().filter(|&&segment| self.shows(capture, segment)).count();
            with as f64 / side.len() as f64
        })
    }

    /// The groups that come after the change and are on its new side.
    fn newcomers(&self, capture: &Capture) -> HashSet<usize> {
        let [before, after] = self.rates(capture);
        let new =
            self.after.iter().filter(|&&segment| self.shows(capture, segment) == (after > before));
        new.map(|&segment| capture.segments.group_at(segment)).collect()
    }

    /// Whether neither side has a spell of the other's behaviour of comparable length.
    fn lasts(&self, capture: &Capture) -> bool {
        let (Self { before, after, .. }, rates) = (self, self.rates(capture));
        let middle = (rates[0] + rates[1]) / 2.0;
        // A spell's length, from how far it strays past the middle (Kadane's largest sum).
        let longest_spell = |side: &[u32], towards: f64| {
            let (mut sum, mut most) = (0.0, 0.0);
            for &segment in side {
                let step = (f64::from(self.shows(capture, segment)) - middle) / (towards - middle);
                sum = f64::max(sum + step, 0.0);
                most = f64::max(most, sum);
            }
            most as usize
        };
        let (preview, relapse) = (longest_spell(before, rates[1]), longest_spell(after, rates[0]));
        preview * OUTLASTS <= after.len().min(2 * before.len())
            && relapse * OUTLASTS <= after.len().min(before.len()).max(after.len() / OUTLASTS)
    }

    fn describe(&self, capture: &Capture, trace: &Trace) -> Shift {
        let (Self { before, after, pattern }, Capture { alphabet, segments, groups, .. }) =
            (self, capture);
        let node = capture.node_name(trace, segments.all[after[0] as usize].node as usize);
        let shares = self.rates(capture).map(percent);
        let mut counts: HashMap<usize, [f64; 2]> = HashMap::default();
        for (side, stretch) in [before, after].into_iter().enumerate() {
            for &segment in *stretch {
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
            node.as_ref().map_or("behaviour".into(), |node| format!("node {}", quoted(node))),
            capture.phrase(*pattern),
            shares[1],
            shares[0],
            alphabet.phrases(&groups.events[group]),
            percent(rates(group).1),
            percent(rates(group).0),
        );
        Shift { segment, time: segments.all[segment - 1].time(), node, group, text }
    }
}
