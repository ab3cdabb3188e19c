use super::*;

/// The names of the ranked functions, in order of name.
fn ranked(failing: &str, exclude: &[&str]) -> Vec<String> {
    let exclude = exclude.iter().map(|&text| text.into()).collect();
    let settings = SuspectSettings { exclude, ..SuspectSettings::default() };
    let report = analyse_with(trace(&[&format!("fail: {failing}"), "pass:"]), &settings).report();
    let mut names: Vec<_> = report.functions.into_iter().map(|function| function.name).collect();
    names.sort();
    names
}

#[test]
fn tests_and_libraries_are_left_out_by_default() {
    let run = "test_calc.test_add( Calc_Add_Test::TestBody() add( src/calc.c:1 /usr/include/a.h:5 ) \
               std::sort() check( tests/util.c:3 ) get( C:\\py\\site-packages\\a.py:1 ) )";
    assert_eq!(ranked(run, &[]), ["add"]);
    let analysed = analyse(trace(&[&format!("fail: {run}"), "pass: add( src/calc.c:1 )"]));
    let report = analysed.report();
    assert_eq!(names(&report.points), ["src/calc.c:1"]);
    assert!(report.excluded.unwrap().starts_with("Left out 5 functions"));
    assert_eq!(analysed.backtrace("add").frames[0].function, "test_calc.test_add");

    let settings = SuspectSettings { default_excludes: false, ..SuspectSettings::default() };
    assert_eq!(analyse_with(analysed.trace, &settings).report().function_count, 6);
}

#[test]
fn defaults_never_hide_the_program_itself() {
    assert_eq!(ranked("main( test_ram() test_rom() )", &[]), ["main", "test_ram", "test_rom"]);
    assert_eq!(ranked("main( tests/a.c:1 )", &[]), ["main"]);
    assert_eq!(ranked("test_f( /tests/a.c:1 f( /tests/a.c:2 puts() ) )", &[]), ["f", "puts"]);
    assert_eq!(
        ranked("f( test_bit() test_bit() range_test() )", &[]),
        ["f", "range_test", "test_bit"]
    );
}

#[test]
fn patterns_match_names_files_and_folders() {
    let run = "main( log_a() f( lib/z/f.c:1 ) operator[]() )";
    assert_eq!(ranked(run, &["log_*", " ", "operator[]"]), ["f", "main"]);
    for pattern in ["f.c", "lib", "./lib/", "lib\\z\\*.c", "?"] {
        assert_eq!(ranked(run, &[pattern]), ["log_a", "main", "operator[]"], "{pattern}");
    }
}

#[test]
fn a_test_function_lends_nothing_to_what_it_calls() {
    let report = analyse(trace(&[
        "fail: test_a( new() f( 1 2 ) )",
        "pass: test_b( new() f( 1 ) )",
        "pass: test_c( new() )",
    ]))
    .report();
    assert_eq!(names(&report.functions), ["f", "new"]);
    assert_eq!(report.functions[1].evidence, "`new` ran in 1 of 1 failing run and 2 of 2 passing.");
}

#[test]
fn useless_patterns_are_reported_and_absurd_ones_refused() {
    let trace = trace(&["fail: f()", "pass: g()"]);
    let new =
        |exclude| Suspects::new(&trace, &SuspectSettings { exclude, ..Default::default() }, QUIET);
    let report = new(vec!["h".into()]).unwrap().report(&trace, &ReportQuery::default()).unwrap();
    assert_eq!(report.advice[0], "The exclusion pattern `h` matches nothing.");
    assert_eq!(new(vec!["h".into(); 999]).unwrap_err(), SuspectsError::TooManyPatterns(999));
    assert!(matches!(new(vec!["*".repeat(999)]), Err(SuspectsError::BadPattern { .. })));
}
