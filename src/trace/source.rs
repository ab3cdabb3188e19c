//! What is remembered of each input file.

use std::sync::Arc;

use crate::log::Table;

/// A file or stream that was read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    pub name: String,
    /// The name of its format, as `--input-format` takes it.
    pub format: String,
    /// What was skipped or mended, and why, as whole sentences.
    pub warnings: Vec<String>,
    /// Device frames that failed their check.
    pub bad_frames: u64,
    /// It is damaged, and what follows the damage was not read.
    pub is_cut_short: bool,
    pub raw: RawLines,
    /// The messages of a device's output. Such a source has one run.
    pub log: Option<Arc<Table>>,
    /// The table was made from the run's events, and not they from it.
    pub keeps_events: bool,
}

impl Source {
    /// The table, and the first of its rows that is on a line.
    pub fn row_of(&self, line: u64) -> Option<(&Table, usize)> {
        let table = self.log.as_deref()?;
        let row = table.row_at(line.try_into().ok()?);
        (row < table.len() && u64::from(table.line(row)) == line).then_some((table, row))
    }

    /// A line as the device printed it or, where that was not kept, its message from the table.
    pub fn line_text(&self, line: u64) -> Option<String> {
        let raw =
            self.raw.get(line).map(|bytes| String::from_utf8_lossy(bytes.trim_ascii_end()).into());
        raw.or_else(|| self.row_of(line).map(|(table, row)| table.message(row)))
    }
}

/// Lines are kept in blocks: growing one huge vector would need its size twice over.
const BLOCK_BYTES: usize = 1 << 20;
/// A browser's tab has 4 GiB in all. Past this there, lines are shown from the table.
const KEPT_BYTES: usize = if usize::BITS == 32 { 1 << 30 } else { usize::MAX };

/// The lines of a log or sequence file as the device printed them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RawLines {
    /// Each with the number of lines before it.
    full: Vec<(usize, Arc<Block>)>,
    last: Block,
    before_last: usize,
    bytes: usize,
}

/// Whole lines, each followed by a line feed.
#[derive(Clone, Debug, Default, PartialEq)]
struct Block {
    text: Vec<u8>,
    ends: Vec<u32>,
}

impl RawLines {
    /// Keeps the next line, given without its line end.
    #[inline]
    pub fn push(&mut self, line: &[u8]) {
        self.bytes = self.bytes.saturating_add(line.len() + 1);
        if !self.is_whole() {
            return;
        }
        if self.last.text.len() + line.len() >= BLOCK_BYTES && !self.last.ends.is_empty() {
            let next = Block { text: Vec::with_capacity(BLOCK_BYTES), ends: Vec::new() };
            let full = std::mem::replace(&mut self.last, next);
            let before = self.before_last;
            self.before_last += full.ends.len();
            self.full.push((before, Arc::new(full)));
        }
        self.last.text.extend_from_slice(line);
        self.last.text.push(b'\n');
        self.last.ends.push(self.last.text.len() as u32);
    }

    /// The line with this number, counted from 1.
    pub fn get(&self, number: u64) -> Option<&[u8]> {
        let index = usize::try_from(number.checked_sub(1)?).ok()?;
        let (before, block) = match index < self.before_last {
            true => {
                let (before, block) = &self.full[self.full.partition_point(|it| it.0 <= index) - 1];
                (*before, &**block)
            }
            false => (self.before_last, &self.last),
        };
        let end = *block.ends.get(index - before)?;
        let start = (index - before).checked_sub(1).map_or(0, |at| block.ends[at]);
        Some(&block.text[start as usize..end as usize - 1])
    }

    pub fn len(&self) -> usize {
        self.before_last + self.last.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether every line was kept.
    #[inline]
    pub fn is_whole(&self) -> bool {
        self.bytes.saturating_sub(1) < KEPT_BYTES
    }

    /// The text in pieces of whole lines, each with the number of lines before it and with the end
    /// of each of its lines, past the line feed.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, &[u8], &[u32])> {
        let all = self.full.iter().map(|(before, block)| (*before, &**block));
        all.chain([(self.before_last, &self.last)])
            .map(|(before, it)| (before, &it.text[..], &it.ends[..]))
    }

    /// Every line, each followed by a line feed.
    pub fn text(&self) -> Vec<u8> {
        self.blocks().map(|(_, text, _)| text).collect::<Vec<_>>().concat()
    }

    /// The reverse of [`Self::text`].
    pub fn from_text(text: &[u8]) -> Self {
        let mut lines = Self::default();
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            lines.push(&line[..line.len() - 1]);
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_found_across_blocks() {
        let line = |number: u64| format!("{number:>width$}", width = number as usize % 90);
        let mut lines = RawLines::default();
        (1..=80_000).for_each(|number| lines.push(line(number).as_bytes()));
        assert!(lines.full.len() > 1 && lines.get(0).or(lines.get(80_001)).is_none());
        assert!((1..=80_000).all(|number| lines.get(number) == Some(line(number).as_bytes())));
        assert_eq!(RawLines::from_text(&lines.text()), lines);
    }
}
