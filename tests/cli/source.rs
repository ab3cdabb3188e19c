//! Ranking by the source and its changes, and answering in it.

use std::process::Command;

use sha2::{Digest, Sha256};
use tracesift::words::hex;

use crate::Folder;

const FARE: &str = "\
RATES = {
    'day': 20,
    'night': 20,
}

def fare(hour):
    if hour < 6:
        return round_up(RATES['night'],
                        5)
    return round_up(RATES['day'], 5)

def round_up(cents, step):
    return cents + -cents % step
";
const TESTS: &str =
    "def test_late():\n    assert fare(3) == 30\n\ndef test_noon():\n    assert fare(12) == 20\n";

fn project() -> Folder {
    let run = |header: &str, lines: &str| {
        let lines: String =
            lines.split(' ').map(|line| format!(". src/fare.py:{line}\n")).collect();
        format!(
            "# run test_fare.py::{header}\n> fare\n{lines}> round_up\n. src/fare.py:13\n< round_up\n< fare\n"
        )
    };
    let failing =
        run("test_late fail\n# failure assert 20 == 30\n# failure-at test_fare.py:2", "7 8 9 8");
    let hash = hex(&Sha256::digest(FARE));
    let runs = format!("{failing}{}# source {hash} src/fare.py\n", run("test_noon pass", "7 10"));
    Folder::with(&[("runs", &runs), ("src/fare.py", FARE), ("test_fare.py", TESTS)])
}

#[test]
fn the_answer_is_the_failure_and_then_each_function_in_its_own_text() {
    let text = project().out("suspects runs --compare");
    let mut rest = text.as_str();
    for part in [
        "Failure of test_fare.py::test_late\n  assert 20 == 30\n  at test_fare.py:2",
        "1. fare, at src/fare.py:",
        "def fare(hour):",
        "return round_up(RATES['night'],",
        "5)\n              └ This ran in 1 of 1 failing run and 0 of 1 passing.",
        "It defines `RATES`",
        "assert fare(3) == 30",
        "assert fare(12) == 20",
        "10  return round_up(RATES['day'], 5)",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in order in\n{text}")).1;
    }
}

#[test]
fn an_edited_or_foreign_file_is_named_and_never_marked() {
    let folder = project();
    std::fs::write(folder.path("src/fare.py"), format!("import os\n{FARE}")).unwrap();
    for line in ["suspects runs --compare", "suspects runs --source src", "backtrace runs"] {
        let text = folder.out(line);
        assert!(text.contains("src/fare.py` differs from the file that was recorded"), "{text}");
        assert!(!text.contains("RATES") && !text.contains("cents"), "{text}");
    }
    let runs = std::fs::read_to_string(folder.path("runs")).unwrap().replace("# source", "# no");
    let folder = Folder::with(&[("runs", &runs), ("src/fare.py", FARE)]);
    assert!(
        folder.out("suspects runs").contains("Only the name of `src/fare.py` is known to match")
    );
}

#[test]
fn a_bundle_ranks_as_the_source_did_and_holds_none_of_it() {
    let (folder, elsewhere) = (project(), Folder::with(&[]));
    std::fs::write(folder.path("d"), "+++ b/src/fare.py\n@@ -13 +13 @@\n-a\n+b\n").unwrap();
    let report = folder.json("suspects runs --diff d --save b");
    std::fs::copy(folder.path("b"), elsewhere.path("b")).unwrap();
    assert_eq!(elsewhere.json("open b"), report);
    assert!(report["points"].as_array().unwrap().iter().any(|it| it["name"] == "src/fare.py:1-4"));
    let stored = std::fs::read(folder.path("b")).unwrap();
    let stored = tracesift::analysis::bundle::Sections::unpack(&stored).unwrap().data;
    assert!(!stored.escape_ascii().to_string().contains("night"));
}

#[test]
fn what_has_changed_since_a_revision_is_favoured() {
    let folder = project();
    let git = |line: &str| {
        let mut git = Command::new("git");
        git.args([
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@example.org",
            "-c",
            "commit.gpgsign=false",
        ]);
        assert!(
            git.args(line.split(' '))
                .current_dir(folder.path(""))
                .output()
                .unwrap()
                .status
                .success()
        );
    };
    std::fs::write(folder.path("src/fare.py"), FARE.replace("'night': 20", "'night': 30")).unwrap();
    ["init", "add .", "commit -m first"].into_iter().for_each(git);
    assert_ne!(folder.json("suspects runs")["points"][0]["name"], "src/fare.py:1-4");
    std::fs::write(folder.path("src/fare.py"), FARE).unwrap();
    let first = &folder.json("suspects runs --since HEAD")["points"][0];
    assert_eq!([&first["name"], &first["reasons"][1]], ["src/fare.py:1-4", "It has changed."]);
    assert_eq!(folder.json("backtrace runs --suspect src/fare.py:1-4")["backtrace"][0], "fare");

    folder.refuses("suspects runs --since nowhere", "name a revision");
    folder.refuses("suspects runs --since=--output=x", "name a revision");
    folder.refuses("suspects runs --diff test_fare.py", "not a unified diff");
    git("commit -am second");
    assert!(folder.run("suspects runs --since HEAD").err.contains("none of the changed lines"));
}

#[test]
fn a_junit_report_says_how_a_test_failed() {
    let report = r#"<testsuite><testcase name="a"/><testcase name="b">
        <failure message="KeyError: 1 &lt; 2">t.py:4: in b&#10;a.py:9: KeyError</failure>
        <system-out><![CDATA[night <rate>]]></system-out></testcase></testsuite>"#;
    let folder = Folder::with(&[("runs", "# run a\n> f\n# run b\n> g\n"), ("report.xml", report)]);
    let said = "# run b fail\n# failure KeyError: 1 < 2\n# failure-at a.py:9\n# failure-at t.py:4\n\
                # output night <rate>\n";
    let text = folder.out("convert runs --labels report.xml");
    assert!(text.contains(said), "{text}");
}

#[test]
fn a_suite_of_version_2_opens_whole() {
    let path = std::fs::canonicalize("tests/fixtures/bundles/version-2-suite.tracesift").unwrap();
    let (folder, path) = (Folder::with(&[]), path.display());
    let text = folder.out(&format!("convert {path}"));
    assert!(text.contains("== 30\n# failure-at test_fare.py:2\n# output night\n"), "{text}");
    assert!(text.contains(&hex(&Sha256::digest(FARE))), "{text}");
    let report = folder.json(&format!("open {path}"));
    let point = |name: &str| {
        let name = format!("src/fare.py:{name}");
        report["points"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
    };
    assert_eq!(point("7")["reasons"][0], "It has changed.");
    assert_eq!(point("8")["location"]["last_line"], 9);
    assert!(point("1-4")["reasons"][0].as_str().unwrap().contains("RATES"));
}
