//! Each result as headings, sentences and tables, which the terminal and Markdown both draw.

mod anomalies;
mod faults;

use itertools::Itertools;

pub use anomalies::{detail_blocks, finding_blocks};
pub use faults::{comparison_blocks, listing_block};

use crate::analysis::Outcome;

/// A part of a report.
#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Heading(String),
    /// Names stand between backticks.
    Sentence(String),
    Table {
        columns: Vec<&'static str>,
        rows: Vec<Vec<Cell>>,
    },
    /// Lines whose spacing matters.
    Lines(Vec<String>),
}

/// A value in a table.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Figure(String),
    Name(String),
    /// Too long for a terminal's column, so it gets a line of its own there. It comes last.
    Sentence(String),
}

/// A whole result.
pub fn blocks(outcome: &Outcome) -> Vec<Block> {
    match outcome {
        Outcome::Suspects(report) => faults::suspects(report),
        Outcome::Backtrace(backtrace) => faults::call_stack(backtrace),
        Outcome::Boost(report) => faults::boost(report),
        Outcome::Graph(graph) => vec![Block::Lines(graph.dot().lines().map_into().collect())],
        Outcome::Classifier(it) => faults::classifier(it),
        Outcome::Anomalies(it) => anomalies::review(it),
    }
}

fn table(columns: &[&'static str], rows: impl Iterator<Item = Vec<Cell>>) -> Block {
    Block::Table { columns: columns.into(), rows: rows.collect() }
}

fn marked_line(marked: bool, number: u64, text: &str) -> String {
    format!("{} {number:>5}  {text}", if marked { '>' } else { ' ' })
}
