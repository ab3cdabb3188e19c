//! Puts what the files held together: the runs in order, named and labelled by their companions.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::addresses;
use super::elf::Symbols;
use super::error::Error;
use super::file::{self, Found, Runs};
use super::input::Input;
use super::labels::{self, Outcomes};
use crate::trace::{Builder, Label, Source, Trace};
use crate::words::file_name;

/// Files in the order given.
enum Part {
    /// Files whose names are final, merged at once so that 20,000 of them share one table.
    Merged(Box<Builder>),
    /// A file whose names, or whether it is a trace at all, may depend on the other files.
    Pending(Box<Runs>),
}

/// How little a file looks like a trace.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    None,
    Log,
    Text,
    ProjectFile,
}

/// What the user says of an input.
#[derive(Clone, Copy)]
struct Forced {
    label: Option<Label>,
    baseline: bool,
}

#[derive(Default)]
pub struct Gathered {
    /// Each with what is forced on each of its sources.
    parts: Vec<(Part, Vec<Forced>)>,
    programs: Vec<(Source, Symbols)>,
    tables: Vec<(Source, Outcomes)>,
    skipped: Vec<Error>,
    /// Files with no events, until it is known whether they are runs.
    empty: Vec<(Box<Runs>, Input, Error)>,
    /// How the names of the files of calls and points end.
    endings: BTreeSet<String>,
}

impl Gathered {
    /// `input` is the file, or the archive that holds it.
    pub fn add(&mut self, found: Found, input: &Input) -> Result<(), Error> {
        match found {
            Found::Runs(runs) => return self.add_runs(runs, input),
            Found::Program(source, symbols) => self.programs.push((source, symbols)),
            Found::Labels(source, outcomes) => self.tables.push((source, outcomes)),
            Found::Empty(runs, why) => self.empty.push((runs, input.clone(), why)),
            Found::Nothing(why) => self.skipped.push(why),
            Found::Zip(_) => self.skipped.push(
                Error::new("it holds another zip archive; unpack that one").in_file(&input.name),
            ),
        }
        Ok(())
    }

    fn add_runs(&mut self, mut runs: Box<Runs>, input: &Input) -> Result<(), Error> {
        runs.trace.runs.iter_mut().for_each(|run| run.baseline |= input.baseline);
        if !runs.is_log() {
            self.endings.extend(ending(&runs));
        }
        let own = Forced { label: input.label, baseline: input.baseline };
        let part = if runs.is_log() || addresses::are_in(&runs.trace) {
            Part::Pending(runs)
        } else if let Some((Part::Merged(builder), forced)) = self.parts.last_mut() {
            forced.push(own);
            return Ok(builder.append(runs.trace)?);
        } else {
            Part::Merged(Box::new(runs.trace.into()))
        };
        self.parts.push((part, vec![own]));
        Ok(())
    }

    pub fn finish(mut self) -> Result<Trace, Error> {
        self.skip_bystanders();
        self.adopt_empty()?;
        if self.parts.is_empty() {
            return Err(self.why_nothing());
        }
        let (mut companions, programs): (Vec<_>, Vec<_>) = self.programs.into_iter().unzip();
        let (mut builder, mut forced) = (Builder::default(), Vec::new());
        for (part, own) in self.parts {
            match part {
                Part::Merged(merged) if forced.is_empty() => builder = *merged,
                Part::Merged(merged) => builder.append(merged.finish())?,
                Part::Pending(runs) if runs.is_log() => builder.append(runs.trace)?,
                Part::Pending(mut runs) => {
                    let resolved = addresses::resolve(&runs.trace, &programs);
                    let source = &mut runs.trace.sources[0];
                    let (names, warning) = resolved.map_err(|error| error.in_file(&source.name))?;
                    source.warnings.extend(warning);
                    builder.append_renamed(runs.trace, |_, text| names.get(text))?;
                }
            }
            forced.extend(own.iter().map(|it| it.label));
        }
        let mut trace = builder.finish().with_views()?;
        trace.sources.append(&mut companions);
        let tables = self.tables.into_iter().map(|(source, outcomes)| {
            trace.sources.push(source);
            (trace.sources.len() - 1, outcomes)
        });
        let tables = tables.collect_vec();
        labels::apply(&mut trace, &tables, &forced);
        let skipped = self.skipped.iter().filter_map(|why| why.file.as_deref()).collect_vec();
        trace.warn(
            labels::sentence("Found no trace in", "other file", &skipped).into_iter().collect(),
        );
        Ok(trace)
    }

    /// A test that dies before its first event leaves an empty trace, and is still a run. That
    /// shows in a label given to it, or in a name like those of the other traces.
    fn adopt_empty(&mut self) -> Result<(), Error> {
        let is_alone = self.parts.is_empty();
        for (runs, input, why) in std::mem::take(&mut self.empty) {
            let name = &runs.trace.sources[0].name;
            let is_labelled =
                input.label.or_else(|| labels::parse(name.rsplit(['/', '\\']).nth(1)?)).is_some();
            let is_bystander = file::is_project_file(name) && !name.ends_with(".json");
            let is_like_traces = ending(&runs).is_some_and(|it| self.endings.contains(&it));
            if (is_like_traces || is_labelled && !is_bystander) && !runs.is_log() && !is_alone {
                self.add_runs(runs, &input)?;
            } else {
                self.skipped.push(why);
            }
        }
        Ok(())
    }

    /// Text with no sign of being a log is taken for one only among its own kind: not beside call
    /// traces, and not beside anything else if it is named like source code or a README.
    fn skip_bystanders(&mut self) {
        let name = |runs: &Runs| runs.trace.sources[0].name.clone();
        let doubt = |part: &Part| match part {
            Part::Pending(runs) if runs.is_any_text && !runs.trace.runs[0].baseline => {
                if file::is_project_file(&name(runs)) {
                    Doubt::ProjectFile
                } else {
                    Doubt::Text
                }
            }
            Part::Pending(runs) if runs.is_log() => Doubt::Log,
            _ => Doubt::None,
        };
        let judged = self.parts.iter().filter(|(_, forced)| !forced.iter().all(|it| it.baseline));
        let most = match judged.map(|(part, _)| doubt(part)).min() {
            Some(Doubt::None) => Doubt::Log,
            Some(Doubt::Log | Doubt::Text) => Doubt::Text,
            // A project with no trace in it.
            Some(Doubt::ProjectFile) if !self.skipped.is_empty() => Doubt::Text,
            _ => return,
        };
        for (part, _) in self.parts.extract_if(.., |(part, _)| doubt(part) > most) {
            if let Part::Pending(runs) = part {
                self.skipped.push(Error::new("it is not a trace").in_file(&name(&runs)));
            }
        }
    }

    fn why_nothing(self) -> Error {
        let table = self.tables.first().map(|(source, _)| {
            let advice = "give it with the traces, or choose the input format \"log\"";
            Error::new(format!("it holds labels, not a trace; {advice}")).in_file(&source.name)
        });
        let program = self.programs.first().map(|(source, _)| {
            Error::new("it is a program, not a trace; give it with a trace of its addresses")
                .in_file(&source.name)
        });
        (self.skipped.into_iter().next().or(table).or(program)).unwrap_or_else(|| {
            Error::new("there is nothing to read; give a trace, a folder or a zip")
        })
    }
}

fn ending(runs: &Runs) -> Option<String> {
    file_name(&runs.trace.sources[0].name).rsplit_once('.').map(|(_, it)| it.into())
}
