use super::*;

/// The evidence against the first function, from one failing and one passing run.
fn evidence(failing: &str, passing: &str) -> String {
    let report = analyse(trace(&[format!("fail: {failing}"), format!("pass: {passing}")])).report();
    let first = report.functions.first().unwrap_or_else(|| &report.points[0]);
    first.evidence.replace(" in 1 of 1 failing run and 0 of 1 passing.", "")
}

fn advice(runs: &[(usize, &str)]) -> String {
    analyse(repeated(runs)).report().advice.join("\n")
}

#[test]
fn both_labels_are_needed_and_baselines_have_none() {
    let error = |trace| Suspects::new(&trace, &SuspectSettings::default(), QUIET).unwrap_err();
    assert_eq!(error(trace(&["f()"])), SuspectsError::NoLabels);
    assert_eq!(error(trace(&["pass: f()", "f()"])), SuspectsError::NoFailingRun);
    let mut with_baseline = trace(&["fail: f()", "pass: g()"]);
    with_baseline.runs[1].baseline = true;
    assert_eq!(error(with_baseline), SuspectsError::NoPassingRun);
}

#[test]
fn unlabelled_runs_change_nothing() {
    let runs = ["fail: main( f( g() ) )", "pass: main( f() )", "main( h() f( g() ) )"];
    assert_eq!(analyse(trace(&runs)).report(), analyse(trace(&runs[..2])).report());
}

#[test]
fn a_wrong_branch_is_found_where_coverage_is_the_same() {
    // Every run covers every line. Only failing runs go from line 3 to line 2.
    let report = analyse(repeated(&[
        (12, "fail: main( f( a.c:1 a.c:2 a.c:3 a.c:2 a.c:4 ) g( a.c:9 ) )"),
        (40, "pass: main( f( a.c:1 a.c:2 a.c:3 a.c:4 ) g( a.c:9 ) )"),
    ]))
    .report();
    let point = &report.points[0];
    assert_eq!((report.functions[0].name.as_str(), point.function.as_deref()), ("f", Some("f")));
    assert_eq!(names(&report.points[..2]).iter().copied().max(), Some("a.c:3"));
    let line_3 = report.points.iter().find(|point| point.name == "a.c:3").unwrap();
    assert_eq!(
        line_3.evidence,
        "`a.c:3` was followed directly by `a.c:2` inside `f` in 12 of 12 failing runs and 0 of 40 passing."
    );
    assert_eq!(line_3.location.as_ref().map(|at| at.line), Some(3));
}

#[test]
fn each_kind_of_evidence_reads_as_a_sentence() {
    assert_eq!(evidence("f( 1 1 2 )", "f( 1 2 1 )"), "`1` ran twice in a row inside `f`");
    assert_eq!(evidence("f( 1 1 1 1 1 )", "f( 1 1 1 1 )"), "`1` ran inside `f`, at least 5 times,");
    assert_eq!(
        evidence("f( 1 1 1 1 )", "f( 1 1 1 1 1 )"),
        "`f` ran but reached `1` at most 4 times"
    );
    assert_eq!(evidence("f( 1", "f( 1 )"), "The run stopped inside `f`");
    assert_eq!(evidence("f()", "f( 1 )"), "`f` returned without a traced step");
    assert_eq!(evidence("f( 2 1 )", "f( 1 2 1 2 )"), "`f` began with `2`");
    assert_eq!(evidence("f( 1 2 1 )", "f( 1 2 1 2 )"), "`f` returned right after `1`");
    assert_eq!(evidence("1 2 1", "1 2 1 3 1 2 1"), "`1` ran but never led directly to `3`");
    assert_eq!(
        evidence("f( 1 g() 2 )", "f( 1 g() 3 1 2 )"),
        "`g` (called from `1`) was followed directly by `2` inside `f`"
    );
}

#[test]
fn suspects_with_the_same_evidence_tie() {
    let runs = [
        (3, "fail: main( f( 1 2 3 4 ) )"),
        (3, "fail: main( f( 1 2 3 4 ) g() )"),
        (9, "pass: main( g() )"),
    ];
    let report = analyse(repeated(&runs)).report();
    let ranks: Vec<_> = report.points.iter().map(|point| (point.rank, point.last_rank)).collect();
    assert_eq!(ranks, [(1, 4); 4]);
    assert!(
        advice(&[(2, "fail: 1 2 3 4 5"), (9, "pass: 0")]).contains("`3` and 2 more tie for first")
    );
}

#[test]
fn the_same_behaviour_under_both_labels_ties_everything() {
    let runs = [(2, "fail: main( f( g() g() ) )"), (7, "pass: main( f( g() g() ) )")];
    let report = analyse(repeated(&runs)).report();
    assert!(report.functions.iter().all(|function| (function.rank, function.last_rank) == (1, 3)));
    assert!(advice(&runs).starts_with("The runs cannot tell"));
}

#[test]
fn advice_names_what_is_missing_and_is_silent_otherwise() {
    let (bad, worse, good) = ("fail: f( 1 2 )", "fail: f( 1 2 2 )", "pass: f( 1 )");
    assert_eq!(advice(&[(3, bad), (3, worse), (20, good)]), "");
    assert!(
        advice(&[(30, bad), (27, worse), (3, good)]).contains("Nearly all runs fail (57 of 60)")
    );
    assert!(advice(&[(1, bad), (1, good)]).contains("only 1 passing run,"));
    assert!(advice(&[(1, bad), (9, good)]).contains("one failing run"));
    assert!(
        advice(&[(4, bad), (9, good), (1, "pass: f( 1 2 )")]).contains("same events as 4 of 4")
    );
    assert!(advice(&[(1, "fail: f( 1 ! 2 )"), (1, good)]).contains("Data was lost"));
    assert!(advice(&[(1, "fail:"), (1, "pass:")]).contains("no events"));
}

#[test]
fn patterns_span_neither_gaps_nor_threads_nor_lines() {
    for failing in ["1 2 ! 1 2", "#a 1 #b 1 #a 2 #b 2", "1 2 ; 1 2 ;"] {
        let report = analyse(trace(&[&format!("fail: {failing}"), "pass: 1 2 ; 1 2 ;"])).report();
        let is_followed = |point: &Suspect| {
            point.evidence.contains("by `1`") || point.evidence.contains("in a row")
        };
        assert!(!report.points.iter().any(is_followed), "{failing}: {:?}", report.points);
    }
}

#[test]
fn lesser_blocks_of_a_line_make_way_for_other_lines() {
    let runs = ["fail: f( a.c:1 a.c:1#2 a.c:2 )", "pass: f( a.c:1#2 a.c:2 )", "pass: f( a.c:2 )"];
    assert_eq!(names(&analyse(trace(&runs)).report().points), ["a.c:1", "a.c:2", "a.c:1#2"]);
}

#[test]
fn size_does_not_outweigh_evidence_even_where_most_runs_fail() {
    let many: String = (0..500).map(|point| format!("{point} ")).collect();
    let (failing, passing) =
        (format!("fail: big( {many} f( a b c ) )"), format!("pass: big( {many} f( a c ) )"));
    assert_eq!(analyse(repeated(&[(30, &failing), (1, &passing)])).report().functions[0].name, "f");
}

#[test]
fn a_report_is_searched_and_paged() {
    let analysed =
        analyse(trace(&["fail: main( Parse( 1 2 3 ) emit( 4 ) )", "pass: main( emit( 4 ) )"]));
    let query =
        ReportQuery { search: "pARSE".into(), offset: 1, limit: Some(1), ..ReportQuery::default() };
    let page = analysed.suspects.report(&analysed.trace, &query).unwrap();
    assert_eq!((page.function_count, page.point_count), (1, 3));
    assert_eq!((page.functions, &page.points[..]), (vec![], &analysed.report().points[1..2]));
}

#[test]
fn one_of_twenty_thousand_functions_is_found() {
    let run = |label, odd_one| {
        let call = |n| format!("f{n}( a {} b )", if n == odd_one { "odd" } else { "" });
        format!("{label}: main( {} )", (0..20_000).map(call).collect::<Vec<_>>().join(" "))
    };
    let report = analyse(trace(&[run("fail", 12_345), run("pass", -1)])).report();
    assert_eq!((report.functions[0].name.as_str(), report.function_count), ("f12345", 20_001));
}

#[test]
fn the_recorded_example_names_its_fault() {
    let semver =
        analyse(recorded(include_bytes!("../../../../examples/recorded/semver.trace.zst")));
    let report = semver.report();
    assert_eq!(report.functions[0].name, "caret_limit");
    assert_eq!(report.points[0].function.as_deref(), Some("caret_limit"));
    assert_eq!(report.groups, []);
}
