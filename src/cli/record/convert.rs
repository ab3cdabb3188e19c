//! Turns what the runtime recorded into text traces.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use foldhash::HashMap;

use super::chunks::{Hook, RawEvent, RawRun, Recording};
use super::frames::{self, Step};
use super::program::Program;
use crate::read::write_text;
use crate::trace::limits::PastLimit;
use crate::trace::{Builder, Event, Label, Name};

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
    let mut places = HashMap::default();
    for (number, chunks) in (1..).zip(run.threads.values()) {
        let mut steps = Vec::new();
        for event in recording.events(chunks)? {
            let key = (event.module, event.address);
            let place = match places.get(&key) {
                Some(&known) => known,
                None => *places.entry(key).or_insert(place(event, modules, &mut builder)?),
            };
            let RawEvent { hook, same_frame, .. } = event;
            steps.extend(place.map(|(function, block)| Step { hook, function, block, same_frame }));
        }
        if run.threads.len() > 1 && !steps.is_empty() {
            let thread = builder.name(&number.to_string())?;
            builder.thread(thread)?;
        }
        frames::add_thread(&mut builder, steps.into_iter())?;
    }
    if run.cut {
        builder.push(Event::Gap)?;
    }
    let mut compressed = GzEncoder::new(Vec::new(), Compression::new(2));
    write_text(&builder.finish(), &mut compressed)?;
    Ok(compressed.finish()?)
}

/// The function and block of an event, unless it is outside the project's code.
fn place(
    event: RawEvent,
    modules: &Modules,
    builder: &mut Builder,
) -> Result<Option<(Name, Option<Name>)>, PastLimit> {
    let (program, address) = (modules.get(&event.module), event.address.into());
    let Some(function) = program.and_then(|program| program.function(address)) else {
        return Ok(None);
    };
    let block =
        program.filter(|_| event.hook == Hook::Block).and_then(|found| found.block(address));
    Ok(Some((builder.name(&function.name)?, block.map(|block| builder.name(block)).transpose()?)))
}
