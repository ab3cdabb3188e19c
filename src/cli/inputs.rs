//! Turns paths into the core's inputs, and those into an analysis.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use clap::builder::{PossibleValue, PossibleValuesParser};
use walkdir::WalkDir;

use super::{bar, terminal};
use crate::analysis::{self, Analysis, State, bundle};
use crate::read::{self, FORMATS, Input};
use crate::trace::Label;

pub const STANDARD_INPUT: &str = "standard input";

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub struct Inputs {
    /// Traces, logs, folders, zips or bundles; `-` is standard input
    #[arg(value_name = "INPUT", required_unless_present_any = ["pass", "fail"], value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Inputs whose runs passed
    #[arg(long, value_name = "INPUT", num_args = 1..)]
    pass: Vec<PathBuf>,
    /// Inputs whose runs failed
    #[arg(long, value_name = "INPUT", num_args = 1..)]
    fail: Vec<PathBuf>,
    /// JUnit XML or a CSV table that says which runs failed
    #[arg(long, value_name = "FILE")]
    labels: Vec<PathBuf>,
    /// The program that a trace of raw addresses came from
    #[arg(long, value_name = "FILE")]
    elf: Option<PathBuf>,
    /// Read every input in this format, whatever it looks like
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = formats())]
    input_format: Option<String>,
    /// A regular expression for a log's lines, with groups named `time`, `node` and `event`
    #[arg(long, value_name = "REGEX")]
    pattern: Option<String>,
}

fn formats() -> PossibleValuesParser {
    PossibleValuesParser::new(FORMATS.iter().map(|it| PossibleValue::new(it.name).help(it.title)))
}

impl Inputs {
    pub fn uses_standard_input(&self) -> bool {
        self.paths.iter().chain(&self.pass).chain(&self.fail).any(|path| path == "-")
    }

    pub fn is_only_standard_input(&self) -> bool {
        self.paths == [Path::new("-")] && self.pass.is_empty() && self.fail.is_empty()
    }

    pub fn options(&self) -> read::Options {
        let input_format = self.input_format.as_deref().map(str::to_lowercase);
        read::Options { input_format, pattern: self.pattern.clone() }
    }

    /// The files that only explain the traces.
    pub fn companions(&self) -> Result<Vec<Input>> {
        at_all(self.labels.iter().chain(&self.elf))
    }

    pub fn all(&self) -> Result<Vec<Input>> {
        let mut inputs = at_all(&self.paths)?;
        for (paths, label) in [(&self.pass, Label::Pass), (&self.fail, Label::Fail)] {
            for mut input in at_all(paths)? {
                input.label = Some(label);
                // A file that a folder has brought in already is still one run.
                inputs.retain(|other| other.label.is_some() || other.name != input.name);
                inputs.push(input);
            }
        }
        inputs.extend(self.companions()?);
        Ok(inputs)
    }

    pub fn analysis(&self, choose: impl Fn(&mut State) -> Result<()>) -> Result<Analysis<'static>> {
        analysis(self.all()?, &self.options(), choose)
    }
}

/// Reads `inputs`, lets `choose` apply the command's options, and says what was skipped or mended.
pub fn analysis(
    inputs: Vec<Input>,
    options: &read::Options,
    choose: impl Fn(&mut State) -> Result<()>,
) -> Result<Analysis<'static>> {
    // A bad option is refused before a long read.
    let mut trial = State::default();
    choose(&mut trial)?;
    trial.validate()?;

    let mut loaded = analysis::load(inputs, options, bar::PROGRESS)?;
    loaded.state.selection = Default::default();
    choose(&mut loaded.state)?;
    let analysis = Analysis::new(loaded.trace, loaded.state, bar::PROGRESS)?;
    analysis.reading_warnings().iter().for_each(|warning| terminal::warning(warning));
    Ok(analysis)
}

pub fn at_all<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in paths {
        inputs.extend(at(path).with_context(|| path.display().to_string())?);
    }
    Ok(inputs)
}

fn at(path: &Path) -> Result<Vec<Input>> {
    if path == "-" {
        return Ok(vec![stream(STANDARD_INPUT, || Box::new(io::stdin()))?]);
    }
    let metadata = path.metadata()?;
    if !metadata.is_file() && !metadata.is_dir() {
        let pipe = Arc::new(File::open(path)?);
        return Ok(vec![stream(&path.display().to_string(), move || Box::new(pipe.clone()))?]);
    }
    let files = files_in(path)?;
    ensure!(!files.is_empty(), "this folder has no files; record some traces into it first");
    let input = |path: PathBuf| {
        let (name, size) = (path.display().to_string(), path.metadata()?.len());
        Ok(Input::new(name, Some(size), move || Ok(Box::new(File::open(&path)?))))
    };
    files.into_iter().map(input).collect()
}

/// The files under `path` in order of name, but for hidden ones; or `path` itself.
pub fn files_in(path: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(path).sort_by_file_name().into_iter();
    let visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = walk.filter_entry(visible).collect::<Result<Vec<_>, _>>()?;
    Ok(entries.into_iter().map(|entry| entry.into_path()).filter(|path| path.is_file()).collect())
}

/// A pipe cannot be read twice, so the bytes that tell a bundle from a trace are kept.
fn stream(name: &str, rest: impl Fn() -> Box<dyn Read> + Send + Sync + 'static) -> Result<Input> {
    let mut head = Vec::new();
    rest().take(bundle::MAGIC.len() as u64).read_to_end(&mut head)?;
    Ok(Input::new(name, None, move || Ok(Box::new(Cursor::new(head.clone()).chain(rest())))))
}
