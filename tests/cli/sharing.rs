use std::io::{BufRead, BufReader, Write};

use tracesift::analysis::bundle::Sections;

use crate::{Folder, both, rounds, suite};

const COMMANDS: [&str; 7] = [
    "suspects runs --exclude h1",
    "backtrace runs --suspect h0",
    "backtrace runs --method boost --theta 0.3",
    "classify runs",
    "graph runs",
    "anomalies mote --ignore 4",
    "anomalies mote --method thesis --depth 1",
];

#[test]
fn open_prints_what_the_command_printed() {
    let folder = both();
    for command in COMMANDS {
        let text = folder.out(command);
        let linked = folder.out(&format!("{command} --save kept --link"));
        let link = linked.strip_prefix(&text).unwrap().trim();
        assert!(link.starts_with("http://localhost:8080/#a="), "{link}");
        for stored in ["kept", &format!("'{link}'")] {
            let ran = folder.run(&format!("open {stored}"));
            assert_eq!(ran.out, text, "{command}");
            assert!(ran.err.contains("reproduced"), "{command}: {}", ran.err);
            assert_eq!(folder.json(&format!("open {stored}")), folder.json(command), "{command}");
        }
    }
}

#[test]
fn shards_together_equal_the_whole() {
    let folder =
        Folder::with(&[("all", &suite(0..40)), ("a", &suite(0..21)), ("b", &suite(21..40))]);
    folder.out("suspects a --save shards-a");
    folder.out("suspects b --save shards-b");
    assert_eq!(folder.json("suspects shards-a shards-b"), folder.json("suspects all"));
}

#[test]
fn a_shard_with_no_failing_run_is_still_saved() {
    let folder = Folder::with(&[("green", &suite(1..5)), ("red", &suite(5..6))]);
    let ran = folder.run("suspects green --save shard");
    assert!(ran.code == 0 && ran.err.contains("no run is labelled as failing"), "{}", ran.err);
    assert_eq!(folder.json("suspects shard red")["passing"], 4);
}

#[test]
fn raw_lines_stay_out_unless_asked_for() {
    let log: String = (0..60)
        .map(|n| format!("I ({n}0) app: wake\nI ({n}5) app: key {}\n", 7001 + n * 13))
        .collect();
    let folder = Folder::with(&[("log", &log)]);
    for (option, holds) in [("", false), ("--raw-lines", true)] {
        folder.out(&format!("anomalies log --save kept {option}"));
        assert_eq!(folder.out("anomalies kept --review").contains("key 70"), holds);
    }
}

#[test]
fn a_home_folder_loses_its_name_and_the_result_reproduces() {
    let runs = "# run a pass\n> f\n. /home/ci/f.py:2\n. /home/ci/f.py:3\n\
                # run b fail\n# failure KeyError: /home/annika/rates\n\
                # failure-at /home/ci/f.py:3\n# failure-at /home/annika/lib.py:9\n\
                > f\n. /home/ci/f.py:2\n. /home/ci/f.py:3\n. /home/ci/f.py:4\n";
    let folder = Folder::with(&[("Users/annika/runs", runs)]);
    folder.out(&format!("suspects {} --save kept", folder.path("Users/annika/runs").display()));
    let opened = folder.run("open kept --json");
    assert!(opened.err.contains("reproduced"), "{}", opened.err);
    assert!(opened.out.contains("/home/<user-1>/lib.py") && !opened.out.contains("annika"));
    assert_eq!(folder.json("suspects kept Users/annika/runs")["failing"], 1);
}

#[test]
fn a_cut_link_says_that_it_is_damaged() {
    let folder = both();
    let link = folder.json("anomalies mote --link")["link"].as_str().unwrap().to_owned();
    for cut in 1..9 {
        folder.refuses(&format!("open '{}'", &link[..link.len() - cut]), "damaged");
    }
}

#[test]
fn a_short_link_checks_its_bundle() {
    let folder = both();
    let made = folder.json("anomalies mote --save kept --hosted-at https://example.org/kept --page https://example.org/sift/");
    let link = made["link"].as_str().unwrap();
    assert!(link.starts_with("https://example.org/sift/#sha256="));
    folder.refuses(&format!("open '{link}'"), "download https://example.org/kept");
    assert_eq!(folder.out(&format!("open '{link}' kept")), folder.out("anomalies mote"));
    folder.refuses(&format!("open '{link}' mote"), "SHA-256");
}

#[test]
fn saving_never_replaces_a_trace() {
    let folder = both();
    let ran = folder.run("suspects --save mote runs");
    assert!(ran.code == 2 && ran.err.contains("is not a bundle"), "{}", ran.err);
    assert_eq!(std::fs::read_to_string(folder.path("mote")).unwrap(), rounds());
}

#[test]
fn saving_never_loses_verdicts_or_raw_lines() {
    let folder = both();
    folder.run_with("anomalies mote --review --save kept --raw-lines", "bug\n");
    folder.refuses("anomalies mote --review --save kept --raw-lines", "it holds 1 verdict");
    folder.refuses("anomalies kept --review --save kept", "it holds raw lines");
    folder.run_with("anomalies mote --verdicts kept --review --save kept --raw-lines", "benign\n");
    let tally = &folder.json("open kept")["tally"];
    assert_eq!((&tally["bugs"], &tally["benign"]), (&1.into(), &1.into()));
}

#[test]
fn a_bundle_beside_its_own_traces_does_not_double_them() {
    let folder = Folder::with(&[("traces/runs", &suite(0..40))]);
    let before = folder.json("suspects traces --save traces/kept");
    assert_eq!(folder.json("suspects traces"), before);
}

#[test]
fn a_baseline_bundle_brings_its_data_and_nothing_else() {
    let folder = both();
    folder.out("anomalies mote --window 7 --save good");
    let groups =
        |baseline| folder.json(&format!("anomalies mote --baseline {baseline}"))["groups"].clone();
    assert_eq!(groups("good"), groups("mote"));
}

#[test]
fn a_stored_log_shares_its_templates_with_a_baseline() {
    let log = |values: usize| -> String {
        (0..90)
            .map(|n| format!("I ({n}0) app: wake\nI ({n}5) app: queue len={}\n", n % values))
            .collect()
    };
    let folder = Folder::with(&[("new", &log(2)), ("good", &log(60))]);
    folder.out("anomalies new --save whole --raw-lines");
    folder.out("anomalies new --save bare");
    assert_eq!(
        folder.json("anomalies whole --baseline good"),
        folder.json("anomalies new --baseline good")
    );
    let groups =
        |input| folder.json(&format!("anomalies {input} --baseline good"))["groups"].clone();
    assert_eq!(groups("bare"), groups("new"));
}

#[test]
fn shards_whose_files_have_one_name_all_count() {
    let folder = Folder::with(&[("all", &suite(0..40)), ("traces/00001.trace", &suite(0..21))]);
    folder.out("suspects traces --save shard-1");
    std::fs::write(folder.path("traces/00001.trace"), suite(21..40)).unwrap();
    assert_eq!(folder.json("suspects shard-1 traces"), folder.json("suspects all"));
    assert_eq!(folder.json("suspects shard-1 traces shard-1"), folder.json("suspects all"));
}

#[test]
fn runs_of_one_name_and_other_events_both_count() {
    let folder = Folder::with(&[("traces/1", "# run a pass\n> f\n# run b fail\n> g\n")]);
    folder.out("suspects traces --save monday");
    folder.out("suspects traces --save traces/outdated");
    std::fs::write(folder.path("traces/1"), "# run a pass\n> f\n# run b fail\n> h\n").unwrap();
    assert_eq!(folder.json("suspects traces")["failing"], 1);
    assert_eq!(folder.json("suspects monday traces")["failing"], 2);
}

#[test]
fn a_bundle_stands_back_for_its_log_once_that_has_grown_but_not_for_another() {
    let log = |rounds: std::ops::Range<usize>| -> String {
        rounds.map(|n| format!("I ({n}0) app: wake\nI ({n}5) app: len={}\n", n / 30)).collect()
    };
    let folder = Folder::with(&[("log", &log(0..40))]);
    folder.out("anomalies log --save kept");
    for (rounds, runs) in [(0..900, 1), (50..950, 2)] {
        std::fs::write(folder.path("log"), log(rounds)).unwrap();
        assert_eq!(folder.out("convert kept log").matches("# run").count(), runs);
    }
}

#[test]
fn a_bundle_that_stands_back_still_brings_its_baseline() {
    let folder = Folder::with(&[("mote", &rounds()), ("good", &"1 2 3 5 9\n".repeat(200))]);
    let before = folder.json("anomalies mote --baseline good --save kept");
    assert_eq!(folder.json("anomalies kept mote"), before);
    assert_eq!(folder.json("anomalies kept mote --baseline good"), before);
}

#[test]
fn labels_apply_to_the_runs_of_a_bundle() {
    let folder = Folder::with(&[
        ("a", "# run t1 pass\n> f\n# run t2\n> g\n"),
        ("b", "# run t3\n> h\n"),
        ("labels.csv", "t2,fail\nt3,pass\n"),
    ]);
    folder.out("suspects a --save kept");
    let ran = folder.run("convert kept b --labels labels.csv");
    assert_eq!((ran.out, &*ran.err), (folder.out("convert a b labels.csv"), ""));
    assert!(folder.out("convert --pass kept --labels labels.csv").contains("t2 pass"));
}

#[test]
fn a_table_of_names_among_the_inputs_names_the_points() {
    let folder = Folder::with(&[("mote", &rounds()), ("points.csv", "1,wake\n5,send\n")]);
    assert_eq!(
        folder.json("anomalies mote points.csv"),
        folder.json("anomalies mote --names points.csv")
    );
}

#[test]
fn a_replaced_note_is_not_shared() {
    let folder = both();
    folder.run_with("anomalies mote --review --save first", "bug blame the intern\n");
    folder.run_with("anomalies mote --review --save second", "benign a known race\n");
    folder.out("anomalies first --verdicts second --save shared");
    let head = Sections::unpack(&std::fs::read(folder.path("shared")).unwrap()).unwrap().head;
    let head = String::from_utf8(head).unwrap();
    assert!(head.contains("a known race") && !head.contains("intern"), "{head}");
    assert!(folder.run("open shared").err.contains("reproduced"));
}

#[test]
fn a_second_review_cannot_save_over_one_under_way() {
    let folder = both();
    let mut first = folder.command("anomalies mote --review --json --save kept").spawn().unwrap();
    let mut questions = BufReader::new(first.stdout.take().unwrap()).lines();
    questions.next().unwrap().unwrap();
    folder.refuses("anomalies mote --review --save kept", "another tracesift is saving to it");
    first.stdin.take().unwrap().write_all(b"bug\n").unwrap();
    assert!(first.wait().unwrap().success());
    assert_eq!(folder.json("open kept")["tally"]["bugs"], 1);
    assert!(!folder.path(".kept.lock").exists());
}

#[test]
fn the_page_is_published_only_after_its_tests_have_passed() {
    let workflow = std::fs::read_to_string(".github/workflows/pages.yml").unwrap();
    let steps =
        ["  test:", "run: make test", "upload-pages-artifact", "needs: test", "deploy-pages"];
    assert!(steps.map(|step| workflow.find(step).expect(step)).is_sorted());
    assert!(!workflow.contains("continue-on-error") && !workflow.contains("if:"));
}

#[test]
fn standard_input_is_read_past_two_gibibytes() {
    let folder = both();
    let mut child = folder.command("anomalies - --per-run --json").spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(("# run early\n".to_owned() + &". a\n".repeat(20_000)).as_bytes()).unwrap();
    let comment = format!("#{}\n", "x".repeat(1 << 20));
    (0..2049).for_each(|_| input.write_all(comment.as_bytes()).unwrap());
    input.write_all(b"# run late\n. b\n").unwrap();
    drop(input);
    let result: serde_json::Value =
        serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(result["summary"]["segments"], 2);
}
