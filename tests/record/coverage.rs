//! Per-test coverage, as its real producers write it.

use crate::adapters::clamp;
use crate::project::{Project, REPOSITORY};

#[track_caller]
fn check(project: &Project, inputs: &str, function: &str, point: &str) {
    let report =
        project.json(&format!("tracesift suspects --json --save saved.tracesift {inputs}"));
    assert_eq!(report["functions"][0]["name"], function);
    let first = report["points"][0]["name"].as_str().unwrap();
    assert!(first.ends_with(point), "{first}");
    assert!(project.run("tracesift convert saved.tracesift").contains("# tracesift unordered"));
}

#[test]
fn lcov_with_test_names_or_a_file_a_test() {
    let project = clamp(&[("labels.csv", "test,outcome\nt1,pass\nt2,pass\nt12,fail\n")]);
    project.run(
        "gcc --coverage tool.c clamp.c; mkdir each
         for n in 1 12; do
           rm -f *.gcda; ./a.out $n || true
           lcov --quiet --capture --directory . --test-name t$n --output-file one
           cat one >> named.info; sed 's/^TN:.*/TN:/' one > each/t$n.info
         done",
    );
    for input in ["named.info", "each"] {
        check(&project, &format!("{input} --labels labels.csv"), "clamp", "/clamp.c:3");
    }
}

#[test]
fn the_contexts_of_coverage_py() {
    let tests = "import pytest, calc\n@pytest.mark.parametrize('n', [1, 2, 12])\ndef test_it(n): assert calc.clamp(n) <= 10\n";
    let project = Project::of(&[
        ("calc.py", "def clamp(n):\n  if n > 10:\n    return 11\n  return n\n"),
        ("test_calc.py", tests),
    ]);
    project.run("python3 -m pytest --cov=calc --cov-context=test --junitxml=junit.xml || coverage json --show-contexts");
    check(&project, "coverage.json --labels junit.xml", "calc.clamp", "calc.py:3");
    assert_eq!(project.headers("coverage.json --labels junit.xml").len(), 3);
}

#[test]
fn nodes_own_coverage_gets_its_lines_from_the_source() {
    let project = Project::empty();
    project.run(&format!(
        "(echo '// é😀😀😀😀😀😀😀😀😀😀😀😀'; cat {REPOSITORY}/tests/fixtures/read/programs/clamp.js) > clamp.js
         NODE_V8_COVERAGE=cov/pass/small node clamp.js 1
         ! NODE_V8_COVERAGE=cov/fail/large node clamp.js 12"
    ));
    check(&project, "cov", "clamp.clamp", "clamp.js:4");
    assert_eq!(project.headers("cov"), ["cov/fail/large fail", "cov/pass/small pass"]);
    let (_, said) = project.exits(0, "cd cov; tracesift suspects .");
    assert!(said.contains("functions but no lines"), "{said}");
}

#[test]
fn the_order_of_covered_lines_is_no_evidence() {
    let run = |header, lines: [u32; 2]| {
        let points = lines.map(|line| format!(". f.c:{line}\n")).concat();
        format!("# run {header}\n# tracesift unordered\n> f\n{points}< f\n")
    };
    let runs = [run("a pass", [1, 2]), run("b pass", [2, 3]), run("c fail", [1, 3])].concat();
    let project = Project::of(&[("all.trace", &runs)]);
    let ordered = project.run("grep -v unordered all.trace | tracesift suspects -");
    assert!(ordered.contains("directly"), "{ordered}");
    assert!(!project.run("tracesift suspects all.trace").contains("directly"));
}
