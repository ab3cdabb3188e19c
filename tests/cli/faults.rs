use serde_json::json;

use crate::{Folder, both, suite};

#[test]
fn suspects_name_the_function_and_the_line() {
    let report = both().json("suspects runs");
    assert_eq!(report["functions"][0]["name"], "carry");
    assert_eq!(report["functions"].as_array().unwrap().len(), 9);
    let points = report["points"].as_array().unwrap();
    assert!(points[..2].iter().any(|point| point["name"] == "calc.c:4"), "{points:?}");
}

#[test]
fn both_backtraces_lead_to_the_fault() {
    for method in ["stack", "boost"] {
        let report = both().json(&format!("backtrace runs --method {method}"));
        assert_eq!(report["backtrace"], json!(["main", "add", "carry"]), "{method}");
        assert_eq!(report["graphs"], json!({ "passing": 27, "failing": 8 }));
        let functions = report["functions"].as_array().unwrap();
        let carry = functions.iter().find(|function| function["name"] == "carry").unwrap();
        assert!(
            carry["precision_in"].as_f64() < Some(0.6) && carry["precision_out"] == 1.0,
            "{carry}"
        );
    }
}

#[test]
fn any_suspect_has_a_backtrace() {
    assert_eq!(both().json("backtrace runs --suspect h0")["backtrace"], json!(["main", "h0"]));
    both().refuses("backtrace runs --suspect nobody", "\"nobody\"");
}

#[test]
fn too_few_runs_give_a_warning_and_null() {
    let folder = Folder::with(&[("runs", &suite(0..2))]);
    let ran = folder.run("backtrace runs --method boost --json");
    assert_eq!(ran.code, 0);
    assert!(ran.err.starts_with("warning: "), "{}", ran.err);
    assert!(ran.out.contains(r#""precision_in":null"#), "{}", ran.out);
}

#[test]
fn a_missing_label_is_named() {
    let folder = Folder::with(&[("good", &suite(1..3)), ("bad", &suite(0..1))]);
    folder.refuses("suspects good", "no run is labelled as failing");
    folder.refuses("backtrace bad --method boost", "no run is labelled as passing");
    assert_eq!(folder.json("suspects --fail good --pass bad")["failing"], 2);
}

#[test]
fn unlabelled_runs_are_predicted() {
    let unlabelled = suite(44..46).replace(" pass", "").replace(" fail", "");
    let folder = Folder::with(&[("runs", &suite(0..40)), ("new", &unlabelled)]);
    let table = folder.out("classify runs new --format csv");
    let labels: Vec<_> = table.lines().map(|row| row.rsplit_once(',').unwrap().0).collect();
    assert_eq!(labels, ["run,label", "t45,fail", "t44,pass"]);
}

#[test]
fn the_source_is_shown_around_the_suspect() {
    let source: String = (1..=12).map(|line| format!("statement {line};\n")).collect();
    let folder = Folder::with(&[("runs", &suite(0..40)), ("tree/src/calc.c", &source)]);
    let text = folder.out("suspects runs --source tree --compare");
    assert!(text.contains("] statement 4;") && text.contains(" beside t"), "{text}");
    assert!(!folder.out("suspects runs").contains("statement"));
}

#[test]
fn results_do_not_depend_on_the_thread_count() {
    let folder = both();
    for line in
        ["suspects runs", "backtrace runs --method boost", "classify runs", "anomalies mote"]
    {
        let with = |threads| {
            folder.command(line).arg("--json").env("RAYON_NUM_THREADS", threads).output().unwrap()
        };
        assert!(with("1").status.success());
        assert_eq!(with("1").stdout, with("5").stdout, "{line}");
    }
}

#[test]
fn a_file_named_twice_is_one_run_with_the_closer_label() {
    let folder = Folder::with(&[("d/1", "> f\n"), ("d/2", "> g\n"), ("d/3", "> f\n")]);
    for (line, passing) in [("--pass d --fail ./d/2", 2), ("d --fail ./d/2 --pass d/1", 1)] {
        let report = folder.json(&format!("suspects {line}"));
        assert_eq!((&report["failing"], &report["passing"]), (&json!(1), &json!(passing)));
    }
}

#[test]
fn with_nothing_to_predict_the_table_holds_the_curves() {
    let table = both().out("classify runs --format csv");
    assert!(table.starts_with("features,recall,precision\nedge,0.02,1.0\n"), "{table}");
}

#[test]
fn an_empty_trace_is_a_run() {
    let folder = Folder::with(&[
        ("d/t1.trace", "> f\n"),
        ("d/t2.trace", ""),
        ("d/t3.json", r#"{"traceEvents": []}"#),
        ("d/__init__.py", ""),
        ("labels.csv", "t1,pass\nt2,fail\n"),
    ]);
    assert_eq!(folder.json("suspects d --labels labels.csv")["failing"], 1);
    assert_eq!(folder.json("suspects --pass d --fail d/t2.trace d/t3.json")["failing"], 2);
    assert_eq!(folder.out("convert d").matches("# run").count(), 2);
}

#[test]
fn the_graph_and_the_boost_keep_to_the_chosen_group() {
    let run = |label, call| format!("# run t {label}\n> main\n> {call}\n< {call}\n< main\n");
    let runs =
        [run("fail", "a").repeat(9), run("fail", "b").repeat(6), run("pass", "c").repeat(40)];
    let folder = Folder::with(&[("runs", &runs.concat())]);
    for command in ["graph", "backtrace --method boost"] {
        let failing =
            |group| folder.json(&format!("{command} runs {group}"))["runs"]["failing"].clone();
        assert_eq!([failing(""), failing("--group 2")], [15, 6], "{command}");
        folder.refuses(&format!("{command} runs --group 3"), "there is no group 3");
    }
}

#[test]
fn every_sarif_result_has_a_file_and_a_line() {
    let unlabelled = suite(45..46).replace(" fail", "");
    let with_points = suite(0..40) + &unlabelled;
    let calls: Vec<_> = with_points.lines().filter(|line| !line.starts_with('.')).collect();
    let calls = calls.join("\n");
    let folder = Folder::with(&[("points", &with_points), ("calls", &calls)]);
    for command in ["suspects", "backtrace", "backtrace --method boost", "graph", "classify"] {
        for (input, file) in [("points", "calc.c"), ("calls", "calls")] {
            let log = folder.out(&format!("{command} {input} --format sarif"));
            let log: serde_json::Value = serde_json::from_str(&log).unwrap();
            let results = log["runs"][0]["results"].as_array().unwrap();
            let places: Vec<_> =
                results.iter().map(|it| &it["locations"][0]["physicalLocation"]).collect();
            assert!(places.iter().all(|at| at["region"]["startLine"].as_u64() > Some(0)), "{log}");
            let file = if command == "classify" { input } else { file };
            assert!(places.iter().any(|at| at["artifactLocation"]["uri"] == file), "{command}");
        }
    }
}
