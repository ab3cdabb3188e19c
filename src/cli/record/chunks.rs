//! The file that the C runtime fills while a test runs. `probes/tracesift.c` has its layout.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::NamedTempFile;

/// The environment variable that tells the runtime where the file is.
pub const VARIABLE: &str = "TRACESIFT_EVENTS";

const MAGIC: u32 = 0x7473_0001;
const CHUNK_BYTES: usize = 4096;
/// The words of a chunk before its body.
const HEAD_WORDS: usize = 4;
const EVENTS_A_CHUNK: u32 = (CHUNK_BYTES / 4 - HEAD_WORDS) as u32;
/// One GiB. The file is sparse, so a test takes only the room that it uses.
const CAPACITY: u32 = 1 << 18;
/// The most events that one command can record, over all its runs.
pub const MOST_EVENTS: u32 = CAPACITY * EVENTS_A_CHUNK;

const UNNAMED_RUN: u32 = 1;
const RUN: u32 = 1;
const MODULE: u32 = 2;
const EVENTS: u32 = 3;

type Chunk = [u8; CHUNK_BYTES];

/// What a hook of the runtime saw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hook {
    Enter,
    Exit,
    Block,
}

/// One call of a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RawEvent {
    pub hook: Hook,
    /// A key of [`Recording::modules`].
    pub module: u32,
    /// An address of the module's ELF file: a function's start, or where a block's hook returns.
    pub address: u32,
    /// The thread's previous event came from the same stack frame.
    pub same_frame: bool,
}

/// How the program said that a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Unsaid,
    Passed,
    Failed,
    Skipped,
}

/// A run as the runtime left it.
pub struct RawRun {
    /// None for the events outside any named run.
    pub name: Option<String>,
    pub ending: Ending,
    /// Its last events did not fit.
    pub cut: bool,
    /// The chunks of each thread, in order of the threads' first events.
    pub threads: BTreeMap<u32, Vec<u32>>,
}

/// The file for one execution of a test.
pub struct EventFile(NamedTempFile);

/// What a test left in its [`EventFile`].
pub struct Recording {
    file: Mutex<File>,
    /// The named runs or, if the test began none, one run with all its events.
    pub runs: Vec<RawRun>,
    /// The programs and shared libraries that the events' addresses lie in.
    pub modules: BTreeMap<u32, PathBuf>,
    /// The whole file filled up, so later runs are missing.
    pub full: bool,
}

impl EventFile {
    pub fn new(events_a_run: u32) -> io::Result<Self> {
        let mut file = NamedTempFile::with_prefix("tracesift-events-")?;
        let header = [MAGIC, events_a_run.div_ceil(EVENTS_A_CHUNK), UNNAMED_RUN];
        file.write_all(header.map(u32::to_ne_bytes).as_flattened())?;
        file.as_file().set_len(u64::from(CAPACITY) * CHUNK_BYTES as u64)?;
        Ok(Self(file))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn finish(self) -> io::Result<Recording> {
        let mut file = self.0.into_file();
        let last_chunk = word(&read_chunk(&mut file, 0)?, 2);
        let count = last_chunk.min(CAPACITY - 1);
        let mut used = BufReader::new((&file).take(u64::from(count) * CHUNK_BYTES as u64));
        let mut runs = BTreeMap::<u32, (u32, RawRun)>::new();
        let mut modules = BTreeMap::new();
        let mut chunk = [0; CHUNK_BYTES];
        for number in 1..=count {
            used.read_exact(&mut chunk)?;
            let kind = if number == UNNAMED_RUN { RUN } else { word(&chunk, 0) };
            match kind {
                RUN => drop(runs.insert(number, (word(&chunk, HEAD_WORDS), run(number, &chunk)))),
                MODULE => drop(modules.insert(number, text(&chunk, HEAD_WORDS).into())),
                EVENTS => {
                    if let Some((chunks_missing, run)) = runs.get_mut(&word(&chunk, 1)) {
                        run.threads.entry(word(&chunk, 2)).or_default().push(number);
                        *chunks_missing = chunks_missing.saturating_sub(1);
                    }
                }
                // The test was killed between claiming this chunk and filling it in.
                _ => {}
            }
        }
        if runs.len() > 1 {
            runs.remove(&UNNAMED_RUN);
        }
        let runs = runs.into_values().map(|(missing, run)| RawRun { cut: missing > 0, ..run });
        let full = last_chunk >= CAPACITY;
        Ok(Recording { file: Mutex::new(file), runs: runs.collect(), modules, full })
    }
}

impl Recording {
    /// The events in one thread's chunks.
    pub fn events(&self, chunks: &[u32]) -> io::Result<impl Iterator<Item = RawEvent> + use<>> {
        let mut file = self.file.lock().expect("reading does not panic");
        let chunks = chunks.iter().map(|&number| read_chunk(&mut file, number));
        let words = chunks.collect::<io::Result<Vec<_>>>()?.into_iter().flat_map(|chunk| {
            let words = (HEAD_WORDS..CHUNK_BYTES / 4).map(|at| word(&chunk, at));
            words.take_while(|&word| word != 0).collect::<Vec<_>>()
        });
        let mut module = 0;
        Ok(words.filter_map(move |word| {
            let (address, same_frame) = (word >> 3, word & 4 != 0);
            let hook = [None, Some(Hook::Enter), Some(Hook::Exit), Some(Hook::Block)];
            let Some(hook) = hook[word as usize & 3] else {
                module = address;
                return None;
            };
            Some(RawEvent { hook, module, address, same_frame })
        }))
    }
}

fn run(number: u32, chunk: &Chunk) -> RawRun {
    let name = (number != UNNAMED_RUN).then(|| text(chunk, HEAD_WORDS + 1));
    let ending = match word(chunk, 3) {
        1 => Ending::Passed,
        2 => Ending::Failed,
        3 => Ending::Skipped,
        _ => Ending::Unsaid,
    };
    RawRun { name, ending, cut: false, threads: BTreeMap::new() }
}

fn read_chunk(file: &mut File, number: u32) -> io::Result<Chunk> {
    let mut chunk = [0; CHUNK_BYTES];
    file.seek(SeekFrom::Start(u64::from(number) * CHUNK_BYTES as u64))?;
    file.read_exact(&mut chunk)?;
    Ok(chunk)
}

fn word(chunk: &Chunk, at: usize) -> u32 {
    u32::from_ne_bytes(chunk.as_chunks().0[at])
}

fn text(chunk: &Chunk, first_word: usize) -> String {
    let bytes = chunk[first_word * 4..].split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(bytes).into_owned()
}
