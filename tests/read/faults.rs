//! Bad, huge and mutated input.

use std::io::{self, Cursor, Read};

use super::*;

#[test]
fn bad_input_says_where_and_what_to_do() {
    let packed = importers::gzip(&fixture("written/trace.txt"));
    let mut wrong_sum = importers::zstd(b"1 2 3\n");
    *wrong_sum.last_mut().unwrap() ^= 1;
    let files: [(&str, &[u8]); 16] = [
        ("empty", b" \n"),
        ("binary", &[0x80; 64]),
        ("malformed", b"# run t1 pass\n> main\nmain\x1b[2J\n"),
        ("bad-time", b"> main\n@ noon\n"),
        ("cut.gz", &packed[..packed.len() / 2]),
        ("damaged.zst", &wrong_sum),
        ("huge-window.zst", b"\x28\xb5\x2f\xfd\x00\xa0"),
        ("terabyte.zst", b"\x28\xb5\x2f\xfd\xc0\x50\0\0\0\0\0\x01\0\0"),
        ("log.xz", b"\xfd7zXZ\0\0"),
        ("cut.zip", b"PK\x03\x04"),
        ("malformed.json", b"[{\"ph\":\"B\"},\n{\"ph\" \"E\"}]"),
        ("other.json", b"{\"name\": \"route\"}"),
        ("cut.xml", b"<testsuite>\n<testcase name='a'/>"),
        ("alone.xml", companions::JUNIT.as_bytes()),
        ("alone.elf", &fixture("recorded/avr.elf")),
        ("newer", b"tracesift capture 2\n"),
    ];
    let errors = files.map(|(name, bytes)| read_all([input(name, bytes)]).unwrap_err());
    insta::assert_snapshot!(errors.iter().chain([&read_all([]).unwrap_err()]).join("\n"));
}

#[test]
fn a_killed_program_leaves_a_readable_trace() {
    let trace = read_one("> main\n>");
    assert_eq!(events(&trace), "main(");
    assert_eq!(warnings(&trace), "Dropped 1 last line that was cut short (line 2).");
}

#[test]
fn a_depth_of_100_000_works_and_the_limit_is_named() {
    assert_eq!(read_one("> f\n".repeat(100_000) + &"< f\n".repeat(100_000)).event_count(), 200_000);
    let error = read_all([input("deep", "> f\n".repeat(1_000_001))]).unwrap_err();
    assert_eq!(error.line, Some(1_000_001));
    assert!(error.message.contains("nested calls"));
}

#[test]
fn an_endless_line_is_refused() {
    for start in ["> main\n. ", "1 2\n", "[{\"name\":\""] {
        let endless = move || Cursor::new(start).chain(io::repeat(b'7'));
        let error = read_all([Input::new("endless", None, move || Ok(Box::new(endless())))]);
        assert!(error.unwrap_err().message.contains("bytes in one line"), "{start}");
    }
}

fn mutate(bytes: &mut Vec<u8>, donor: &[u8], random: &mut fastrand::Rng) {
    const TOKENS: [&[u8]; 10] = [
        b"\n",
        b"\r",
        b"\xff",
        b"\x1b[99D",
        b"-",
        b"999999999999999999",
        b"e308",
        b"~Ed",
        b"\x01",
        b"\"",
    ];
    let start = random.usize(..=bytes.len());
    let end = bytes.len().min(start + random.usize(..2) * random.usize(..24));
    let from = random.usize(..donor.len());
    let new = match random.u8(..4) {
        0 => &[random.u8(..)][..],
        1 => TOKENS[random.usize(..TOKENS.len())],
        2 => &donor[from..donor.len().min(from + random.usize(..60))],
        _ => &[],
    };
    bytes.splice(start..end, new.iter().copied());
}

/// Reading never panics, and whatever is read can be written and read again.
#[test]
fn mutated_input_is_read_or_refused() {
    let companions = [
        companions::JUNIT.into(),
        b"run,passed\nt1,true\nt2,0\n".to_vec(),
        b"enum { A = 1, B };\n#define C 3\n4,d\n".to_vec(),
        fixture("recorded/thumb.elf"),
        companions::zip(&[("t1", b"> f\n")]),
        importers::zstd(&fixture("written/trace.txt")),
    ];
    let seeds = fixtures().into_iter().map(|(_, bytes)| bytes).chain(companions).collect_vec();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..3_000 {
        let mut bytes = seeds[round % seeds.len()].clone();
        for _ in 0..random.u8(1..6) {
            mutate(&mut bytes, &seeds[random.usize(..seeds.len())], &mut random);
        }
        if round % 16 == 0 {
            drop(read::point_names(&bytes));
        }
        let Ok(trace) = read_all([input("input", &bytes), input("t1", "E 0x101\n")]) else {
            continue;
        };
        assert_eq!(read_one(as_text(&trace)).event_count(), trace.event_count(), "round {round}");
    }
}

#[test]
fn a_picture_and_a_cut_archive_are_called_what_they_are() {
    let message = |bytes: &[u8]| read_all([input("it", bytes)]).unwrap_err().to_string();
    assert!(message(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").contains("a PNG image"));
    let packed = fs::read("examples/recorded/semver.trace.zst").unwrap();
    for length in [5, 9, 200, packed.len() - 2] {
        let message = message(&packed[..length]);
        assert!(message.contains("cut short") && !message.contains(['{', '_']), "{message}");
    }
}
