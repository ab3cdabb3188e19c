//! `anomalies --review`: one group, one answer, and a new ranking.

use std::io::{self, IsTerminal};

use anyhow::{Context, Result, ensure};

use super::output::{Output, print_json};
use super::terminal;
use crate::analysis::Analysis;
use crate::analysis::report::{self, Block, Export};
use crate::anomalies::Answer;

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
        terminal::print(&report::finding_blocks(&analysis.review(Some(0))?))?;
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
    while let Some(id) = analysis.anomalies()?.next_to_review() {
        let anomalies = analysis.anomalies()?;
        if json {
            print_json(&anomalies.group(id, false))?;
        } else {
            let detail = anomalies.detail(analysis.trace(), id, 0).context("no such group")?;
            let mut blocks = report::detail_blocks(&detail);
            blocks.push(Block::Heading(PROMPT.into()));
            terminal::print(&[Block::Lines(Vec::new())])?;
            terminal::print(&blocks)?;
        }
        let mut state = analysis.state().clone();
        match reply()? {
            Reply::Judge(answer, note) => {
                state.verdicts.extend(anomalies.verdict(id, answer, &note))
            }
            Reply::Undo => drop(state.verdicts.pop()),
            Reply::Quit => break,
        }
        analysis.set_state(state)?;
        // A person may leave with Ctrl-C.
        if io::stdin().is_terminal() {
            output.sharing.save(analysis)?;
        }
    }
    Ok(())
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
