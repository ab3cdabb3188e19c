//! What is ranked first, and how verdicts move it.

use super::*;
use crate::svm::KernelShape;

fn now_and_then(at: usize) -> bool {
    at % 100 == 50
}

#[test]
fn each_kind_of_bug_comes_before_rare_interrupts() {
    let kinds = [
        ("1 3 2 4 6 9", "odd order"),
        ("1 2 3 4 9", "a missing event"),
        ("1 2 3 4 6 6 9", "an event too many"),
        ("1 2 3 4 5 4 5 4 5 4 5 4 6 9", "a retry too many"),
        ("1 2 3 4 5 6 9", "a retry that never sends"),
    ];
    for (seed, (bug, kind)) in (0..).zip(kinds) {
        let mut anomalies = analyse(&sequences(&mote(seed, 3000, bug, now_and_then)));
        let all = ranked(&anomalies).iter().filter(|it| is_buggy(it, &now_and_then)).count();
        let found = review(&mut anomalies, all + 5, now_and_then, |_| false);
        assert!(found[..4].contains(&true) && bugs(&found) == all, "{kind}: {found:?}");
    }
}

#[test]
fn a_single_oddity_in_a_clean_stream_comes_first() {
    for odd in ["1 3 2 4 9", "1 2 4 9", "1 2 3 3 4 9", "1 2 3 8 4 9"] {
        for length in [20, 20_000] {
            let usual = ["1 2 3 4 9", "1 2 3 4 7 9", "1 5 2 3 4 9"].into_iter().cycle();
            let mut lines: Vec<String> = usual.take(length).map(String::from).collect();
            lines[10] = odd.into();
            assert_eq!(ranked(&analyse(&sequences(&lines)))[0].segments, [11], "{odd}, {length}");
        }
    }
}

#[test]
fn a_second_bug_is_found_after_the_first() {
    let other = |at| at % 100 == 70;
    let mut lines = mote(1, 3000, "1 2 3 4 9", now_and_then);
    let second = mote(2, 3000, "1 2 4 3 6 9", other);
    (0..3000).filter(|&at| other(at)).for_each(|at| lines[at] = second[at].clone());
    let is_bug = |at| now_and_then(at) || other(at);
    let mut anomalies = analyse(&sequences(&lines));
    let all = ranked(&anomalies).iter().filter(|group| is_buggy(group, &is_bug)).count();
    assert_eq!(bugs(&review(&mut anomalies, all + 8, is_bug, |_| false)), all);
}

#[test]
fn one_wrong_verdict_does_not_wreck_the_ranking() {
    let mut anomalies = analyse(&sequences(&mote(3, 3000, "1 2 3 4 9", now_and_then)));
    let right = bugs(&review(&mut anomalies, 20, now_and_then, |_| false));
    assert!(right >= 6);
    for wrong in 0..20 {
        let found = review(&mut anomalies, 20, now_and_then, |at| at == wrong);
        assert!(bugs(&found) + 1 >= right, "review {wrong}: {found:?}");
    }
}

#[test]
fn the_ranking_depends_on_the_verdicts_alone() {
    let trace = sequences(&mote(4, 1000, "1 2 3 4 9", now_and_then));
    for make in [analyse, |trace: &Trace| thesis(trace, 2)] {
        let (mut used, mut fresh) = (make(&trace), make(&trace));
        let first = ranked(&used);
        let answer = |at: usize| [Answer::Benign, Answer::Bug, Answer::Benign][at % 3];
        let verdict = |at: usize| used.verdict(first[at].id, answer(at), "").unwrap();
        let verdicts: Vec<_> = (0..12).map(verdict).collect();
        review(&mut used, 25, now_and_then, |_| false);
        used.review(&verdicts);
        fresh.review(&verdicts);
        assert_eq!(ranked(&used), ranked(&fresh));
        assert_ne!(ranked(&used)[20].score, first[20].score);
        used.review(&[]);
        assert_eq!(ranked(&used), first);
    }
}

#[test]
fn a_skip_teaches_nothing_and_is_not_offered_again() {
    let mut anomalies = analyse(&sequences(&healthy(5, 500)));
    let before = ranked(&anomalies);
    anomalies.review(&[anomalies.verdict(before[0].id, Answer::Skip, "").unwrap()]);
    assert!(ranked(&anomalies).iter().map(|it| it.score).eq(before.iter().map(|it| it.score)));
    assert_eq!(anomalies.next_to_review(), Some(before[1].id));
}

#[test]
fn verdicts_survive_more_data_new_names_and_ignored_events() {
    let verdict = |events: &str, answer, note: &str| Verdict {
        events: events.split(' ').map(String::from).collect(),
        answer: Some(answer),
        note: note.into(),
        ..Verdict::default()
    };
    let verdicts = [
        verdict("1 2 3 4 6 9", Answer::Bug, ""),
        verdict("1 2 20 3 4 6 9", Answer::Benign, "Only a tick"),
        verdict("1 99", Answer::Bug, ""),
    ];
    let names = [("20", "tick"), ("2", "lock")].map(|(own, shown)| (own.into(), shown.into()));
    let settings =
        AnomalySettings { ignore: vec!["tick".into()], names: names.into(), ..Default::default() };
    let mut anomalies = Anomalies::new(&sequences(&healthy(6, 900)), &settings, QUIET).unwrap();
    anomalies.review(&verdicts);
    let ReviewTally { bugs, benign, unmatched, .. } = anomalies.tally();
    assert_eq!((bugs, benign, unmatched), (1, 0, 1));
    let query = GroupQuery { filter: "only A".into(), ..Default::default() };
    let noted = anomalies.groups(&query).groups.remove(0);
    assert_eq!(noted.events, ["1", "lock", "3", "4", "6", "9"]);
    assert_eq!(anomalies.verdict(noted.id, Answer::Bug, "").unwrap(), verdicts[0]);
}

#[test]
fn the_thesis_fits_again_after_ten_verdicts_without_the_benign() {
    let lines = healthy(7, 600);
    let mut anomalies = thesis(&sequences(&lines), 3);
    let first = ranked(&anomalies);
    let benign = |group: &Group| anomalies.verdict(group.id, Answer::Benign, "").unwrap();
    let verdicts: Vec<_> = first[..10].iter().map(benign).collect();
    anomalies.review(&verdicts[..9]);
    assert_eq!(ranked(&anomalies)[9].score, first[9].score);
    anomalies.review(&verdicts);
    // The scores are those of a stream that never had the benign segments.
    let is_left = |at: &usize| first[..10].iter().all(|group| !group.segments.contains(&(at + 1)));
    let left: Vec<_> = (0..lines.len()).filter(is_left).map(|at| lines[at].clone()).collect();
    let KernelShape::Rbf { gamma } = anomalies.thesis_problem().unwrap().shape else { panic!() };
    let settings = AnomalySettings {
        method: AnomalyMethod::Thesis,
        depth: 3,
        gamma: Some(gamma),
        ..Default::default()
    };
    let expected = ranked(&Anomalies::new(&sequences(&left), &settings, QUIET).unwrap()).remove(0);
    let next = anomalies.group(anomalies.next_to_review().unwrap(), false).unwrap();
    assert_eq!(next.events, expected.events);
    assert!((next.score - expected.score).abs() < 0.01, "{} {}", next.score, expected.score);
}

#[test]
fn only_depth_shows_the_thesis_an_odd_order() {
    let mut lines = ["1 2 3 4 9", "1 2 3 5 9"]
        .map(String::from)
        .into_iter()
        .cycle()
        .take(99)
        .collect::<Vec<_>>();
    lines.push("1 3 2 4 9".into());
    let scores = |depth| {
        let groups = ranked(&thesis(&sequences(&lines), depth));
        [1, 100].map(|first| groups.iter().find(|it| it.segments[0] == first).unwrap().score)
    };
    assert!((scores(0)[1] - scores(0)[0]).abs() < 1e-6);
    assert!(scores(1)[1] > scores(1)[0] + 0.1);
}
