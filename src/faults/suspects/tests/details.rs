use super::*;

fn shown(stack: &CallStack) -> Vec<String> {
    let line = |frame: &StackFrame| {
        let at = frame.location.as_ref().map(|at| format!(":{}", at.line)).unwrap_or_default();
        let repeats = if frame.repeats > 1 { format!("*{}", frame.repeats) } else { String::new() };
        format!("{}{at}{repeats}", frame.function)
    };
    stack.frames.iter().map(line).collect()
}

fn parting(comparison: &Comparison) -> &ComparisonRow {
    &comparison.rows[comparison.parting.unwrap() - comparison.offset]
}

#[test]
fn the_backtrace_is_the_stack_on_which_the_evidence_shows() {
    let setup = "m.c:1 setup( m.c:10 copy( m.c:30 ) )";
    let analysed = analyse(trace(&[
        format!("fail: main( {setup} m.c:2 send( m.c:20 copy( m.c:30 m.c:31 ) ) )"),
        format!("pass: main( {setup} m.c:2 send( m.c:20 copy( m.c:30 ) ) )"),
    ]));
    let stack = analysed.backtrace("m.c:31");
    assert_eq!(shown(&stack), ["main:2", "send:20", "copy:31"]);
    assert_eq!((stack.run.as_str(), shown(&analysed.backtrace("copy"))), ("t1", shown(&stack)));
    assert_eq!(shown(&analysed.backtrace("setup")), ["main:1", "setup"]);
}

#[test]
fn the_commonest_stack_wins() {
    let analysed = analyse(repeated(&[
        (1, "fail: main( f( x ) )"),
        (2, "fail: main( a( b( f( x ) ) ) )"),
        (5, "pass: main( a( b( f() ) ) f() )"),
    ]));
    let stack = analysed.backtrace("x");
    assert_eq!(shown(&stack), ["main", "a", "b", "f"]);
    assert!(stack.summary.ends_with("in 2 of 3 failing runs."), "{}", stack.summary);
}

#[test]
fn a_stack_of_a_hundred_thousand_frames_is_folded_or_shortened() {
    let deep = |calls: &str| {
        let calls = calls.repeat(50_000);
        analyse(trace(&[format!("fail: main( {calls} g( x"), format!("pass: main( {calls} g(")]))
    };
    assert_eq!(shown(&deep("f( f( ").backtrace("x")), ["main", "f*100000", "g"]);
    let mutual = deep("even( odd( ");
    let frames = mutual.backtrace("x").shortened(4).frames;
    assert_eq!(
        frames.iter().map(|frame| frame.depth).collect::<Vec<_>>(),
        [0, 1, 100_000, 100_001]
    );
    assert_eq!(parting(&mutual.comparison("x", None, 9)).failing.as_ref().unwrap().depth, 100_002);
}

#[test]
fn questions_about_other_things_are_refused() {
    let Analysed { trace, suspects } = analyse(trace(&["fail: f()", "pass: g()"]));
    assert_eq!(
        suspects.find(&trace, "h"),
        Err(SuspectsError::UnknownSuspect { name: "h".into(), suggestion: String::new() })
    );
    let g = suspects.find(&trace, "g").unwrap();
    assert_eq!(suspects.backtrace(&trace, &g, None), Err(SuspectsError::NotReached("g".into())));
    let no_group = SuspectsError::UnknownGroup { group: 2, groups: 0 };
    assert_eq!(suspects.comparison(&trace, &g, Some(2), None, 9), Err(no_group));
}

#[test]
fn the_comparison_opens_at_the_suspect_and_not_at_the_first_difference() {
    let analysed = analyse(trace(&[
        "fail: main( read( a b ) work() work() work() f( 1 2 3 ) )",
        "pass: main( other() )",
        "pass: main( read( b ) work() work() work() f( 1 3 ) )",
        "pass: main( read( a b ) )",
    ]));
    let comparison = analysed.comparison("2", None, 6);
    assert_eq!((comparison.passing_run.as_str(), comparison.rows.len()), ("t3", 6));
    let row = parting(&comparison);
    let cell = row.failing.as_ref().unwrap();
    assert_eq!(
        (cell.name.as_str(), cell.number, cell.suspect, &row.passing),
        ("2", 14, true, &None)
    );
    assert!(comparison.summary.ends_with("part again at event 14 of the failing run."));
    assert_eq!(analysed.comparison("2", Some(15), 6).rows.len(), 2);
}

#[test]
fn threads_are_compared_with_their_like_whatever_their_names() {
    let analysed =
        analyse(trace(&["fail: #1 main( #2 work( a #1 x #2 b c", "pass: #2 main( x #7 work( a c"]));
    let comparison = analysed.comparison("b", None, 99);
    assert_eq!((comparison.thread.as_deref(), comparison.row_count), (Some("2"), 4));
    assert_eq!(analysed.backtrace("b").thread.as_deref(), Some("2"));
}

#[test]
fn of_long_runs_a_stretch_around_the_evidence_is_aligned() {
    let (early, filler) = ("y ".repeat(20_000), "g() ".repeat(30_000));
    let analysed = analyse(trace(&[
        format!("fail: main( {early} {filler} f( 1 2 3 ) {filler} )"),
        format!("pass: main( y y y {filler} f( 1 3 ) {filler} )"),
    ]));
    let comparison = analysed.comparison("1", None, 30);
    assert_eq!(parting(&comparison).failing.as_ref().unwrap().name, "2");
    assert_eq!(comparison.rows.iter().filter(|row| !row.same).count(), 1);
    assert!(comparison.row_count < 20_000 && comparison.summary.contains("runs are long"));
}
