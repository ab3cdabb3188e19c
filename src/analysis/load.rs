//! Opens any mix of traces and bundles as one trace.

use std::io::Read;

use itertools::Itertools;

use super::bundle::{self, Bundle};
use super::{Error, Result, State, View};
use crate::progress::Progress;
use crate::read::{self, Input, LOG};
use crate::trace::{Builder, Source, Trace};
use crate::words::{counted, file_name};

/// What the inputs held.
pub struct Loaded {
    pub trace: Trace,
    /// The first bundle's with the verdicts of all, or else the state that suits the data.
    pub state: State,
    /// The digest of the result that a lone bundle was saved with.
    pub digest: Option<String>,
    /// Every input was a bundle, so the options for reading had no effect.
    pub from_bundle: bool,
}

/// Reads `inputs`: the runs of bundles first, and those of baselines last.
pub fn load(inputs: Vec<Input>, options: &read::Options, progress: Progress) -> Result<Loaded> {
    let (mut bundles, mut files) = (Vec::new(), Vec::new());
    for input in inputs {
        match open_bundle(&input) {
            Ok(Some(bundle)) => bundles.push((input, bundle)),
            Ok(None) => files.push(input),
            Err(error) => return Err(Error::InBundle(input.name, error)),
        }
    }
    let from_bundle = files.is_empty();
    if from_bundle && bundles.len() == 1 {
        let (_, Bundle { trace, state, digest }) = bundles.remove(0);
        return Ok(Loaded { trace, state, digest, from_bundle });
    }

    let states =
        bundles.iter().filter(|(input, _)| !input.baseline).map(|(_, it)| it.state.clone());
    let mut state = states.reduce(|first, next| State {
        verdicts: [first.verdicts, next.verdicts].concat(),
        ..first
    });
    let (mut own, mut baselines, mut logs, mut warnings) = (vec![], vec![], vec![], vec![]);
    for (input, Bundle { trace, state: its_state, .. }) in bundles {
        if !input.baseline && is_made_from(&trace, &files) {
            let used = "so only its settings and verdicts are used";
            warnings
                .push(format!("{} was saved from files that are given too, {used}.", input.name));
            // The runs that these number may have been recorded anew.
            state.iter_mut().for_each(|state| state.settings.labels.clear());
        } else if its_state.settings.read == *options
            && let Some(texts) = logs_as_text(&trace)
        {
            logs.extend(texts);
        } else {
            if input.baseline { &mut baselines } else { &mut own }.push(trace);
        }
    }
    let files = [logs, files].concat();
    if !files.is_empty() || own.is_empty() {
        own.push(read::read(files, options, progress)?);
    }
    own.append(&mut baselines);
    if own.iter().filter(|trace| trace.sources.iter().any(|it| it.format == LOG)).count() > 1 {
        warnings.push(
            "These logs were read apart, so one message may have two templates and look like a \
             change. Give the logs themselves, or save their bundles with raw lines."
                .into(),
        );
    }
    let mut trace = joined(own)?;
    trace.warn(warnings);
    let state = state.unwrap_or_else(|| suited_state(&trace, options));
    Ok(Loaded { trace, state, digest: None, from_bundle })
}

fn open_bundle(input: &Input) -> std::result::Result<Option<Bundle>, bundle::Error> {
    // The readers report a file that cannot be opened.
    let Ok(mut reader) = input.open() else { return Ok(None) };
    let mut bytes = Vec::new();
    let peeked = reader.by_ref().take(bundle::MAGIC.len() as u64).read_to_end(&mut bytes);
    if peeked.is_err() || bytes != bundle::MAGIC {
        return Ok(None);
    }
    reader.take(bundle::MOST_BYTES).read_to_end(&mut bytes)?;
    let mut bundle = Bundle::decode(&bytes)?;
    for run in &mut bundle.trace.runs {
        run.label = input.label.or(run.label);
        run.baseline |= input.baseline;
    }
    Ok(Some(bundle))
}

/// Whether a bundle lies beside the files that it was saved from, whose runs would count twice.
fn is_made_from(stored: &Trace, files: &[Input]) -> bool {
    let given = files.iter().filter(|file| !file.baseline).map(|file| file_name(&file.name));
    let given: foldhash::HashSet<_> = given.collect();
    let mut own = stored.runs.iter().filter(|run| !run.baseline).peekable();
    own.peek().is_some()
        && own.all(|run| given.contains(&file_name(&stored.sources[run.source].name)))
}

/// Stored logs as files again, where their lines were kept, so that they share templates with the rest.
fn logs_as_text(stored: &Trace) -> Option<Vec<Input>> {
    let inputs = stored.runs.iter().map(|run| {
        let Source { name, format, raw, .. } = &stored.sources[run.source];
        (format == LOG).then_some(())?;
        raw.get(stored.placed(run).last()?.line?)?;
        let mut input = Input::from_bytes(name, raw.text());
        (input.label, input.baseline) = (run.label, run.baseline);
        Some(input)
    });
    inputs.collect()
}

fn joined(mut traces: Vec<Trace>) -> Result<Trace> {
    if traces.len() == 1 {
        return Ok(traces.remove(0));
    }
    let mut builder = Builder::default();
    traces.into_iter().try_for_each(|trace| builder.append(trace)).map_err(read::Error::from)?;
    Ok(builder.finish())
}

fn suited_state(trace: &Trace, options: &read::Options) -> State {
    let labelled = trace.runs.iter().any(|run| run.label.is_some() && !run.baseline);
    let view = if labelled { View::Suspects } else { View::Anomalies };
    let mut state = State { title: title(trace), view, ..State::default() };
    state.settings.read = options.clone();
    state
}

/// The name of the one file, or of the folder that they all are in.
fn title(trace: &Trace) -> String {
    let sources = trace.runs.iter().filter(|run| !run.baseline).map(|run| run.source);
    let names = sources.dedup().map(|source| &trace.sources[source].name).collect_vec();
    let (Some(first), Some(last)) = (names.first(), names.last()) else { return String::new() };
    let parts = first.split(['/', '\\']).zip(last.split(['/', '\\']));
    match parts.take_while(|(one, other)| one == other).last() {
        Some((shared, _)) if !shared.is_empty() => shared.into(),
        _ => counted(names.len(), "file"),
    }
}
