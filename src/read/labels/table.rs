//! Outcomes from a table: a column of names and a column of labels, in either order, with or
//! without a header, a title and other columns.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Outcomes, parse, sentence};
use crate::read::Error;
use crate::read::error::quoted;
use crate::trace::Label;

const DELIMITERS: [u8; 5] = *b",;\t| ";
const LABEL_HEADERS: &[&str] = &["label", "result", "outcome", "verdict", "status"];
const NAME_HEADERS: &[&str] = &["run", "test", "name", "trace", "file"];
/// A header is among the first rows, under a title at most.
const TOP_ROWS: usize = 8;
const MOST_COLUMNS: usize = 64;

struct Row {
    line: u64,
    cells: Vec<String>,
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

/// A table's rows under its header, and where their labels are.
struct Table {
    rows: Vec<Row>,
    column: usize,
    /// What `true` or `1` means, under a header such as `passed`.
    yes: Option<Label>,
    /// The header names both a column of runs and one of labels.
    is_declared: bool,
}

impl Table {
    fn label(&self, row: &Row) -> Option<Label> {
        let cell = row.cell(self.column);
        let by_truth = |yes| match (&*cell.to_ascii_lowercase(), yes) {
            ("true" | "yes" | "y" | "1", _) => Some(yes),
            ("false" | "no" | "n" | "0", Label::Pass) => Some(Label::Fail),
            ("false" | "no" | "n" | "0", Label::Fail) => Some(Label::Pass),
            _ => None,
        };
        parse(cell).or_else(|| self.yes.and_then(by_truth))
    }

    fn labelled(&self) -> impl Iterator<Item = (&Row, Label)> {
        self.rows.iter().filter_map(|row| Some((row, self.label(row)?)))
    }

    /// The reading of `text` in which the most rows have a label.
    fn find(text: &[u8]) -> Option<Self> {
        let tables = DELIMITERS.into_iter().filter_map(|delimiter| Self::split(text, delimiter));
        tables.min_by_key(|table| Reverse((table.labelled().count(), table.is_declared)))
    }

    fn split(text: &[u8], delimiter: u8) -> Option<Self> {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(delimiter).has_headers(false).flexible(true);
        let row = |record: csv::ByteRecord| {
            let cell = |cell| String::from_utf8_lossy(cell).trim().trim_matches('"').to_owned();
            let cells = record.iter().map(cell).filter(|it| delimiter != b' ' || !it.is_empty());
            let line = record.position().map_or(0, csv::Position::line);
            Row { line, cells: cells.take(MOST_COLUMNS).collect() }
        };
        // Between spaces, a label can be told from a word of a sentence only in a row of two.
        let widths = if delimiter == b' ' { 2..=2 } else { 2..=MOST_COLUMNS };
        let mut rows =
            reader.from_reader(text).into_byte_records().flatten().map(row).collect_vec();
        rows.retain(|row| {
            widths.contains(&row.cells.len()) && row.cells.iter().any(|it| !it.is_empty())
        });
        let width = rows.iter().map(|row| row.cells.len()).max()?;
        let readings = (0..width).map(|column| {
            let (header, yes, is_declared) = header(&rows, column);
            let table = Self { rows: Vec::new(), column, yes, is_declared };
            let count = rows[header..].iter().filter_map(|row| table.label(row)).count();
            (count, header, table)
        });
        let (_, header, table) = readings.min_by_key(|it| Reverse((it.0, it.2.is_declared)))?;
        Some(Self { rows: rows.split_off(header), ..table })
    }
}

/// For labels in `column`: how many rows the header and title take, what yes means, and whether
/// the header declares the table.
fn header(rows: &[Row], column: usize) -> (usize, Option<Label>, bool) {
    let mentions = |cell: &str, words: &[&str]| {
        let cell = cell.to_lowercase();
        cell.split(|it: char| !it.is_alphabetic()).any(|word| words.contains(&word))
    };
    for (at, row) in rows.iter().enumerate().take(TOP_ROWS) {
        let names_runs = row.cells.iter().any(|cell| mentions(cell, NAME_HEADERS));
        let next = rows.get(at + 1).map(|next| next.cell(column));
        let is_truth = |cell: &str| {
            mentions(cell, &["true", "false", "yes", "no", "y", "n"]) || cell == "0" || cell == "1"
        };
        match parse(row.cell(column).trim_end_matches('?')) {
            Some(yes) if next.is_some_and(is_truth) => return (at + 1, Some(yes), names_runs),
            Some(_) => return (at, None, false),
            None if mentions(row.cell(column), LABEL_HEADERS)
                && next.is_none_or(|it| !mentions(it, LABEL_HEADERS)) =>
            {
                return (at + 1, None, names_runs);
            }
            None => {}
        }
    }
    (0, None, false)
}

pub fn recognises(head: &[u8]) -> bool {
    const ENOUGH_BYTES: usize = 4 << 10;
    let head = &head[..head.len().min(ENOUGH_BYTES)];
    let lines =
        crate::read::lines::of_head(head).filter(|it| it.iter().any(u8::is_ascii_alphanumeric));
    head.iter().any(u8::is_ascii_alphabetic)
        && Table::find(head).is_some_and(|table| {
            // A log says the same things again; a table names each run about once.
            let distinct = table.labelled().map(|(row, _)| &row.cells).unique().count();
            table.is_declared || distinct * 2 >= lines.count()
        })
}

/// The outcomes, and a warning about rows that give none.
pub fn read(text: &[u8]) -> Result<(Outcomes, Option<String>), Error> {
    let advice = "write pass or fail, or head a column of true and false with \"passed\"";
    let table =
        Table::find(text).ok_or_else(|| Error::new(format!("it has no labels; {advice}")))?;
    let (rows, labels): (Vec<_>, Vec<_>) = table.labelled().unzip();
    if let Some(first) = table.rows.first().filter(|_| rows.is_empty()) {
        let cell = quoted(first.cell(table.column));
        return Err(Error::new(format!("{cell} is not a label; {advice}")).at_line(first.line));
    }
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let column = |column| rows.iter().map(|row| row.cell(column).to_owned()).collect();
    let columns = (0..width).filter(|&at| at != table.column).map(column).collect();
    let others = table.rows.iter().filter(|row| table.label(row).is_none());
    let others = others.map(|row| row.cells.join(",")).collect_vec();
    let others = others.iter().map(String::as_str).collect_vec();
    let warning = sentence("Found neither pass nor fail in", "row", &others);
    Ok((Outcomes { labels, columns, qualified: false }, warning))
}
