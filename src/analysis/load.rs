//! Opens any mix of traces and bundles as one trace.

use std::io::Read;

use super::bundle::{self, Bundle};
use super::{Error, Result, State, View};
use crate::progress::Progress;
use crate::read::{self, Input};
use crate::trace::{Builder, Trace};
use crate::words::counted;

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

/// Reads `inputs`. The runs of bundles come first.
pub fn load(inputs: Vec<Input>, options: &read::Options, progress: Progress) -> Result<Loaded> {
    let (mut bundles, mut files) = (Vec::new(), Vec::new());
    for input in inputs {
        match open_bundle(&input) {
            Ok(Some(bundle)) => bundles.push(bundle),
            Ok(None) => files.push(input),
            Err(error) => return Err(Error::InBundle(input.name, error)),
        }
    }
    if bundles.is_empty() {
        let trace = read::read(files, options, progress)?;
        let mut state =
            State { title: title(&trace), view: first_view(&trace), ..State::default() };
        state.settings.read = options.clone();
        return Ok(Loaded { trace, state, digest: None, from_bundle: false });
    }
    if bundles.len() == 1 && files.is_empty() {
        let Bundle { trace, state, digest } = bundles.remove(0);
        return Ok(Loaded { trace, state, digest, from_bundle: true });
    }

    let Bundle { state: first, .. } = &bundles[0];
    let (title, view, settings) = (first.title.clone(), first.view, first.settings.clone());
    let mut state = State { title, view, settings, ..State::default() };
    let mut builder = Builder::default();
    for bundle in bundles {
        state.verdicts.extend(bundle.state.verdicts);
        builder.append(bundle.trace).map_err(bundle::Error::from)?;
    }
    let from_bundle = files.is_empty();
    if !from_bundle {
        builder.append(read::read(files, options, progress)?).map_err(bundle::Error::from)?;
    }
    Ok(Loaded { trace: builder.finish(), state, digest: None, from_bundle })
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

fn first_view(trace: &Trace) -> View {
    let labelled = trace.runs.iter().any(|run| run.label.is_some() && !run.baseline);
    if labelled { View::Suspects } else { View::Anomalies }
}

/// The name of the one file, or of the folder that the first of many is in.
fn title(trace: &Trace) -> String {
    let (Some(first), Some(last)) = (trace.sources.first(), trace.sources.last()) else {
        return String::new();
    };
    let parts = first.name.split(['/', '\\']).zip(last.name.split(['/', '\\']));
    match parts.take_while(|(one, other)| one == other).last() {
        Some((shared, _)) if !shared.is_empty() => shared.into(),
        _ => counted(trace.sources.len(), "file"),
    }
}
