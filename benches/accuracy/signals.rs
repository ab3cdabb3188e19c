//! Prints the table of sites of a trace as JSON, for `fit.py`: `signals TRACE [SOURCE-FOLDER]`.

#[cfg(not(target_arch = "wasm32"))]
fn main() -> anyhow::Result<()> {
    use anyhow::Context;
    use tracesift::analysis::{Analysis, load};
    use tracesift::progress::QUIET;
    use tracesift::read::{Input, Options};

    let mut arguments = std::env::args().skip(1);
    let bytes = std::fs::read(arguments.next().context("give a trace")?)?;
    let loaded = load(vec![Input::from_bytes("trace", bytes)], &Options::default(), QUIET)?;
    let mut analysis = Analysis::new(loaded.trace, loaded.state, QUIET)?;
    if let Some(folder) = arguments.next() {
        analysis.study(&tracesift::cli::source(analysis.trace(), Some(folder.as_ref()))?);
    }
    println!("{}", serde_json::to_string(&analysis.suspects()?.signals(analysis.trace()))?);
    Ok(())
}

#[cfg(target_arch = "wasm32")]
fn main() {}
