//! The evidence beside control flow, and the code that must not lead.

use super::*;

/// Runs as `name = events`.
fn named(runs: &[impl AsRef<str>]) -> Trace {
    let (names, runs): (Vec<_>, Vec<_>) =
        runs.iter().map(|run| run.as_ref().split_once(" = ").unwrap()).unzip();
    let mut trace = trace(&runs);
    trace.runs.iter_mut().zip(names).for_each(|(run, name)| run.name = name.into());
    trace
}

fn first(trace: Trace) -> Suspect {
    analyse(trace).report().functions.remove(0)
}

/// Two functions that control flow cannot tell apart.
fn twins(test: &str) -> Trace {
    named(&[
        &format!("{test} = fail: add_tax( a.py:1 a.py:2 ) round_cents( a.py:5 a.py:6 )"),
        "test_plain = pass: add_tax( a.py:1 ) round_cents( a.py:5 )",
    ])
}

#[test]
fn the_name_of_the_failing_test_breaks_a_tie() {
    assert_eq!(first(twins("test_it")).last_rank, 2);
    assert_eq!(first(twins("test_taxes")).name, "add_tax");
    let suspect = first(twins("TestRounding.halves"));
    assert_eq!(suspect.reasons, ["Its name shares `round` with a failing test's."]);
}

#[test]
fn an_accident_points_at_its_function_and_a_raised_error_only_at_its_line() {
    let with = |message| {
        let mut trace = twins("test_it");
        trace.runs[0].failure_mut().add_message(message);
        ["/lib/other.py:6", "/ci/a.py:6"]
            .iter()
            .for_each(|at| trace.runs[0].failure_mut().add_frame(at));
        first(trace)
    };
    let (accident, raised) = (with("TypeError: None"), with("ValueError: no"));
    assert_eq!([&accident.name, &raised.name], ["round_cents"; 2]);
    assert_eq!(accident.reasons, ["The error arose in it."]);
    assert_eq!(raised.reasons, ["The traceback passes through it."]);
    assert!(accident.score > raised.score);
}

#[test]
fn a_line_that_the_test_s_siblings_run_is_cleared() {
    let trace = named(&[
        "night_long = fail: f( a.py:1 a.py:2 ) g( a.py:5 a.py:6 )",
        "night_short = pass: f( a.py:1 a.py:2 ) g( a.py:5 )",
        "day = pass: f( a.py:1 ) g( a.py:5 a.py:6 )",
    ]);
    let suspect = first(trace);
    assert_eq!((suspect.name.as_str(), suspect.last_rank), ("g", 1));
}

/// Passing runs reach the fault too, and only the failing run has `before` and `after`.
fn beside_the_fault(test: &str, before: &str, after: &str) -> SuspectReport {
    let mut runs = vec![format!("t.py::{test} = fail: {before} cost( a.c:1 a.c:2 ) {after}")];
    runs.push("t.py::lucky = pass: cost( a.c:1 a.c:2 )".into());
    runs.extend(vec!["t.py::light = pass: cost( a.c:1 a.c:3 )".to_owned(); 3]);
    analyse(named(&runs)).report()
}

#[test]
fn what_only_shows_the_failure_does_not_lead() {
    assert_eq!(beside_the_fault("heavy", "", "other( a.c:8 a.c:9 )").functions[0].name, "other");
    for (before, after, why) in [
        ("", "m.Money.__repr__( a.c:8 pad( a.c:20 ) a.c:9 )", "word the failure"),
        ("", "operator<<( a.c:8 )", "word the failure"),
        ("", "assert_close( a.c:8 a.c:9 )", "assertion"),
        ("", "report( xmltest.cpp:8 xmltest.cpp:9 )", "test program"),
        ("", "yylex( lex.yy.c:8 lex.yy.c:9 )", "generated"),
        ("", "scan( a.c:100 a.c:900 )", "generated"),
        ("", "rates.<module>( rates.py:1 fill( rates.py:7 ) )", "set-up"),
        ("load_rates( a.c:8 a.c:9 )", "", "set-up"),
    ] {
        let report = beside_the_fault("heavy", before, after);
        assert_eq!(report.functions[0].name, "cost", "{before}{after}");
        assert_eq!(report.points[0].function.as_deref(), Some("cost"), "{before}{after}");
        assert!(report.functions[1..].iter().all(|it| it.reasons.concat().contains(why)), "{why}");
    }
    assert_eq!(
        beside_the_fault("test_repr", "", "__repr__( a.c:8 )").functions[0].name,
        "__repr__"
    );
}

#[test]
fn a_helper_that_only_failing_runs_call_comes_after_the_call() {
    let with = |test: &str| {
        let lines: String = (10..30).map(|line| format!("a.c:{line} ")).collect();
        let failing = format!("{test} = fail: price( a.c:1 a.c:2 refund( {lines} ) )");
        analyse(named(&[&failing, "t = pass: price( a.c:1 )"]))
    };
    let analysed = with("t");
    assert_eq!(names(&analysed.report().functions), ["price", "refund"]);
    let stack = analysed.suspects.likeliest_backtrace(&analysed.trace, &analysed.id("price"), None);
    assert_eq!(stack.unwrap().frames.len(), 2);
    assert_eq!(with("test_refund").report().functions[0].name, "refund");
}

#[test]
fn an_excluded_helper_leaves_its_evidence_with_the_call_that_showed_it() {
    let run = |label, inside| {
        format!("{label}: f( a.c:1 clamp( a.c:20 ) ) g( a.c:5 clamp( a.c:20 {inside} ) )")
    };
    let settings = SuspectSettings { exclude: vec!["clamp".into()], ..Default::default() };
    let report = analyse_with(trace(&[run("fail", "a.c:21"), run("pass", "")]), &settings).report();
    let point = &report.points[0];
    assert_eq!(
        (point.name.as_str(), point.last_rank, &*report.functions[0].name),
        ("a.c:5", 1, "g")
    );
    assert!(point.reasons[0].contains("`a.c:21` ran inside `clamp` in 1 of 1"), "{point:?}");
}

#[test]
fn the_lead_says_how_sure_the_ranking_is() {
    let level = |trace| analyse(trace).report().confidence.map(|it| it.level);
    assert_eq!(level(twins("test_it")), Some(Sureness::Low));
    assert_eq!(level(twins("test_add_tax")), Some(Sureness::High));
    assert_eq!(level(trace(&["fail: f() g()", "pass: f() g()"])), None);
}
