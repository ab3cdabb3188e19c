//! The readers, through the library's public interface.
#![cfg(not(target_arch = "wasm32"))]

mod companions;
mod devices;
mod faults;
mod importers;
mod labels;
#[path = "../../src/trace/testing.rs"]
#[expect(dead_code, reason = "these tests only write the notation")]
mod testing;
mod trace_events;

use std::fs;
use std::path::Path;

use itertools::Itertools;
use tracesift::progress::QUIET;
use tracesift::read::{self, Error, Input, Options};
use tracesift::trace::{Builder, Event, Events, Label, Trace};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new("tests/fixtures/read").join(name)).unwrap()
}

/// Every fixture that is a trace on its own, by name.
fn fixtures() -> Vec<(String, Vec<u8>)> {
    let names = ["recorded", "written"].into_iter().flat_map(|folder| {
        let files = fs::read_dir(Path::new("tests/fixtures/read").join(folder)).unwrap();
        files.map(move |file| format!("{folder}/{}", file.unwrap().file_name().display()))
    });
    let names = names.filter(|name| !name.ends_with(".elf")).sorted();
    names.map(|name| (name.clone(), fixture(&name))).collect()
}

fn input(name: &str, bytes: impl AsRef<[u8]>) -> Input {
    Input::from_bytes(name, bytes.as_ref())
}

fn read_all(inputs: impl Into<Vec<Input>>) -> Result<Trace, Error> {
    read::read(inputs.into(), &Options::default(), QUIET)
}

fn read_one(bytes: impl AsRef<[u8]>) -> Trace {
    read_all([input("input", bytes)]).unwrap()
}

fn as_text(trace: &Trace) -> String {
    let mut text = Vec::new();
    read::write_text(trace, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// All the runs, with `|` between them.
fn events(trace: &Trace) -> String {
    trace.runs.iter().map(|run| testing::notation(trace, trace.events(run))).join(" | ")
}

fn warnings(trace: &Trace) -> String {
    trace.sources.iter().flat_map(|source| &source.warnings).join("\n")
}
