//! Turns what the runtime recorded into text traces.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::map::{Entry, IndexMap};

use super::chunks::{Hook, RawEvent, RawRun, Recording};
use super::frames::{self, Step};
use super::program::Program;
use crate::read::write_text;
use crate::trace::limits::PastLimit;
use crate::trace::{Builder, Event, Label};

/// The programs that tests ran, each read once. The time tells a rebuilt one from the old.
pub struct Programs {
    project: PathBuf,
    read: Mutex<HashMap<(PathBuf, SystemTime), Arc<Program>>>,
}

/// The programs of one [`Recording`], by its module numbers.
pub type Modules = HashMap<u32, Arc<Program>>;

impl Programs {
    pub fn new(project: PathBuf) -> Self {
        Self { project, read: Mutex::default() }
    }

    pub fn of(&self, recording: &Recording) -> Result<Modules> {
        let module = |(&number, path): (&u32, &PathBuf)| {
            let program = self.get(path).with_context(|| format!("cannot read {}", path.display()));
            Ok((number, program?))
        };
        recording.modules.iter().map(module).collect()
    }

    fn get(&self, path: &Path) -> Result<Arc<Program>> {
        let key = (path.to_owned(), path.metadata()?.modified()?);
        let mut read = self.read.lock().expect("reading a program does not panic");
        if !read.contains_key(&key) {
            let program = Program::parse(&std::fs::read(path)?, &self.project)?;
            read.insert(key.clone(), Arc::new(program));
        }
        Ok(read[&key].clone())
    }
}

/// One run as a gzip member; members joined end to end are a gzip file.
pub fn compressed_trace(
    recording: &Recording,
    modules: &Modules,
    run: &RawRun,
    name: &str,
    label: Label,
) -> Result<Vec<u8>> {
    let mut builder = Builder::default();
    builder.begin_source(name, "trace");
    builder.begin_run(name).label = Some(label);
    // A run has millions of events but few distinct ones, so each is resolved and stored once.
    let mut distinct = IndexMap::<_, Option<Step>, RandomState>::default();
    for (number, chunks) in (1..).zip(run.threads.values()) {
        let (mut indices, mut last_was_own) = (Vec::new(), false);
        for mut event in recording.events(chunks)? {
            // Sharing a stack frame with library code that is left out says nothing.
            event.same_frame &= last_was_own;
            let entry = distinct.entry(event);
            indices.push(entry.index() as u32);
            last_was_own = match entry {
                Entry::Occupied(entry) => entry.get().is_some(),
                Entry::Vacant(entry) => entry.insert(step(event, modules, &mut builder)?).is_some(),
            };
        }
        let mut steps = indices.iter().filter_map(|&index| distinct[index as usize]).peekable();
        if run.threads.len() > 1 && steps.peek().is_some() {
            let thread = builder.name(&number.to_string())?;
            builder.thread(thread)?;
        }
        frames::add_thread(&mut builder, steps)?;
    }
    if run.cut {
        builder.push(Event::Gap)?;
    }
    let mut compressed = GzEncoder::new(Vec::new(), Compression::fast());
    write_text(&builder.finish(), &mut compressed)?;
    Ok(compressed.finish()?)
}

/// An event with its names, unless it is outside the project's code.
fn step(
    event: RawEvent,
    modules: &Modules,
    builder: &mut Builder,
) -> Result<Option<Step>, PastLimit> {
    let (RawEvent { hook, same_frame, .. }, address) = (event, event.address.into());
    let Some(program) = modules.get(&event.module) else { return Ok(None) };
    let Some(function) = program.function(address) else { return Ok(None) };
    let block = (hook == Hook::Block).then(|| program.block(address)).flatten();
    let block = block.map(|block| builder.name(block)).transpose()?;
    Ok(Some(Step { hook, function: builder.name(&function.name)?, block, same_frame }))
}
