//! A stream kept in a temporary file, so that it can be read again and be longer than memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};

use crate::read::Input;

const NO_ROOM: &str =
    "cannot keep the stream in a temporary file; set TMPDIR to a folder with room";

pub struct Spool {
    end: Place,
    pub length: u64,
    last_line_end: Option<u64>,
}

/// A position of its own in a file that others read and write too.
#[derive(Clone)]
struct Place {
    file: Arc<Mutex<File>>,
    offset: u64,
}

impl Place {
    fn advance(&mut self, by: impl FnOnce(&mut File) -> io::Result<usize>) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.offset))?;
        by(&mut file).inspect(|&count| self.offset += count as u64)
    }
}

impl Read for Place {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.advance(|file| file.read(buffer))
    }
}

impl Spool {
    /// The file has no name, so nothing is left behind.
    pub fn new() -> Result<Self> {
        let file = Arc::new(Mutex::new(tempfile::tempfile().context(NO_ROOM)?));
        Ok(Self { end: Place { file, offset: 0 }, length: 0, last_line_end: None })
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.end.advance(|file| file.write_all(bytes).map(|()| bytes.len())).context(NO_ROOM)?;
        if let Some(at) = memchr::memrchr(b'\n', bytes) {
            self.last_line_end = Some(self.length + at as u64 + 1);
        }
        self.length += bytes.len() as u64;
        Ok(())
    }

    /// The length without a last line that has no end, which would look like a segment with
    /// events missing.
    pub fn whole_lines(&self) -> u64 {
        self.last_line_end.unwrap_or(self.length)
    }

    /// The first `length` bytes.
    pub fn input(&self, name: &str, length: u64) -> Input {
        let start = Place { offset: 0, ..self.end.clone() };
        Input::new(name, Some(length), move || Ok(Box::new(start.clone().take(length))))
    }
}
