//! What every analysis does with its result: print it, save it, link to it.

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use itertools::Itertools;
use serde::Serialize;

use super::{bar, inputs, terminal};
use crate::analysis::bundle::{self, Contents};
use crate::analysis::link::{self, Link};
use crate::analysis::report::{self, Block, Export};
use crate::analysis::{Analysis, Outcome, View, matching_path};
use crate::trace::Location;

const LISTED_PLACES: usize = 3;
const CONTEXT_LINES: u32 = 3;
const COMPARED_ROWS: usize = 30;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Csv,
    Sarif,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Format,
    /// The same as `--format json`
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// List only the first N [default: 10; all in JSON and CSV]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Show suspect lines from the source in this folder [default: the current one]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    source: Option<PathBuf>,
    /// Also write the data, settings and verdicts to a .tracesift bundle
    #[arg(long, value_name = "FILE", help_heading = "Sharing")]
    save: Option<PathBuf>,
    /// Also print a link that holds the whole analysis
    #[arg(long, help_heading = "Sharing")]
    link: bool,
    /// Also print a short link to the saved bundle, which you will put at this URL
    #[arg(long, value_name = "URL", requires = "save", help_heading = "Sharing")]
    hosted_at: Option<String>,
    /// The address of the page that links open
    #[arg(
        long,
        value_name = "URL",
        env = "TRACESIFT_PAGE",
        default_value = "http://localhost:8080/",
        help_heading = "Sharing"
    )]
    page: String,
    /// Put the raw log lines, with all their values, in the bundle or link
    #[arg(long, help_heading = "Sharing")]
    raw_lines: bool,
}

#[derive(Serialize)]
struct Linked<'a> {
    #[serde(flatten)]
    outcome: &'a Outcome,
    link: &'a str,
}

impl Output {
    /// None is text for a terminal.
    pub fn export(&self) -> Option<Export> {
        match if self.json { Format::Json } else { self.format } {
            Format::Text => None,
            Format::Json => Some(Export::Json),
            Format::Markdown => Some(Export::Markdown),
            Format::Csv => Some(Export::Csv),
            Format::Sarif => Some(Export::Sarif),
        }
    }

    pub fn emit(&self, analysis: &Analysis) -> Result<()> {
        self.emit_with(analysis, false)
    }

    /// With `compare`, text ends with the top suspect's failing run beside its passing one.
    pub fn emit_with(&self, analysis: &Analysis, compare: bool) -> Result<()> {
        let usual = self.export().map_or(Some(report::SHOWN), Export::usual_limit);
        let is_graph = analysis.state().view == View::Graph;
        // The bundle comes first: a shard with no failing run has no result, but must be saved.
        // A result that cannot be shared is still printed.
        let link = self.share(analysis);
        let outcome = analysis.outcome(self.top.or(usual.filter(|_| !is_graph)))?;
        outcome.warnings().into_iter().for_each(|warning| terminal::warning(warning));
        match (self.export(), link.as_ref().ok().and_then(Option::as_deref)) {
            (None, link) => {
                let mut blocks = report::blocks(&outcome);
                blocks.extend(self.listings(analysis, &outcome)?);
                if compare && let Some(suspect) = analysis.suspect()? {
                    let comparison = analysis.comparison(&suspect, None, COMPARED_ROWS)?;
                    blocks.extend(report::comparison_blocks(&comparison));
                }
                blocks.extend(link.map(|link| Block::Lines(vec![String::new(), link.into()])));
                terminal::print(&blocks)?;
            }
            (Some(Export::Json), Some(link)) => print_json(&Linked { outcome: &outcome, link })?,
            (Some(format), link) => {
                print(&analysis.export(&outcome, format)?)?;
                link.into_iter().for_each(terminal::note);
            }
        }
        link.map(drop)
    }

    /// Writes the bundle and makes the link, where they were asked for.
    pub fn share(&self, analysis: &Analysis) -> Result<Option<String>> {
        let saved = self.save(analysis)?;
        if let (Some(url), Some(bundle)) = (&self.hosted_at, saved) {
            return Ok(Some(link::hosted(&self.page, url, &bundle)));
        }
        if !self.link {
            return Ok(None);
        }
        let times = analysis.state().view.is_of_anomalies();
        let link = Link::new(
            &self.page,
            &analysis.bundle(Contents { raw_lines: self.raw_lines, times })?,
        )?;
        terminal::note(&format!("the link has {}", link.advice));
        Ok(Some(link.url))
    }

    pub fn save(&self, analysis: &Analysis) -> Result<Option<Vec<u8>>> {
        let Some(path) = &self.save else { return Ok(None) };
        let bundle = analysis.bundle(Contents { raw_lines: self.raw_lines, times: true })?;
        write_bundle(path, &bundle).with_context(|| format!("cannot save {}", path.display()))?;
        Ok(Some(bundle))
    }

    fn listings(&self, analysis: &Analysis, outcome: &Outcome) -> Result<Vec<Block>> {
        let places: Vec<&Location> = match outcome {
            Outcome::Suspects(it) => {
                it.points.iter().flat_map(|it| &it.location).take(LISTED_PLACES).collect()
            }
            Outcome::Backtrace(it) => it
                .stack
                .iter()
                .flat_map(|it| it.frames.last())
                .flat_map(|it| &it.location)
                .collect(),
            _ => Vec::new(),
        };
        let files = self.source.as_deref().map(inputs::files_in).transpose().context("--source")?;
        let paths =
            files.map(|files| files.iter().map(|path| path.display().to_string()).collect_vec());
        let (mut blocks, mut listed) = (Vec::new(), Vec::new());
        for place in places {
            let path = match &paths {
                Some(paths) => {
                    matching_path(&place.file, paths).map(|index| Path::new(&paths[index]))
                }
                // A trace may be a stranger's, and must not name files outside this folder.
                None => Some(Path::new(&place.file)).filter(|path| {
                    path.components().all(|part| matches!(part, Component::Normal(_)))
                }),
            };
            let Some(source) =
                path.filter(|path| path.is_file()).and_then(|path| std::fs::read(path).ok())
            else {
                if paths.is_some() {
                    terminal::warning(&format!("{} is not in the --source folder", place.file));
                }
                continue;
            };
            if !listed.contains(&(&place.file, place.line)) {
                let listing = analysis.listing(place, &source, CONTEXT_LINES)?;
                listed.extend(listing.lines.iter().map(|line| (&place.file, line.number)));
                blocks.push(Block::Heading(format!("{}:{}", place.file, place.line)));
                blocks.push(report::listing_block(&listing));
            }
        }
        Ok(blocks)
    }
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    Ok(print(&(serde_json::to_string(value)? + "\n"))?)
}

fn print(text: &str) -> io::Result<()> {
    bar::clear();
    io::stdout().write_all(text.as_bytes())
}

/// The file is whole or untouched, whenever the process ends.
fn write_bundle(path: &Path, bytes: &[u8]) -> Result<()> {
    if let Ok(mut file) = std::fs::File::open(path) {
        let mut head = [0; bundle::MAGIC.len()];
        let replaceable = io::Read::read(&mut file, &mut head)? == 0 || head == bundle::MAGIC;
        ensure!(
            replaceable && path.is_file(),
            "it exists and is not a bundle; choose another name"
        );
    }
    let mut builder = tempfile::Builder::new();
    // Like any new file, and not private as temporary ones are.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(path.parent().context("it is not a file's name")?)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
