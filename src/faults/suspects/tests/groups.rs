use super::*;

#[test]
fn two_bugs_get_a_ranking_each_and_both_lead_the_whole() {
    let analysed = analyse(repeated(&[
        (6, "fail: main( parse( 1 2 ) )"),
        (9, "fail: main( parse( 1 ) print( 5 6 ) )"),
        (1, "fail: main( print( 5 ) )"),
        (30, "pass: main( parse( 1 ) print( 5 ) )"),
        (30, "pass: main( parse( 1 ) )"),
    ]));
    let report = analysed.report();
    let groups: Vec<_> =
        report.groups.iter().map(|group| (group.failing, &*group.functions[0].name)).collect();
    assert_eq!(groups, [(10, "print"), (6, "parse")]);
    assert_eq!(report.groups[1].runs, ["t1", "t2", "t3", "t4", "t5", "t6"]);
    assert_eq!(names(&report.functions), ["print", "parse", "main"]);
    assert_eq!(
        report.functions[1].evidence,
        "`2` ran inside `parse` in 6 of 6 failing runs of group 2 and 0 of 60 passing."
    );
    assert_eq!(report.advice, [""; 0]);
    assert_eq!(analysed.suspects.top(&analysed.trace, Some(1)).unwrap().name, "parse");
    assert_eq!(analysed.comparison("parse", None, 9).failing_run, "t1");
}

#[test]
fn one_bug_with_two_symptoms_is_not_split() {
    let report = analyse(repeated(&[
        (8, "fail: main( parse( 1 2 ) print( 5 6 ) )"),
        (8, "fail: main( parse( 1 2 ) save( 7 8 ) )"),
        (2, "pass: main( parse( 1 2 ) )"),
        (40, "pass: main( parse( 1 ) print( 5 ) save( 7 ) )"),
    ]))
    .report();
    assert_eq!((report.groups.len(), &*report.functions[0].name), (0, "parse"));
}

#[test]
fn two_failing_runs_that_differ_are_not_two_bugs() {
    let runs = [(1, "fail: f( 1 2 3 )"), (1, "fail: f( 1 4 5 )"), (4, "pass: f( 1 )")];
    assert_eq!(analyse(repeated(&runs)).report().groups, []);
}

#[test]
fn the_recorded_example_with_two_faults_splits_by_fault() {
    let dates = analyse(recorded(include_bytes!("../../../../examples/recorded/dates.trace.zst")));
    let groups = dates.report().groups;
    assert_eq!(groups.len(), 2);
    for (group, (command, fault)) in
        groups.iter().zip([("workdays", "next_workday"), ("months", "clamp_day")])
    {
        assert!(group.runs.iter().all(|run| run.starts_with(command)), "{:?}", group.runs);
        assert_eq!(group.functions[0].name, fault);
    }
}
