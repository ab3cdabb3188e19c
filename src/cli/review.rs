//! `anomalies --review`: one finding or group, one answer, and a new ranking.

use std::io;

use anyhow::{Context, Result, ensure};

use super::output::{Output, print_json};
use super::terminal;
use crate::analysis::report::{self, Block, Export};
use crate::analysis::{Analysis, Subject};
use crate::verdicts::{Answer, Spot};

const PROMPT: &str = "[b]ug, be[n]ign or [s]kip, with a note after it if you like; [u]ndo; [q]uit";

enum Reply {
    Judge(Answer, String),
    Undo,
    Quit,
}

pub fn run(analysis: &mut Analysis, output: &Output) -> Result<()> {
    let json = output.export() == Some(Export::Json);
    ensure!(json || output.export().is_none(), "--review prints text or JSON only");
    output.sharing.check(analysis.state())?;
    if !json {
        terminal::print(&report::overview_blocks(&analysis.review(Some(0))?))?;
    }
    // Verdicts that were given are saved, whatever ends the review.
    let reviewed = ask_all(analysis, output, json);
    if json || reviewed.is_err() {
        analysis.anomalies()?.summary().warnings.iter().for_each(|it| terminal::warning(it));
        output.sharing.share(analysis)?.inspect(|link| terminal::note(link));
        return reviewed;
    }
    output.emit(analysis)
}

fn ask_all(analysis: &mut Analysis, output: &Output, json: bool) -> Result<()> {
    while let Some(subject) = analysis.next_to_review()? {
        offer(analysis, subject, json)?;
        let mut state = analysis.state().clone();
        match reply()? {
            Reply::Judge(answer, note) => {
                state.verdicts.extend(analysis.verdict(subject, Some(answer), &note)?)
            }
            Reply::Undo => drop(state.verdicts.pop()),
            Reply::Quit => break,
        }
        analysis.set_state(state)?;
        // The review may be killed at any moment.
        output.sharing.save(analysis)?;
    }
    Ok(())
}

fn offer(analysis: &Analysis, subject: Subject, json: bool) -> Result<()> {
    let (trace, anomalies) = (analysis.trace(), analysis.anomalies()?);
    let mut blocks = match subject {
        Subject::Group(id) if json => return print_json(&anomalies.group(id, false)),
        Subject::Group(id) => {
            report::detail_blocks(&anomalies.detail(trace, id, 0).context("no such group")?)
        }
        Subject::Finding(id) => {
            let finding =
                analysis.findings()?.iter().find(|it| it.id == id).context("no such finding")?;
            if json {
                // A program that answers knows where to look by the segments, whatever it is offered.
                let mut offered = serde_json::to_value(finding)?;
                let segment =
                    anomalies.segment_at(trace, Spot { run: finding.run, line: finding.line });
                offered["segments"] = segment.into_iter().collect();
                return print_json(&offered);
            }
            report::finding_blocks(finding)
        }
    };
    blocks.push(Block::Heading(PROMPT.into()));
    terminal::print(&[Block::Lines(Vec::new())])?;
    Ok(terminal::print(&blocks)?)
}

fn reply() -> Result<Reply> {
    for line in io::stdin().lines() {
        let line = line?;
        let (word, note) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let judge = |answer| Ok(Reply::Judge(answer, note.trim().into()));
        match word.to_lowercase().as_str() {
            "b" | "bug" => return judge(Answer::Bug),
            "n" | "benign" => return judge(Answer::Benign),
            "s" | "skip" => return judge(Answer::Skip),
            "u" | "undo" => return Ok(Reply::Undo),
            "q" | "quit" => break,
            "" => {}
            _ => terminal::warning(&format!("{word:?} is not an answer: {PROMPT}")),
        }
    }
    Ok(Reply::Quit)
}
