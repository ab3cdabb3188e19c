use crate::{Folder, both, suite};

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
    assert_eq!(std::fs::read_to_string(folder.path("mote")).unwrap(), crate::rounds());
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
fn a_stored_log_shares_its_templates_with_a_baseline_or_says_that_it_cannot() {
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
    assert!(folder.run("anomalies bare --baseline good").err.contains("read apart"));
}
