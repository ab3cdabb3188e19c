use super::*;
use crate::progress::QUIET;
use crate::trace::testing::trace;

#[test]
fn one_failing_and_one_passing_run_are_enough() {
    let trace = trace(&["pass: main( f( a.c:1 a.c:3 ) )", "fail: main( f( a.c:1 a.c:2 a.c:3 ) )"]);
    let suspects = Suspects::new(&trace, &SuspectSettings::default(), QUIET).unwrap();
    let top = suspects.top(&trace, None).unwrap();
    assert_eq!(top.name, "f");
    let frames = suspects.backtrace(&trace, &top, None).unwrap().frames;
    assert_eq!(frames.iter().map(|frame| &frame.function).collect::<Vec<_>>(), ["main", "f"]);
    assert_eq!(suspects.comparison(&trace, &top, None, None, 9).unwrap().parting, Some(3));
}
