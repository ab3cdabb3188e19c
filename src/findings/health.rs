//! Says whether a log looks healthy, and what was checked.

use itertools::Itertools;

use super::finding::{Finding, Health, Severity};
use crate::anomalies::AnomalySummary;
use crate::trace::Trace;
use crate::verdicts::Answer;
use crate::words::{counted, number};

pub fn of(findings: &[Finding], trace: &Trace, segments: &AnomalySummary) -> Health {
    let open = findings.iter().filter(|finding| finding.answer != Some(Answer::Benign));
    let counts = open.clone().counts_by(|finding| finding.severity as u8);
    let parts =
        [Severity::High, Severity::Medium, Severity::Low].into_iter().filter_map(|severity| {
            Some(format!("{} {}", number(*counts.get(&(severity as u8))?), severity.name()))
        });
    let (parts, severity) =
        (parts.collect_vec().join(", "), open.clone().map(|it| it.severity).max());
    let logs = trace.logs().filter(|log| !log.run.baseline && !log.run.sequence).collect_vec();
    let mut text = match severity {
        _ if findings.is_empty() && logs.is_empty() && segments.groups == 0 => {
            "There is too little to check yet.".into()
        }
        None => "It looks healthy.".into(),
        Some(Severity::Low) if logs.is_empty() => format!(
            "Nothing is clearly wrong; the findings are all low ({}).",
            number(open.count())
        ),
        Some(Severity::Low) => {
            format!("It looks healthy; the findings are all low ({}).", number(open.count()))
        }
        Some(_) => format!("{}: {parts}.", counted(open.count(), "finding")),
    };
    if let benign @ 1.. =
        findings.iter().filter(|finding| finding.answer == Some(Answer::Benign)).count()
    {
        text += &format!(" You have judged {} benign.", number(benign));
    }

    let mut checked = Vec::new();
    if !logs.is_empty() {
        let lines: usize = logs.iter().map(|log| log.table.len()).sum();
        let has_times = logs.iter().any(|log| log.table.dial(log.table.len()).is_some());
        let silences = if has_times { "silences, " } else { "" };
        checked.push(format!(
            "Checked {} for crashes, resets, errors, {silences}storms and odd values.",
            counted(lines, "line")
        ));
        checked.extend((!has_times).then(|| "It has no times, so a pause cannot be seen.".into()));
    }
    checked.push(match segments.fits {
        true => format!("Checked the order of {}.", counted(segments.segments, "segment")),
        false => "No cut into rounds fits it, so order was not checked.".into(),
    });
    if trace.runs.iter().any(|run| run.baseline) {
        checked.push("Compared it with the baseline.".into());
    }
    Health { severity, text, checked: checked.join(" ") }
}
