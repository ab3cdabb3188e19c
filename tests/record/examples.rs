//! The examples: their bugs are found, and the samples are what their sources give.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::Value;
use tracesift::trace::Location;

use crate::project::Project;

/// The rank of the best point that covers the line of `file` with `text`. A tie counts as its end.
fn rank_of(project: &Project, report: &Value, file: &str, text: &str) -> u64 {
    let source = project.read(file);
    let line = source[..source.find(text).unwrap()].matches('\n').count() as u32 + 1;
    let covers = |point: &&Value| {
        let at = Location::of_point(point["name"].as_str().unwrap()).unwrap();
        at.file == file && (at.line..=at.last_line).contains(&line)
    };
    let point = report["points"].as_array().unwrap().iter().find(covers).unwrap();
    point["last_rank"].as_u64().unwrap()
}

#[test]
fn three_commands_find_the_faulty_line_in_c() {
    for compiler in ["gcc", "clang"] {
        let project = Project::copy_of("examples/semver");
        project.run(&format!("tracesift compile {compiler} semver.c -o semver"));
        project.run("tracesift record --tests tests.txt ./semver");
        assert!(project.run("tracesift suspects traces").contains("semver.c:181"));
        let report = project.json("tracesift suspects traces --json");
        assert!(rank_of(&project, &report, "semver.c", "return bump(base, PATCH)") <= 3);
        assert_eq!(report["functions"][0]["name"], "caret_limit");
    }
}

#[test]
fn one_command_does_the_same() {
    let project = Project::copy_of("examples/semver");
    let (report, said) = project.test("");
    assert!(said.contains("384 passing, 16 failing"), "{said}");
    assert!(rank_of(&project, &report, "semver.c", "return bump(base, PATCH)") <= 3);
}

#[test]
fn the_c_sample_has_enough_failing_graphs_for_five_folds() {
    let report = Project::empty().json(
        "tracesift backtrace --method boost --json $REPOSITORY/examples/recorded/semver.trace.zst",
    );
    assert!(report["graphs"]["failing"].as_u64().unwrap() >= 5);
    assert_eq!(report["backtrace"][0], "main");
}

#[test]
fn the_faulty_line_is_found_in_threaded_cpp_under_googletest() {
    for compiler in ["g++", "clang++"] {
        let project = Project::copy_of("examples/wordcount");
        project.run(&format!(
            "tracesift compile {compiler} -std=c++17 *.cpp -lgtest -lgtest_main -pthread"
        ));
        project.run("tracesift record ./a.out");
        let headers = project.headers("traces");
        assert_eq!((headers.len(), &*headers[2]), (63, "CountWords.NeedsAThread pass"));
        for run in project.runs("traces") {
            let is_placed = |line: &String| line.starts_with("failure-at wordcount_test.cpp:");
            assert_eq!(run.failure.iter().any(is_placed), run.header.ends_with("fail"), "{run:?}");
        }
        let report = project.json("tracesift suspects traces --json");
        assert!(rank_of(&project, &report, "wordcount.cpp", "counts_[entry.first] += 1") <= 10);
        assert_eq!(report["functions"][0]["name"], "wordcount::SharedCounts::spill");
    }
}

#[test]
fn the_faulty_line_is_found_in_python_with_the_installed_plug_in() {
    let project = Project::copy_of("examples/shipping");
    project.run(
        "python3 -m pip install --no-index --no-deps --no-build-isolation --target site-packages \
         \"$(XDG_CACHE_HOME=$PWD/cache tracesift probe pytest)\"",
    );
    project.exits(1, "PYTHONPATH=site-packages python3 -m pytest --tracesift test_shipping.py");
    let report = project.json("tracesift suspects traces --json");
    assert!(rank_of(&project, &report, "shipping.py", "round(by_volume)") <= 3);
}

#[test]
fn two_faults_are_grouped_apart() {
    let project = Project::copy_of("examples/dates");
    let suspects = "tracesift suspects --json $REPOSITORY/examples/recorded/dates.trace.zst";
    assert_eq!(project.json(suspects)["groups"].as_array().unwrap().len(), 2);
    let [larger, smaller] =
        [1, 2].map(|group| project.json(&format!("{suspects} --group {group}")));
    assert!(rank_of(&project, &larger, "dates.c", "return add_days(date, 2);\n    default") <= 3);
    assert!(rank_of(&project, &smaller, "dates.c", "date->day -= 1") <= 3);
}

/// Whether each of the first thirty groups that a review offers holds a bug.
fn review(name: &str) -> Vec<bool> {
    let project = Project::copy_of("examples/recorded");
    let truth = project.read(&format!("{name}.truth.txt"));
    let bugs: BTreeSet<u64> = truth.lines().map(|line| line.parse().unwrap()).collect();
    let mut command =
        project.command(&format!("tracesift anomalies {name}.txt.gz --review --json"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = child.stdin.take().unwrap();
    let mut groups = BufReader::new(child.stdout.take().unwrap()).lines();
    let answer = |line: std::io::Result<String>| {
        let group: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let is_bug = bugs.contains(&group["segments"][0].as_u64().unwrap());
        writeln!(answers, "{}", if is_bug { "bug" } else { "benign" }).unwrap();
        is_bug
    };
    let found = groups.by_ref().take(30).map(answer).collect();
    drop(answers);
    assert!(child.wait().unwrap().success());
    found
}

#[test]
fn a_review_of_thirty_groups_finds_the_races() {
    for name in ["wrong-ack", "lost-batch"] {
        let found = review(name);
        assert!(found.iter().filter(|&&is_bug| is_bug).count() >= 4, "{name}: {found:?}");
    }
}

#[test]
fn the_stuck_sender_shows_as_a_shift() {
    let project = Project::copy_of("examples/recorded");
    let first_bug: u64 =
        project.read("stuck-resend.truth.txt").lines().next().unwrap().parse().unwrap();
    let report = project.json("tracesift anomalies stuck-resend.txt.gz --json");
    assert!(report["summary"]["shifts"][0]["segment"].as_u64().unwrap().abs_diff(first_bug) <= 10);
    let fixed = project.json("tracesift anomalies stuck-resend.fixed.txt.gz --json");
    assert!(fixed["summary"]["shifts"].as_array().unwrap().is_empty());
}

#[test]
fn the_samples_are_what_the_sources_give() {
    let project = Project::empty();
    project
        .run("mkdir new; make -sC $REPOSITORY/examples BUILD=$PWD/build RECORDED=$PWD/new record");
    assert_eq!(
        project.run("cat build/*/fixed.truth.txt"),
        "",
        "a fixed firmware still has its bug"
    );
    let kept = |file: &str| format!("$REPOSITORY/examples/recorded/{file}");
    let files = project.run("ls new");
    assert_eq!(files, project.run(&format!("ls {}", kept(""))));
    // Another compiler lays out other blocks and takes other cycles, but tests end the same way.
    let same_compilers =
        project.read("new/compilers.txt") == project.run(&format!("cat {}", kept("compilers.txt")));
    for file in files.lines() {
        let texts = [format!("new/{file}"), kept(file)]
            .map(|path| project.run(&format!("zstd -dcf {path}")));
        let headers =
            texts.each_ref().map(|text| text.lines().filter(|line| line.starts_with("# run")));
        let [new, old] = headers;
        let same = if same_compilers { texts[0] == texts[1] } else { new.eq(old) };
        assert!(same, "{file} is out of date: run `make -C examples record`");
    }
}
