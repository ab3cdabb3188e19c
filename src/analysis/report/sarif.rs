//! SARIF 2.1.0, which code hosts and editors show as marks in the source.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::analysis::{Analysis, Outcome, Result};
use crate::trace::Location;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn log(analysis: &Analysis, outcome: &Outcome) -> Result<Value> {
    let (rule, description, results) = results(analysis, outcome)?;
    let results = results.into_iter().map(|mut result| {
        result["ruleId"] = rule.into();
        result
    });
    let driver = json!({
        "name": "tracesift",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": [{ "id": rule, "shortDescription": { "text": description } }],
    });
    Ok(json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "results": results.collect::<Value>() }],
    }))
}

fn results(
    analysis: &Analysis,
    outcome: &Outcome,
) -> Result<(&'static str, &'static str, Vec<Value>)> {
    Ok(match outcome {
        Outcome::Suspects(report) => {
            let ranking = if report.points.is_empty() { &report.functions } else { &report.points };
            let results = ranking.iter().filter(|it| it.score > 0.0).map(|it| {
                let function = it.function.as_ref().unwrap_or(&it.name);
                result(
                    it.rank == 1,
                    &format!("Suspect {}: {}", it.rank, it.evidence),
                    place(function, &it.location),
                )
            });
            ("suspect", "Failing runs behave unlike passing runs here", results.collect())
        }
        Outcome::Backtrace(backtrace) => {
            let results = backtrace.stack.iter().filter_map(|stack| {
                let places = stack.frames.iter().rev().map(|it| place(&it.function, &it.location));
                let mut result = result(true, &stack.summary, places.clone().next()?);
                let frames: Value = places.map(|place| json!({ "location": place })).collect();
                result["stacks"] = json!([{ "frames": frames }]);
                Some(result)
            });
            ("backtrace", "Failing runs reach the suspect by this stack", results.collect())
        }
        Outcome::Boost(report) => {
            let results = report.functions.iter().filter(|it| it.bug_relevant).map(|it| {
                let text = format!(
                    "Precision rises by {:.2} inside `{}`.",
                    it.boost.unwrap_or(0.0),
                    it.name
                );
                result(report.backtrace.last() == Some(&it.name), &text, place(&it.name, &None))
            });
            (
                "bug-relevant",
                "Failing and passing runs part inside this function",
                results.collect(),
            )
        }
        Outcome::Graph(graph) => {
            let results = graph.subgraphs.iter().filter_map(|it| {
                let edge = &graph.edges[*it.key_edges.first()?];
                Some(result(false, &it.summary, place(&graph.nodes[edge.from].name, &None)))
            });
            ("subgraph", "This part of the behavior graph marks failing runs", results.collect())
        }
        Outcome::Classifier(classifier) => {
            let failing = classifier.predictions.runs.iter().filter(|it| it.score > 0.0);
            let results = failing.map(|it| {
                result(
                    false,
                    &format!("`{}` is predicted to fail.", it.name),
                    place(&it.name, &None),
                )
            });
            ("predicted-failure", "This run behaves like the failing ones", results.collect())
        }
        Outcome::Anomalies(review) => {
            let anomalies = analysis.anomalies()?;
            let results = review.groups.iter().filter_map(|group| {
                let at = anomalies.detail(analysis.trace(), group.id, 0)?.occurrence;
                let line = at.line.and_then(|line| line.try_into().ok());
                let location = line.map(|line| Location { file: at.source, line, last_line: line });
                let segment = format!("segment {}", at.segment);
                Some(result(group.rank == 1, &group.reason, place(&segment, &location)))
            });
            ("anomaly", "This segment is unlike the others", results.collect())
        }
    })
}

fn result(first: bool, text: &str, place: Value) -> Value {
    // Brackets would make a link of a name.
    let text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    let level = if first { "warning" } else { "note" };
    json!({ "level": level, "message": { "text": text }, "locations": [place] })
}

fn place(name: &str, location: &Option<Location>) -> Value {
    let mut place = json!({ "logicalLocations": [{ "name": name }] });
    if let Some(at) = location.as_ref().filter(|at| at.line > 0) {
        let path = at.file.replace('\\', "/");
        let uri = match path.split_once(":/") {
            Some((drive, rest)) if matches!(drive.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z']) => {
                format!("file:///{drive}:/{}", utf8_percent_encode(rest, ESCAPED))
            }
            _ => utf8_percent_encode(&path, ESCAPED).to_string(),
        };
        place["physicalLocation"] = json!({
            "artifactLocation": { "uri": uri },
            "region": { "startLine": at.line, "endLine": at.last_line },
        });
    }
    place
}
