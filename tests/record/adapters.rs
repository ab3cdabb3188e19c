//! `tracesift test`, on small projects of each kind.

use serde_json::Value;

use crate::project::Project;

/// Its fault is in line 3.
pub const CLAMP: &str = "\
int clamp(int n) {
    if (n > 10)
        return 11;
    return n;
}
";

/// Prints `clamp` of its argument, and exits with 1 if that is over 10.
pub const TOOL: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int clamp(int);
int main(int argc, char **argv) {
    int n = clamp(atoi(argv[1]));
    if (n == -1) pause();
    if (n == -2) abort();
    if (n == -3) _exit(0);
    printf("%d\n", n);
    return n == -77 ? 77 : n > 10;
}
"#;

pub fn clamp(files: &[(&str, &str)]) -> Project {
    Project::of(&[&[("clamp.c", CLAMP), ("tool.c", TOOL)], files].concat())
}

impl Project {
    /// Runs `tracesift test`, which must leave the project as it was. Gives its JSON and what it said.
    #[track_caller]
    pub fn test(&self, arguments: &str) -> (Value, String) {
        let list = "find . -printf '%p %s %T@\\n' | sort";
        let before = self.run(list);
        let (output, said) =
            self.exits(0, &format!("tracesift test --json -o ../traces --overwrite {arguments}"));
        assert_eq!(self.run(list), before, "the project was changed");
        (serde_json::from_str(&output).unwrap(), said)
    }
}

fn top(report: &Value, kind: &str) -> String {
    report[kind][0]["name"].as_str().unwrap().into()
}

const CMAKE: &str =
    "cmake_minimum_required(VERSION 3.22)\nproject(clamp C)\nadd_executable(tool tool.c clamp.c)\n";

#[test]
fn ctests_properties_are_kept() {
    let lists = r#"
        file(WRITE ${CMAKE_SOURCE_DIR}/generated.h "")
        option(CLAMP_BUILD_TESTS "" OFF)
        option(CLAMP_DOCS "" ON)
        if(CLAMP_DOCS)
          message(FATAL_ERROR "no tool for documents")
        endif()
        if(CLAMP_BUILD_TESTS)
          enable_testing()
          add_executable(extra EXCLUDE_FROM_ALL tool.c clamp.c)
          function(check name script)
            add_test(NAME ${name} COMMAND sh -c "${script}" $<TARGET_FILE:tool>)
            set_tests_properties(${name} PROPERTIES LABELS all ${ARGN})
          endfunction()
          check(cleans "rm made && $0 1" FIXTURES_CLEANUP made)
          check(uses "$0 `cat made`" FIXTURES_REQUIRED made)
          check(makes "echo 2 > made && $0 1" FIXTURES_SETUP made)
          check(breaks "$0 11" FIXTURES_SETUP broken)
          check(lacks "$0 1" FIXTURES_REQUIRED broken)
          check(placed "test -f tool.c && touch left && $0 $N$M" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}
                ENVIRONMENT N=1 ENVIRONMENT_MODIFICATION N=string_prepend:0)
          check(matches "$0 12" PASS_REGULAR_EXPRESSION "^1.")
          check(forbidden "$0 5" FAIL_REGULAR_EXPRESSION "[4-6]")
          check(inverted "$0 12" WILL_FAIL ON)
          check(skipped "$0 -77" SKIP_RETURN_CODE 77)
          check(disabled "$0 12" DISABLED ON)
          check(hangs "$0 -1" TIMEOUT 2)
          add_test(NAME extra COMMAND extra 3)
        endif()"#;
    let project = clamp(&[("CMakeLists.txt", &format!("{CMAKE}{lists}"))]);
    let (_, said) = project.test("--jobs 2");
    let mut runs = project.headers("../traces");
    runs.sort();
    let expected = "breaks fail, cleans pass, extra pass, forbidden fail, hangs fail, inverted pass, \
                    makes pass, matches pass, placed pass, uses pass";
    assert_eq!(runs.join(", "), expected);
    for words in
        ["detected CMake", "-DCLAMP_BUILD_TESTS=ON", "`breaks` failed", "FAIL hangs: timed out"]
    {
        assert!(said.contains(words), "{words}: {said}");
    }

    // The build is kept, and follows an edit even where the file's time goes back.
    project.run("sed -i s/11/10/ clamp.c; touch -d 2001-01-01 clamp.c");
    let (report, said) = project.test("-- ctest -R 'breaks|lacks|extra'");
    assert_eq!(project.headers("../traces"), ["breaks pass", "lacks pass", "extra pass"]);
    assert!(said.contains("no test failed") && !said.contains("changed after"), "{said}");
    assert_eq!(report["functions"], serde_json::json!([]));
}

#[test]
fn a_script_that_checks_many_processes_gives_a_run_for_each() {
    let script = r#"for n in $(seq 0 11) 3; do
        [ "$($1 $n)" -le 10 ] || { echo "FAILED: $n is not clamped"; status=1; }
    done; echo "12 passed, 1 failed"; exit $status"#;
    let lists = "enable_testing()\nadd_test(NAME spec COMMAND sh ${CMAKE_SOURCE_DIR}/spec.sh $<TARGET_FILE:tool>)";
    let project = clamp(&[("CMakeLists.txt", &format!("{CMAKE}{lists}")), ("spec.sh", script)]);
    // Only the script knows which is wrong.
    project.run("sed -i 's/: n > 10/: 0/' tool.c");
    let (report, _) = project.test("");
    let runs = project.headers("../traces");
    assert_eq!(runs.len(), 13);
    assert_eq!(
        runs.iter().filter(|run| run.ends_with("fail")).collect::<Vec<_>>(),
        ["spec::tool 11 fail"]
    );
    assert_eq!(top(&report, "points"), "clamp.c:3");
}

#[test]
fn tests_that_ctest_does_not_list_at_the_top_are_still_found() {
    let below = "enable_testing()\nadd_test(NAME below COMMAND tool 1)";
    let project = clamp(&[
        ("CMakeLists.txt", CMAKE),
        ("Makefile", "test:\n\tcc *.c; ./a.out 1\n"),
        ("more/CMakeLists.txt", below),
    ]);
    project.write("more/main.c", "int clamp(int); int main(void) { return clamp(0); }");
    for (added, run) in [
        ("", "a.out 1 pass"),
        ("add_executable(unit_tests more/main.c clamp.c)", "unit_tests pass"),
        ("add_subdirectory(more)", "below pass"),
    ] {
        project.write("CMakeLists.txt", &format!("{CMAKE}{added}"));
        project.test("");
        assert_eq!(project.headers("../traces"), [run]);
    }
}

#[test]
fn mesons_properties_are_kept() {
    let build = "
        project('clamp', 'c')
        tool = executable('tool', 'tool.c', link_with: shared_library('clamp', 'clamp.c'), build_by_default: false)
        sh = find_program('sh')
        if get_option('tests')
          test('small', tool, args: '1', is_parallel: false)
          test('large', tool, args: '12')
          test('crash', tool, args: '-2', suite: 'crashes')
          test('known', sh, args: ['-c', '$0 1; false', tool], should_fail: true)
          test('skipped', tool, args: '-77')
          test('placed', sh, args: ['-c', 'test -f tool.c && $0 $N', tool], env: ['N=2'], workdir: meson.current_source_dir())
          test('tap', sh, args: ['-c', 'echo 1..1; $0 13 >&2; echo not ok 1', tool], protocol: 'tap')
        endif";
    let options = "option('tests', type: 'boolean', value: false)";
    let project = clamp(&[("meson.build", build), ("meson_options.txt", options)]);
    let (report, _) = project.test("-- meson test --no-suite crashes");
    let expected = ["small pass", "large fail", "known pass", "placed pass", "tap fail"];
    assert_eq!(project.headers("../traces"), expected);
    assert_eq!(top(&report, "points"), "clamp.c:3");
}

#[test]
fn cargo_tests_are_traced_down_to_lines() {
    let library = "\
#[derive(PartialEq)]
pub struct Cents(pub u32);
impl std::fmt::Debug for Cents {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, \"{}c\", self.0)
    }
}
pub fn fare(stops: u32) -> Cents {
    if stops > 10 {
        return Cents(base(0));
    }
    Cents(base(0) + base(1) + stops)
}
fn base(depth: u32) -> u32 {
    if depth == 0 { 50 } else { base(depth - 1) }
}
#[test]
fn inside() {
    assert_eq!(base(0), 50);
}
";
    let tests = "use fares::*;
        #[test] fn near() { assert_eq!(fare(1), Cents(101)); }
        #[test] fn far() { assert_eq!(fare(11), Cents(110)); }
        #[test] #[ignore] fn ignored() { fare(12); panic!() }
        #[test] #[should_panic] fn refuses() { fare(2); panic!() }
        #[test] fn placed() { fare(3); std::fs::write(\"tests/left\", std::env::var(\"CARGO_PKG_NAME\").unwrap()).unwrap() }";
    let project = Project::of(&[
        ("Cargo.toml", "[package]\nname = 'fares'\nedition = '2021'\n[workspace]\n"),
        ("build.rs", "fn main() {}"),
        ("src/lib.rs", library),
        ("tests/trips.rs", tests),
    ]);
    let (report, _) = project.test("");
    let runs = project.runs("../traces");
    let headers: Vec<_> = runs.iter().map(|run| &run.header).collect();
    let expected = [
        "fares::inside pass",
        "trips::far fail",
        "trips::near pass",
        "trips::placed pass",
        "trips::refuses pass",
    ];
    assert_eq!(headers, expected);
    assert_eq!(
        (top(&report, "functions"), top(&report, "points")),
        ("fares::fare".into(), "src/lib.rs:10".into())
    );
    assert!(
        runs[2].calls().replace("fares::", "").contains("fare( base( ) base( base( ) ) )"),
        "{}",
        runs[2].calls()
    );
    assert!(!runs[0].calls().contains("main"), "{}", runs[0].calls());
    assert!(!runs[1].calls().contains("fmt"), "{}", runs[1].calls());
    assert!(runs[1].failure.contains(&"failure   left: 50c".into()), "{:?}", runs[1].failure);
    assert!(
        runs[1].failure.contains(&"failure-at tests/trips.rs:3".into()),
        "{:?}",
        runs[1].failure
    );
}

#[test]
fn what_stops_a_test_run_is_named_with_what_to_do() {
    let broken = [("CMakeLists.txt", CMAKE), ("clamp.c", "int clamp(")];
    let make = [("Makefile", "check:\n\tcc tool.c clamp.c\n"), ("clamp.c", "int clamp(")];
    let cases: [(&[_], &str, &[&str]); 7] = [
        (&[], "", &["found no CMake", "tracesift test -- "]),
        (&broken, "", &["does not build", " clamp.c:1:", "build.log"]),
        (&make, "", &["does not build", " clamp.c:1:"]),
        (&broken[..1], "", &["found no tests", "-D NAME=VALUE"]),
        (&[], "-- true", &["found no test that runs", "must itself build"]),
        (&[], "-- ./none", &["cannot run `./none`"]),
        (&[("pytest.ini", "")], "", &["pytest collects none"]),
    ];
    for (files, arguments, advice) in cases {
        let (_, said) = clamp(files).exits(2, &format!("tracesift test {arguments}"));
        assert!(advice.iter().all(|words| said.contains(words)), "{said}");
    }
}

#[test]
fn the_recipe_for_ci_leaves_a_summary_sarif_and_a_link() {
    let manual =
        std::fs::read_to_string(format!("{}/docs/failing-tests.md", crate::project::REPOSITORY))
            .unwrap();
    let recipe = manual.split_once("run: |\n").unwrap().1.lines();
    let recipe: Vec<_> = recipe.take_while(|line| line.starts_with("    ")).collect();
    let project =
        clamp(&[("Makefile", "check:\n\tcc tool.c clamp.c\n\t./a.out 1\n\t./a.out 12\n")]);
    project.run(&format!("GITHUB_STEP_SUMMARY=summary.md\n{}", recipe.join("\n")));
    let summary = project.read("summary.md");
    assert!(summary.contains("clamp.c:3"), "{summary}");
    let link = summary.split(['(', ')', '\n']).find(|part| part.contains("#a=")).unwrap();
    assert_eq!(
        top(&project.json(&format!("tracesift open '{link}' --json")), "points"),
        "clamp.c:3"
    );
    let place = &project.json("cat suspects.sarif")["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(
        (&place["artifactLocation"]["uri"], &place["region"]["startLine"]),
        (&"clamp.c".into(), &3.into())
    );
}
