//! What the segments show: odd rounds, lasting shifts, odd nodes and departures from a baseline.

use super::finding::{Kind, Severity};
use super::lead::Lead;
use crate::anomalies::{Anomalies, Oddity};
use crate::trace::Trace;
use crate::verdicts::Spot;

const MOST_ODD_ROUNDS: usize = 5;
/// A shift is put down to whatever else begins within this many lines of it.
const NEAR_SHIFT: u64 = 30;

pub fn find(trace: &Trace, anomalies: &Anomalies) -> Vec<Lead> {
    let summary = anomalies.summary();
    let at = |spot: Spot, kind, subject: &str, text: &str| {
        Lead::new(kind, spot.run, vec![spot.line], subject.into(), text.into())
    };
    let mut leads = Vec::new();
    if !summary.fits {
        return leads;
    }
    for (place, oddity) in (1..).zip(anomalies.oddities(trace, MOST_ODD_ROUNDS)) {
        let Oddity { spot, group, events, text, lines, count, is_clear } = oddity;
        let lead = Lead {
            subject: events,
            group,
            count,
            lines: lines.iter().map(|it| *it.start().max(&spot.line).min(it.end())).collect(),
            reach: lines,
            line: spot.line,
            ..at(spot, Kind::Order, "", &text)
        };
        leads.push(lead.weighed(if is_clear { 0.7 } else { 0.3 } + 0.2 / f64::from(place)));
    }
    for shift in &summary.shifts {
        let Some(spot) = anomalies.spot_of(shift.segment) else { continue };
        let reach = vec![spot.line.saturating_sub(NEAR_SHIFT)..=spot.line + NEAR_SHIFT];
        let subject =
            anomalies.verdict(shift.group, None, "").map(|it| it.events).unwrap_or_default();
        leads.push(Lead { reach, subject, ..at(spot, Kind::Shift, "", &shift.text) }.weighed(0.92));
    }
    for node in &summary.odd_nodes {
        leads.extend(
            anomalies
                .spot_of(node.segment)
                .map(|spot| at(spot, Kind::Node, &node.node, &node.text).weighed(0.91)),
        );
    }
    if let Some(check) = summary.baseline.as_ref().filter(|check| check.departs) {
        let first =
            trace.runs.iter().position(|run| !run.baseline).map(|run| Spot { run, line: 1 });
        if let Some(spot) = check.segment.and_then(|segment| anomalies.spot_of(segment)).or(first) {
            let text = format!("{} {}", check.text, check.differences[0]);
            let group = check.segment.and_then(|segment| anomalies.group_of(segment));
            let reach = vec![spot.line.saturating_sub(NEAR_SHIFT)..=spot.line + NEAR_SHIFT];
            leads.push(
                Lead { group, reach, ..at(spot, Kind::Departure, "rounds", &text) }
                    .rated(Severity::High, 1.0),
            );
        }
    }
    leads
}
