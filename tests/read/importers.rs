//! The checks that every format must pass.

use std::io::{self, Cursor, Read, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use tracesift::trace::Builder;

use super::*;

#[test]
fn each_fixture_reads_as_in_its_snapshot() {
    for (name, bytes) in fixtures() {
        // Under a meaningless name, so that only the content can choose the format.
        let trace = read_one(&bytes);
        let dump =
            format!("{}\n{}\n{}", trace.sources[0].format, warnings(&trace), as_text(&trace));
        insta::assert_snapshot!(name.replace('/', "-"), dump);
    }
}

#[test]
fn every_format_has_a_fixture_and_can_be_asked_for() {
    let mut formats = Vec::new();
    for (name, bytes) in fixtures() {
        let guessed = read_one(&bytes);
        let format = guessed.sources[0].format.clone();
        let options = Options { input_format: Some(format.clone()), pattern: None };
        let forced = read::read(vec![input("input", &bytes)], &options, QUIET).unwrap();
        // Asking for a sequence makes trace points of the words of its title.
        assert!(forced == guessed || name == "written/sequence.txt", "{name}");
        formats.push(format);
    }
    for format in read::FORMATS {
        assert!(formats.iter().any(|name| name == format.name), "{}", format.name);
    }
}

#[test]
fn each_fixture_survives_conversion() {
    let facts = |trace: &Trace| {
        let run = |run: &tracesift::trace::Run| {
            let times = trace.placed(run).map(|placed| placed.time).collect_vec();
            (
                run.name.clone(),
                run.label,
                run.sequence,
                run.cut_ends,
                testing::notation(trace, trace.events(run)),
                times,
            )
        };
        trace.runs.iter().map(run).collect_vec()
    };
    for (name, bytes) in fixtures() {
        let trace = read_one(&bytes);
        assert_eq!(facts(&read_one(as_text(&trace))), facts(&trace), "{name}");
    }
}

/// Gives its bytes in chunks of random sizes.
struct Chunks(Cursor<Vec<u8>>, fastrand::Rng);

impl Read for Chunks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = 1 << self.1.u32(..9);
        let size = self.1.usize(1..=most).min(buffer.len());
        self.0.read(&mut buffer[..size])
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Fastest)
}

#[test]
fn any_packing_and_any_split_into_chunks_give_the_same_trace() {
    for (name, bytes) in fixtures() {
        let expected = read_one(&bytes);
        let (start, end) = bytes.split_at(bytes.len() / 2);
        let skippable_frame = b"\x50\x2a\x4d\x18\x01\0\0\0x".to_vec();
        let gzipped = [gzip(start), gzip(end)].concat();
        let zstd_frames = [skippable_frame, zstd(start), zstd(end)].concat();
        for (stored, seed) in [bytes, gzipped, zstd_frames].into_iter().cartesian_product(0..4) {
            let chunks =
                move || Chunks(Cursor::new(stored.clone()), fastrand::Rng::with_seed(seed));
            let input = Input::new("input", None, move || Ok(Box::new(chunks())));
            assert_eq!(read_all([input]).unwrap(), expected, "{name}");
        }
    }
}

#[test]
fn text_as_editors_save_it_gives_the_same_events() {
    for (name, bytes) in fixtures() {
        let Ok(text) = String::from_utf8(bytes) else { continue };
        let expected = events(&read_one(&text));
        let text = text.replace("\r\n", "\n");
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let variants = [
            format!("\u{feff}{text}"),
            format!("\n\n{}", text.replace('\n', "\n\n")),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.trim_end().to_owned(),
        ];
        for (number, variant) in variants.map(String::into_bytes).iter().chain([&utf16]).enumerate()
        {
            assert_eq!(events(&read_one(variant)), expected, "{name}, variant {number}");
        }
    }
}

#[test]
fn text_pasted_from_a_page_gives_the_same_events() {
    for name in ["recorded/uftrace.json", "written/riot.txt", "written/sequence.txt"] {
        let text = String::from_utf8(fixture(name)).unwrap();
        assert_eq!(events(&read_one(format!("```\n{text}\n```\n"))), events(&read_one(text)));
    }
    assert_eq!(events(&read_one("[1.5]\u{a0}3\u{a0}7\n")), "3 7 ;");
    assert_eq!(read_one("#\u{a0}run\u{a0}t1\n. x\n").runs[0].name, "t1");
}

#[test]
fn a_long_text_trace_keeps_every_name_and_line() {
    // Names of every length and more of them than a block holds, to go through each shortcut.
    let mut random = fastrand::Rng::with_seed(1);
    let mut name = || format!("{}{}", "n".repeat(random.usize(..40)), random.u32(..500));
    let names = (0..40_000).map(|_| name()).collect_vec();
    let text = names.iter().map(|name| format!("> {name}\n. {name}\n< {name}\n")).join("");
    let trace = read_one(format!("# run long\n{text}"));
    assert!(as_text(&trace) == format!("# run long\n{text}"));
    assert!(trace.placed(&trace.runs[0]).map(|placed| placed.line.unwrap()).eq(2..120_002));
}

#[test]
fn hostile_names_cannot_forge_lines() {
    let mut builder = Builder::default();
    builder.begin_source("input", "trace");
    builder.begin_run("must fail");
    let name = builder.name("x\n# run forged pass\r\u{1b}[2J").unwrap();
    builder.point(name).unwrap();
    let trace = read_one(as_text(&builder.finish()));
    assert_eq!((trace.runs.len(), trace.runs[0].label), (1, None));
    assert_eq!(events(&trace), r"x\n# run forged pass\r\u{1b}[2J");
}

#[test]
fn a_failure_and_the_hashes_of_sources_are_read_and_written() {
    let hash = "0a".repeat(32);
    let text = format!(
        "# run t1 fail\n# failure assert 20 == 30\n# failure   where 20 = fare()\n\
         # failure-at src/fare.py:12\n# failure-at bin/fare:4\n# output night rate\n> fare\n\
         # source {hash} src/my fare.py\n"
    );
    let trace = read_one(format!("# failure of no run\n# source of this file: a test\n{text}"));
    let failure = trace.runs[0].failure.as_ref().unwrap();
    assert_eq!(failure.message, "assert 20 == 30\n  where 20 = fare()\n");
    assert_eq!(failure.traceback.iter().join(" "), "src/fare.py:12 bin/fare:4");
    assert_eq!(trace.program.hashes["src/my fare.py"], [[10; 32]].into());
    assert_eq!(as_text(&trace), text);
}
