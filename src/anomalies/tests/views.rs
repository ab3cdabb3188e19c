//! What the user is shown.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::trace::Label;
use crate::trace::testing::{notation, trace};

/// 299 usual lines, and `odd` as line 100.
fn with_one(odd: &str) -> (Trace, Anomalies, GroupDetail) {
    let mut lines = vec!["1 4 7 5 9".to_string(); 300];
    lines[99] = odd.into();
    let trace = sequences(&lines);
    let anomalies = analyse(&trace);
    let detail = anomalies.detail(&trace, anomalies.next_to_review().unwrap(), 0).unwrap();
    (trace, anomalies, detail)
}

#[test]
fn a_rare_event_is_the_reason_and_not_what_followed_it() {
    for odd in ["1 4 8 7 5 9", "1 4 8 5 9", "8 1 4 7 5 9", "1 4 7 8 9", "1 8 9"] {
        let (_, _, detail) = with_one(odd);
        let flagged = detail.alignment.iter().find(|step| step.surprising).unwrap();
        assert_eq!(flagged.event.as_deref(), Some("8"), "{odd}: {:?}", detail.reasons);
    }
}

#[test]
fn reasons_give_the_counts() {
    let says = |odd, sentence: &str| {
        let reasons = with_one(odd).2.reasons;
        assert!(reasons.iter().any(|reason| reason == sentence), "{reasons:?}");
    };
    says("1 4 5 7 9", "After 4, event 5 came next in 1 of 300 cases; usually 7.");
    says("1 4 7 7 5 9", "After 7, event 7 came next in 1 of 301 cases; usually 5.");
    says("1 4 7 8 5 9", "Event 8: 1 of 300 segments.");
}

#[test]
fn the_detail_aligns_marks_and_shows_the_lines_around() {
    let (_, _, detail) = with_one("1 4 7 8 5 9");
    let side = |side: &Option<String>| side.clone().unwrap_or("-".into());
    let row = |it: &AlignedStep| {
        format!("{}{}{}", side(&it.event), side(&it.ordinary), if it.surprising { "!" } else { "" })
    };
    assert_eq!(detail.alignment.iter().map(row).join(" "), "11 44 77 8-! 55 99");
    assert_eq!((detail.ordinary_count, detail.occurrence.line), (299, Some(100)));
    let raw = &detail.occurrence.raw;
    assert!(raw.iter().map(|line| line.number).eq(95..=105));
    let inside = raw.iter().filter(|line| line.inside).map(|line| &line.text).collect_vec();
    assert_eq!(inside, ["1 4 7 8 5 9"]);
}

#[test]
fn another_nodes_lines_are_not_part_of_a_segment() {
    let turn = |at, text| format!("00:{at:02}.000\tID:1\t{text}\n00:{at:02}.500\tID:2\t{text}\n");
    let log: String = (0..40)
        .zip(["woke up", "went to sleep"].iter().cycle())
        .map(|(at, text)| turn(at, text))
        .collect();
    let trace = parse("log", log);
    let segmenting = Segmenting::SplitBefore { event: "woke up".into() };
    let anomalies =
        Anomalies::new(&trace, &AnomalySettings { segmenting, ..Default::default() }, QUIET)
            .unwrap();
    let occurrence = anomalies.detail(&trace, 0, 2).unwrap().occurrence;
    let inside = occurrence.raw.iter().filter(|line| line.inside).map(|line| line.number);
    assert_eq!((occurrence.segment, inside.collect_vec()), (3, vec![5, 7]));
}

#[test]
fn the_filter_takes_an_event_a_run_of_events_or_text() {
    let anomalies = analyse(&trace(&["2 12 ; 12 2 ; 12 ; send Radio_on ;"]));
    let total = |filter: &str| {
        anomalies.groups(&GroupQuery { filter: filter.into(), ..Default::default() }).total
    };
    assert_eq!(["", "2", "12 2", "radio", "x"].map(total), [4, 2, 1, 1, 0]);
}

#[test]
fn the_timeline_keeps_the_worst_of_each_stretch() {
    let timeline = with_one("1 9").1.timeline(10);
    assert_eq!(timeline.points.len(), 10);
    assert_eq!(
        timeline.points.iter().max_by(|a, b| a.score.total_cmp(&b.score)).unwrap().segment,
        100
    );
    let marks = analyse(&trace(&["a b ; a ! b ; ^ a b ;"])).timeline(10).marks;
    let marks = marks.iter().map(|mark| (mark.segment, mark.kind)).collect_vec();
    assert_eq!(marks, [(2, TimelineMarkKind::Gap), (3, TimelineMarkKind::Reboot)]);
}

#[test]
fn the_map_parts_two_kinds_of_segment() {
    let anomalies = analyse(&sequences(&mote(1, 1000, "11 12 13 14 15", |at| at % 2 == 0)));
    let is_other =
        |point: &MapPoint| anomalies.group(point.group, true).unwrap().segments[0] % 2 == 1;
    let from_left = anomalies.map().into_iter().sorted_by(|a, b| a.x.total_cmp(&b.x));
    assert_eq!(from_left.map(|point| is_other(&point)).dedup().count(), 2);
}

#[test]
fn an_interrupt_is_a_hotter_spot_than_straight_code() {
    let spots = analyse(&sequences(&healthy(1, 2000))).hot_spots(100);
    let place = |event| spots.iter().position(|spot| spot.event == event).unwrap();
    assert!(place("20") < 3 && place("4") < place("2"));
    assert!(with_one("1 4 7 5 9").1.hot_spots(100).iter().all(|spot| spot.instability == 0.0));
}

#[test]
fn confirmed_bugs_become_failing_runs() {
    let (_, mut anomalies, detail) = with_one("1 9");
    assert!(anomalies.labelled().is_none());
    anomalies.review(&[anomalies.verdict(detail.group.id, Answer::Bug, "").unwrap()]);
    let labelled = anomalies.labelled().unwrap();
    let failing = labelled.runs.iter().filter(|run| run.label == Some(Label::Fail));
    let failing = failing.map(|run| (run.name.as_str(), notation(&labelled, labelled.events(run))));
    assert_eq!(failing.collect_vec(), [("segment 100", "1 9".into())]);
    assert_eq!(labelled.runs.len(), 300);
}

#[test]
fn an_empty_stream_is_a_warning() {
    let anomalies = analyse(&Trace::default());
    assert_eq!(anomalies.summary().warnings, ["There is no whole segment to rank yet."]);
    assert_eq!(anomalies.next_to_review(), None);
}

fn any_run() -> impl Strategy<Value = String> {
    let words =
        ["a", "a", "b", "b", "c", "d", "f(", "f()", ";", ";", "!", "^", "#1", "#2", "@5", "@90"];
    prop::collection::vec(prop::sample::select(words.to_vec()), 0..150)
        .prop_map(|words| words.join(" "))
}

fn any_segmenting() -> impl Strategy<Value = Segmenting> {
    prop::sample::select(vec![
        Segmenting::Auto,
        Segmenting::Lines,
        Segmenting::Runs,
        Segmenting::SplitAfter { event: "a".into() },
        Segmenting::SplitBefore { event: "f".into() },
        Segmenting::TimeGap { micros: 10 },
        Segmenting::Window { events: 3 },
        Segmenting::Call { function: "f".into() },
    ])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_segment_is_accounted_for_and_every_view_works(
        runs in prop::collection::vec(any_run(), 1..4),
        segmenting in any_segmenting(),
        [cut_ends, baseline, by_thesis, ignores] in any::<[bool; 4]>(),
    ) {
        let mut trace = trace(&runs);
        (trace.runs[0].cut_ends, trace.runs[0].baseline) = (cut_ends, baseline);
        let method = if by_thesis { AnomalyMethod::Thesis } else { AnomalyMethod::Adaptive };
        let ignore = ignores.then(|| "a".into()).into_iter().collect();
        let settings = AnomalySettings { method, segmenting, ignore, ..Default::default() };
        let mut anomalies = Anomalies::new(&trace, &settings, QUIET).unwrap();
        let reviewed = review(&mut anomalies, 11, |at| at % 3 == 0, |_| false).len();

        let (groups, summary) = (ranked(&anomalies), anomalies.summary());
        prop_assert_eq!(reviewed, groups.len().min(11));
        prop_assert_eq!(anomalies.tally().left, groups.len() - reviewed);
        let SetAside { gaps, reboots, ends } = summary.set_aside;
        let numbers = groups.iter().flat_map(|group| &group.segments).unique().count();
        prop_assert_eq!(numbers + gaps + reboots + ends, summary.segments);
        for group in &groups {
            prop_assert!(group.score.is_finite());
            let detail = anomalies.detail(&trace, group.id, usize::MAX).unwrap();
            prop_assert!(detail.alignment.iter().flat_map(|step| &step.event).eq(&group.events));
            prop_assert!(!detail.reasons.is_empty());
        }
        let on_the_map = |it: &MapPoint| (0.0..=1.0).contains(&it.x) && (0.0..=1.0).contains(&it.y);
        prop_assert_eq!(anomalies.map().into_iter().filter(on_the_map).count(), groups.len());
        prop_assert!(anomalies.timeline(7).points.len() <= 7);
        prop_assert!(anomalies.hot_spots(9).iter().all(|spot| spot.instability >= 0.0));
        prop_assert!(anomalies.labelled().is_none() || anomalies.tally().bugs > 0);
    }
}
