//! What is remembered of each input file.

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
    pub raw: RawLines,
}

/// Past this size lines are no longer kept, and results give their numbers alone.
const KEPT_BYTES: usize = 128 << 20;

/// The lines of a log or sequence file as the device printed them, to show around a segment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RawLines {
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl RawLines {
    /// Keeps the next line, given without its line end.
    pub fn push(&mut self, line: &[u8]) {
        if self.bytes.len() + size_of_val(self.ends.as_slice()) < KEPT_BYTES {
            self.bytes.extend_from_slice(line);
            self.ends.push(self.bytes.len() as u32);
        }
    }

    /// The line with this number, counted from 1.
    pub fn get(&self, number: u64) -> Option<&[u8]> {
        let index = usize::try_from(number.checked_sub(1)?).ok()?;
        let end = *self.ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        Some(&self.bytes[start as usize..end as usize])
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Every line, each followed by a line feed.
    pub fn text(&self) -> Vec<u8> {
        let lines = (1..).map_while(|number| self.get(number));
        lines.flat_map(|line| [line, b"\n"]).flatten().copied().collect()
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
