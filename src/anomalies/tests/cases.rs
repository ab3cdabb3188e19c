//! The thesis's three cases, on the recordings of the example firmware. With `--nocapture` this
//! prints the tables of docs/anomalies.md.

use itertools::Itertools;

use super::*;

fn recorded(file: &str) -> Vec<u8> {
    std::fs::read(format!("{}/examples/recorded/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A recording, and whether the segment with an index is a bug.
fn case(name: &str) -> (Trace, impl Fn(usize) -> bool + use<>) {
    let truth = String::from_utf8(recorded(&format!("{name}.truth.txt"))).unwrap();
    let buggy: Vec<usize> =
        truth.split_whitespace().map(|number| number.parse().unwrap()).collect();
    (parse(name, recorded(&format!("{name}.txt.gz"))), move |at| buggy.contains(&(at + 1)))
}

/// Prints the bugs found in each of three iterations of ten reviews. Gives the default method's
/// reviews, and the most that the thesis's method found in its first iteration.
fn table(name: &str) -> (Vec<bool>, usize) {
    let (trace, is_bug) = case(name);
    let all = ranked(&analyse(&trace)).iter().filter(|group| is_buggy(group, &is_bug)).count();
    let methods = (0..=5).map(|depth| thesis(&trace, depth)).chain([analyse(&trace)]);
    let mut columns = methods.map(|mut it| review(&mut it, 30, &is_bug, |_| false)).collect_vec();
    let first = |found: &Vec<bool>| {
        found.iter().position(|&bug| bug).map_or("–".into(), |at| (at + 1).to_string())
    };
    let mut text = format!("| `{name}`, {all} distinct bugs | 0 | 1 | 2 | 3 | 4 | 5 | default |\n");
    text += &format!("| first bug | {} |\n", columns.iter().map(first).join(" | "));
    for iteration in 1..=3 {
        let so_far = |found: &Vec<bool>| bugs(&found[..found.len().min(10 * iteration)]);
        text +=
            &format!("| iteration {iteration} | {} |\n", columns.iter().map(so_far).join(" | "));
    }
    println!("{text}");
    (columns.pop().unwrap(), columns.iter().map(|found| bugs(&found[..10])).max().unwrap())
}

#[test]
fn the_default_beats_every_depth_in_the_first_ten_reviews() {
    let tables = ["stuck-resend", "wrong-ack", "lost-batch"].map(table);
    for (found, thesis) in tables {
        assert!(found[..5].contains(&true) && bugs(&found[..10]) >= thesis, "{found:?}");
    }
}

#[test]
fn only_the_stuck_resend_is_a_shift() {
    let (trace, is_bug) = case("stuck-resend");
    let start = (0..).find(|&at| is_bug(at)).unwrap() + 1;
    let shifts = analyse(&trace).summary.shifts;
    assert!(shifts.len() == 1 && shifts[0].segment.abs_diff(start) <= 2, "{shifts:?}");
    for file in
        ["stuck-resend.fixed", "wrong-ack", "wrong-ack.fixed", "lost-batch", "lost-batch.fixed"]
    {
        assert_eq!(analyse(&parse(file, recorded(&format!("{file}.txt.gz")))).summary.shifts, []);
    }
}
