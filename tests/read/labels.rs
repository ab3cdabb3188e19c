//! A label reaches its own run and no other.

use super::companions::labels;
use super::*;

/// Labels runs with these names by a report whose suite has `attributes` and these `tests`, each
/// a class, a name and what it holds.
fn by_report(attributes: &str, tests: &[[&str; 3]], runs: &[&str]) -> (String, String) {
    let test = |[class, name, inside]: &[&str; 3]| {
        format!(r#"<testcase classname="{class}" name="{name}">{inside}</testcase>"#)
    };
    let report = format!("<testsuite {attributes}>{}</testsuite>", tests.iter().map(test).join(""));
    let runs = runs.iter().map(|run| format!("# run {run}\n> f\n")).join("");
    let trace = read_all([input("runs", runs), input("report", report)]).unwrap();
    (labels(&trace), warnings(&trace))
}

const FAILS: &str = "<failure/>";

#[test]
fn a_label_never_lands_on_a_sibling() {
    for (failing, sibling) in [
        ("sign[-1]", "sign[1]"),
        ("sign[1]", "sign[-1]"),
        ("sign_-1", "sign_1"),
        ("fold[A]", "fold[a]"),
        ("Fold", "fold"),
        ("op[a+b]", "op[a*b]"),
        ("op a+b", "op a*b"),
        ("one[a/b]", "two[a/b]"),
        ("path[a/b]", "b"),
    ] {
        let (own, skipped) = (["m", failing, FAILS], ["m", sibling, "<skipped/>"]);
        for scope in ["", "m.py::"] {
            let runs = [failing, sibling].map(|name| format!("{scope}{name}"));
            let runs = [&*runs[0], &*runs[1]];
            assert_eq!(by_report("", &[own], &runs).0, "f-", "{runs:?}");
            assert_eq!(by_report("", &[skipped, own], &runs).0, "f-", "{runs:?}");
            assert_eq!(by_report("", &[skipped, own], &runs[1..]).0, "-", "{runs:?}");
        }
    }
    assert_eq!(by_report("", &[["m", "sign[-1]", FAILS]], &["sign[1]"]).0, "-");
    assert_eq!(by_report("", &[["t.a", "y", FAILS]], &["t/b.py::y"]).0, "-");
}

#[test]
fn files_named_after_siblings_find_their_own_or_none() {
    let tests = [["m", "sign[1]", ""], ["m", "sign[-1]", FAILS]];
    assert_eq!(by_report("", &tests, &["o/sign_1_.json", "o/sign_-1_.json"]).0, "pf");
    assert_eq!(by_report("", &tests, &["o/sign_1_.json", "o/sign__1_.json"]).0, "pf");
    let tests = [["m", "op[a+b]", ""], ["m", "op[a*b]", FAILS]];
    assert_eq!(by_report("", &tests, &["o/op_a_b_.json"]).0, "-");
}

#[test]
fn a_test_fails_if_one_of_its_sections_does() {
    let tests = [
        ["s.global", "reads", ""],
        ["s.global", "reads/empty/file", FAILS],
        ["s.global", "writes/twice", ""],
    ];
    assert_eq!(by_report("", &tests, &["reads", "writes"]), ("fp".into(), String::new()));
    assert_eq!(by_report("", &tests, &["file"]).0, "-");
}

#[test]
fn a_repeated_test_has_the_outcome_of_its_last_attempt() {
    let tests =
        [["m", "flaky", ""], ["m", "broken", ""], ["m", "flaky", ""], ["m", "broken", FAILS]];
    assert_eq!(by_report("tests='2'", &tests, &["flaky", "broken"]), ("pf".into(), String::new()));
    assert_eq!(by_report("name='pytest'", &tests, &["flaky fail", "flaky pass"]).0, "fp");
    // These are four tests, two of which share a name.
    assert_eq!(by_report("tests='4'", &tests, &["broken"]).0, "-");
}

#[test]
fn files_that_contradict_each_other_give_no_label() {
    let tables = [input("one", "a,pass\nb,pass\n"), input("two", "a,fail\nb,pass\n")];
    let runs = [input("runs", "# run a\n> f\n# run b\n> f\n")];
    assert_eq!(labels(&read_all([&runs[..], &tables].concat()).unwrap()), "-p");
}

#[test]
fn a_word_in_a_name_labels_only_where_it_can_mean_nothing_else() {
    let of = |names: &[&str]| {
        labels(&read_all(names.iter().map(|name| input(name, "> f\n")).collect_vec()).unwrap())
    };
    assert_eq!(of(&["adds", "rejects_and_must_fail.trace", "fail_fast", "parse_ok"]), "----");
    assert_eq!(of(&["should_pass", "should_fail"]), "--");
    assert_eq!(of(&["adds", "sums.fail.trace", "run-3-ok"]), "-fp");
    assert_eq!(of(&["adds_ok", "sums_failed"]), "pf");
}

#[test]
fn a_project_with_no_trace_is_not_taken_for_a_log() {
    let files = [("p/a.py", "import b\n"), ("p/CHANGELOG", "One\n"), ("p/logo.svg", "<svg/>\n")];
    let error = read_all(files.map(|(name, text)| input(name, text))).unwrap_err();
    assert!(error.to_string().contains("looks like source code"), "{error}");
}
