use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::{Folder, both, rounds};

fn offered(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["segments"][0].clone())
        .collect()
}

#[test]
fn the_swapped_segment_comes_first_by_both_methods() {
    for method in ["", "--method thesis --depth 2"] {
        let groups = both().json(&format!("anomalies mote {method}"))["groups"].clone();
        assert_eq!(groups[0]["segments"], json!([120]), "{method}");
        assert_eq!(groups[0]["events"], json!(["1", "5", "2", "3", "9"]));
        assert_eq!(groups.as_array().unwrap().len(), 4);
    }
}

#[test]
fn a_review_offers_each_group_once_and_ends_with_its_input() {
    let ran = both().run_with("anomalies mote --review --json", "bug\nBenign\r\n\nskip\nn\n");
    let mut segments = offered(&ran.out);
    assert_eq!((ran.code, &segments[0]), (0, &json!(120)));
    segments.sort_by_key(Value::as_u64);
    assert_eq!(segments, [1, 7, 31, 120]);
    assert_eq!(offered(&both().run_with("anomalies mote --review --json", "").out), [120]);
}

#[test]
fn a_verdict_can_be_undone_and_a_typo_is_not_one() {
    let ran = both().run_with("anomalies mote --review --json", "bgu\nbug\nundo\n");
    let segments = offered(&ran.out);
    assert_eq!((segments.len(), &segments[2]), (3, &json!(120)));
    assert!(ran.err.contains("\"bgu\" is not an answer"));
}

#[test]
fn a_saved_review_goes_on_where_it_stopped() {
    let folder = both();
    let first = folder.run_with("anomalies mote --review --json --save kept", "bug swapped\n");
    let second = folder.run("anomalies kept --review --json");
    assert_eq!(offered(&second.out)[0], offered(&first.out)[1]);
    assert!(folder.out("open kept").contains("[Bug swapped]"));
}

#[test]
fn names_and_boundaries_are_taken_by_either_name() {
    let folder = Folder::with(&[("flat", &rounds().replace('\n', " ")), ("names", "9,sleep\n")]);
    let report = folder.json("anomalies flat --names names --split-after sleep");
    assert_eq!(report["groups"][0]["events"], json!(["1", "5", "2", "3", "sleep"]));
}

#[test]
fn check_fails_only_when_the_capture_departs() {
    let stuck = rounds() + &"1 6 6 9\n".repeat(200);
    let folder = Folder::with(&[("good", &rounds()), ("again", &rounds()), ("stuck", &stuck)]);
    assert_eq!(folder.run("anomalies again --baseline good --check").code, 0);
    assert_eq!(folder.run("anomalies stuck --baseline good --check").code, 1);
    assert_eq!(folder.run("anomalies stuck --baseline good").code, 0);
    folder.refuses(
        "anomalies again --baseline good --check --per-call f",
        "nothing could be checked",
    );
}

#[test]
fn a_live_stream_is_reported_before_it_ends_and_then_equals_its_file() {
    let folder = both();
    let mut child = folder.command("anomalies - --json").spawn().unwrap();
    let mut device = child.stdin.take().unwrap();
    device.write_all(rounds().as_bytes()).unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    let note = notes.next().unwrap().unwrap();
    assert!(note.contains("segment 120 of 300 so far ranks 1"), "{note}");
    drop(device);
    let live = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    let live: Value = serde_json::from_str(&live.replace("standard input", "mote")).unwrap();
    assert_eq!(live, folder.json("anomalies mote"));
}

#[test]
fn a_verdict_follows_its_template_as_the_log_grows() {
    let round =
        |length| format!("I (1) app: wake\nI (2) app: queue len={length} now\nI (3) app: sleep\n");
    let early = round(1).repeat(40);
    let late = early.clone() + &(2..60).map(round).collect::<String>();
    let folder = Folder::with(&[("early", &early), ("late", &late)]);
    let review = folder.run_with("anomalies early --review --json --save kept", "benign\n");
    assert!(review.out.contains("len=1 now"), "{}", review.out);
    let group = &folder.json("anomalies late --verdicts kept")["groups"][0];
    assert!(group["events"].to_string().contains("len=<*> now"), "{group}");
    assert_eq!(group["answer"], "benign");
}
