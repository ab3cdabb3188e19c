//! Each case of a test framework is a run, with no edit to the tests.

use crate::adapters::CLAMP;
use crate::project::{Project, Run};

const MONEY: &str = "\
#include <ostream>
struct Money { int cents; };
inline bool operator==(Money a, Money b) { return a.cents == b.cents; }
inline std::ostream &operator<<(std::ostream &out, Money m) { return out << m.cents << 'c'; }
#include \"clamp.c\"
";

fn cases(tests: &str, build: &str) -> (Vec<Run>, String) {
    let makefile = format!("check:\n\t{build} -o suite\n\t./suite\n");
    let files =
        [("clamp.c", CLAMP), ("money.h", MONEY), ("suite.cpp", tests), ("Makefile", &makefile)];
    let project = Project::of(&files);
    let (_, said) = project.test("");
    (project.runs("../traces"), said)
}

#[track_caller]
fn check(runs: &[Run], expected: &[&str], message: &str, place: &str) {
    assert_eq!(runs.iter().map(|run| &run.header).collect::<Vec<_>>(), expected);
    let failing = runs.iter().find(|run| run.header.ends_with("fail")).unwrap();
    let said = |line: &String| line.starts_with("failure ") && line.contains(message);
    assert!(failing.failure.iter().any(said), "{:?}", failing.failure);
    assert!(failing.failure.contains(&format!("failure-at {place}")), "{:?}", failing.failure);
    assert_eq!(failing.calls().matches("clamp(").count(), 1);
    assert!(!failing.calls().contains("operator<<"), "{}", failing.calls());
}

#[test]
fn googletest() {
    let tests = "#include <gtest/gtest.h>
        #include \"money.h\"
        TEST(Clamp, Small) { EXPECT_EQ(clamp(1), 1); }
        TEST(Clamp, Large) { EXPECT_EQ(Money{clamp(12)}, Money{10}); }
        TEST(Clamp, Skipped) { GTEST_SKIP(); }
        TEST(Clamp, DISABLED_Off) { FAIL(); }
        TEST(Clamp, Crashes) { clamp(2); abort(); }
        struct Each : testing::TestWithParam<int> {};
        TEST_P(Each, Stays) { EXPECT_EQ(clamp(GetParam()), GetParam()); }
        INSTANTIATE_TEST_SUITE_P(Low, Each, testing::Values(3));";
    let (runs, said) = cases(tests, "g++ suite.cpp -lgtest -lgtest_main -pthread");
    let expected = [
        "suite::Clamp.Small pass",
        "suite::Clamp.Large fail",
        "suite::Clamp.Crashes fail",
        "suite::Low/Each.Stays/0 pass",
    ];
    check(&runs, &expected, "Which is: 11c", "suite.cpp:4");
    assert!(said.contains("Clamp.Crashes: was killed by SIGABRT"), "{said}");
}

#[test]
fn catch2() {
    let tests = "#include <catch2/catch.hpp>
        #include \"money.h\"
        TEST_CASE(\"small, [or] less\") { CHECK(clamp(1) == 1); }
        TEST_CASE(\"large\", \"[tag]\") { CHECK(Money{clamp(12)} == Money{10}); }
        TEST_CASE(\"hidden\", \"[.]\") { FAIL(); }";
    let (runs, _) = cases(tests, "g++ suite.cpp -lCatch2WithMain");
    check(
        &runs,
        &["suite::small, [or] less pass", "suite::large fail"],
        "11c == 10c",
        "suite.cpp:4",
    );
}

#[test]
fn doctest() {
    let tests = "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
        #include <doctest/doctest.h>
        #include \"money.h\"
        TEST_CASE(\"skipped\" * doctest::skip()) { FAIL(\"\"); }
        TEST_CASE(\"*\") { CHECK(clamp(1) == 1); }
        TEST_CASE(\"large\") { CHECK(Money{clamp(12)} == Money{10}); }";
    let (runs, _) = cases(tests, "clang++ suite.cpp");
    check(&runs, &["suite::* pass", "suite::large fail"], "11c == 10c", "suite.cpp:6");
}

#[test]
fn unity_also_with_hidden_symbols_and_output_that_goes_to_a_file() {
    for (flags, redirect) in [("-fvisibility=hidden", ""), ("-DDETAILS", "> results")] {
        let project = Project::copy_of("tests/record/programs");
        project.write("clamp.c", CLAMP);
        let (_, said) = project.test(&format!(
            "-- sh -c 'cc {flags} unity_like.c clamp.c -o suite; ./suite {redirect}'"
        ));
        let runs = project.runs("../traces");
        let expected = ["suite::small pass", "suite::large fail", "suite::small pass"];
        assert_eq!(project.headers("../traces"), expected);
        if redirect.is_empty() {
            check(&runs, &expected, "large:FAIL: Expected 10", "unity_like.c:50");
        }
        assert!(
            said.contains("linked a call of `tracesift_begin_run` but never made it"),
            "{said}"
        );
    }
}
