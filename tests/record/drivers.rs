//! `tracesift test -- COMMAND`: each process is a run.

use crate::adapters::clamp;
use crate::project::Project;

/// The tool always exits with 0 here, so only the script can tell what failed.
fn driven(script: &str) -> (Project, String) {
    let script =
        format!("sed 's/: n > 10/: 0/' tool.c > quiet.c; cc quiet.c clamp.c -o tool\n{script}");
    let project = clamp(&[("run.sh", &script)]);
    let (_, said) = project.test("-- sh run.sh");
    (project, said)
}

#[test]
fn make_builds_again_with_probes_and_exit_statuses_label() {
    let makefile = "CC = gcc
tool: tool.o clamp.o
check: tool
\tfor n in 1 12 -1 -2 -3 -77; do ./tool $$n; done; rm tool
";
    let project = clamp(&[("Makefile", makefile)]);
    project.run("make tool");
    let (_, said) = project.test("--timeout 2");
    let runs = project.runs("../traces");
    let headers: Vec<_> = runs.iter().map(|run| &run.header).collect();
    assert_eq!(
        headers,
        ["tool 1 pass", "tool 12 fail", "tool -1 fail", "tool -2 fail", "tool -3 pass"]
    );
    assert_eq!(runs[1].calls(), "main( clamp( ) )");
    assert_eq!(runs[1].failure, ["failure exited with status 1", "output 11"]);
    assert_eq!(runs[2].failure[0], "failure timed out");
    assert!(said.contains("--timeout allows longer"), "{said}");
}

#[test]
fn tap_labels_the_processes_before_each_point() {
    let (project, _) = driven(
        "for n in 1 12 2; do
           ./tool 0 > /dev/null
           if [ $(./tool $n) -le 10 ]; then echo ok - case $n; else echo not ok - case $n; echo '# too large'; fi
         done",
    );
    let runs = project.runs("../traces");
    assert_eq!(project.headers("../traces"), ["case 1 pass", "case 12 fail", "case 2 pass"]);
    assert_eq!(runs[1].calls(), "#1 main( clamp( ) ) #2 main( clamp( ) )");
    assert_eq!(runs[1].failure[..2], ["failure not ok - case 12", "failure too large"]);
}

#[test]
fn a_junit_report_labels_by_name_whatever_the_order() {
    let (project, _) = driven(
        r#"mkdir in; echo 1 > in/small.txt; echo 12 > in/large.txt
        for file in in/*; do ./tool $(cat $file) $file & done; wait
        echo '<testsuite><testcase name="small"/><testcase name="large">
          <failure message="expected 10">at clamp.c:3</failure></testcase></testsuite>' > report.xml"#,
    );
    let mut runs = project.runs("../traces");
    runs.sort_by(|one, other| one.header.cmp(&other.header));
    assert_eq!([&runs[0].header, &runs[1].header], ["large fail", "small pass"]);
    assert_eq!(
        runs[0].failure[..3],
        ["failure expected 10", "failure at clamp.c:3", "failure-at clamp.c:3"]
    );
}

#[test]
fn a_lone_process_fails_with_any_of_its_points() {
    let (project, _) = driven("./tool 12; echo ok 1; echo not ok 2");
    assert_eq!(project.headers("../traces"), ["tool 12 fail"]);
}

#[test]
fn words_that_come_at_the_end_blame_no_process() {
    let (project, said) = driven("for n in 1 12 2; do ./tool $n; done > got; echo FAILED; exit 1");
    assert_eq!(project.headers("../traces"), ["tool 1", "tool 12", "tool 2"]);
    assert!(said.contains("have it print TAP"), "{said}");
}
