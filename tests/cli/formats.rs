//! Names are the user's, and must stay mere text in every format.

use serde_json::Value;

use crate::{Folder, both};

const HOSTILE: [&str; 5] = [
    "=cmd|' /C calc'!A0",
    "<img src=x>`<b>|[a](b)",
    "\u{1b}]0;title\u{7}",
    "\"]; x [label=\"",
    "``<i>\\",
];

fn hostile() -> Folder {
    let calls: String = HOSTILE.iter().map(|name| format!("> {name}\n< {name}\n")).collect();
    Folder::with(&[("runs", &format!("# run a pass\n> main\n# run b fail\n> main\n{calls}"))])
}

#[test]
fn no_format_passes_on_a_control_character() {
    for command in
        ["suspects --compare", "backtrace", "backtrace --method boost", "graph", "anomalies"]
    {
        for format in ["text", "markdown", "csv", "json", "sarif"] {
            let ran = hostile().run(&format!("{command} runs --format {format}"));
            assert_eq!(ran.code, 0, "{command} {format}: {}", ran.err);
            let text = ran.out + &ran.err;
            assert!(!text.contains(|it: char| it.is_control() && it != '\n'), "{command} {format}");
        }
    }
}

#[test]
fn a_spreadsheet_sees_no_formula() {
    let table = hostile().out("suspects runs --format csv");
    let rows: Vec<_> =
        csv::Reader::from_reader(table.as_bytes()).records().map(Result::unwrap).collect();
    assert!(rows.iter().any(|row| row[4] == format!("'{}", HOSTILE[0])));
    assert!(!rows.iter().flatten().any(|field| field.starts_with(['=', '+', '-', '@'])));
}

#[test]
fn markdown_renders_names_as_text() {
    use pulldown_cmark::{Event, Options, Parser, Tag};
    let markdown = hostile().out("suspects runs --format markdown");
    let mut rows = 0;
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
        rows += usize::from(event == Event::Start(Tag::TableRow));
        let is_markup =
            matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. }));
        assert!(!is_markup, "{event:?} in {markdown}");
    }
    assert_eq!(rows, HOSTILE.len() + 1);
}

#[test]
fn sarif_marks_the_suspect_line_and_the_odd_segment() {
    let places = |line: &str| {
        let log: Value =
            serde_json::from_str(&both().out(&format!("{line} --format sarif"))).unwrap();
        let results = log["runs"][0]["results"].as_array().unwrap().iter();
        let places = results.map(|result| &result["locations"][0]["physicalLocation"]);
        places
            .map(|at| format!("{}:{}", at["artifactLocation"]["uri"], at["region"]["startLine"]))
            .collect::<Vec<_>>()
    };
    assert!(places("suspects runs")[..2].contains(&"\"calc.c\":4".into()));
    assert_eq!(places("anomalies mote")[0], "\"mote\":120");
}
