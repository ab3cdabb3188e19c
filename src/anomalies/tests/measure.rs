//! The measurements of docs/anomalies.md. They print their figures, and run only when asked for.

use itertools::Itertools;

use super::*;

const REVIEWS: usize = 30;
const TRIALS: u64 = 10;

/// The review at which the first bug came, and the bugs in 10 and in 30 reviews.
fn figures(found: &[bool]) -> [f64; 3] {
    let first = found.iter().position(|&bug| bug).unwrap_or(found.len()) + 1;
    [first, bugs(&found[..10]), bugs(&found[..REVIEWS])].map(|figure| figure as f64)
}

/// `CORPUS` is a folder of `NAME.seq.zst`, each with a `NAME.labels.zst` of one 0 or 1 a line.
#[test]
#[ignore = "needs a labelled corpus"]
fn corpus() {
    let folder = std::env::var("CORPUS").expect("CORPUS names a folder");
    let mut sums = [[0.0; 3]; 3];
    println!("set, then [first bug, in 10, in 30] for: thesis, default, default with 10% wrong");
    for path in glob::glob(&format!("{folder}/*.seq.zst")).unwrap() {
        let path = path.unwrap().display().to_string();
        let labels = std::fs::File::open(path.replace(".seq.", ".labels.")).unwrap();
        let labels = ruzstd::decoding::StreamingDecoder::new(labels).unwrap();
        let labels = std::io::read_to_string(labels).unwrap();
        let labels = labels.lines().map(|label| label == "1").collect_vec();
        let trace = parse(&path, std::fs::read(&path).unwrap());
        let mut anomalies = analyse(&trace);
        let mut row = [[0.0; 3]; 3];
        row[0] = figures(&review(&mut thesis(&trace, 5), 200, |at| labels[at], |_| false));
        row[1] = figures(&review(&mut anomalies, REVIEWS, |at| labels[at], |_| false));
        for mut random in (0..TRIALS).map(Rng::with_seed) {
            let found = review(&mut anomalies, REVIEWS, |at| labels[at], |_| random.f64() < 0.1);
            row[2]
                .iter_mut()
                .zip(figures(&found))
                .for_each(|(mean, it)| *mean += it / TRIALS as f64);
        }
        sums.as_flattened_mut().iter_mut().zip(row.as_flattened()).for_each(|(sum, it)| *sum += it);
        println!("{path} {row:.1?}");
    }
    println!("sum {sums:.1?}");
    let [thesis, default, misled] = sums.map(|[_, _, in_30]| in_30);
    assert!(default > thesis && misled > thesis);
}

/// The made-up mote's stream, in which `noisy` segments begin with five random events.
fn large(segments: usize, noisy: usize) -> Trace {
    let (mut random, mut text) = (Rng::with_seed(1), String::new());
    for at in 0..segments {
        if at % (segments / noisy) == 0 {
            (0..5).for_each(|_| text += &format!("{} ", random.u32(30..60)));
        }
        text += &(interrupted(&cycle(&mut random), &mut random) + "\n");
    }
    parse("large", text)
}

#[test]
#[ignore = "takes a minute"]
fn sampling() {
    let trace = large(200_000, 10_000);
    for method in [AnomalyMethod::Adaptive, AnomalyMethod::Thesis] {
        let settings = AnomalySettings { method, ..Default::default() };
        let sampled = Anomalies::new(&trace, &settings, QUIET).unwrap();
        let whole = Anomalies::build(&trace, &settings, usize::MAX, QUIET);
        let shared = [30, 300].map(|top| {
            let is_shared = |&&group: &&usize| whole.ranking.rank(group) <= Some(top);
            (top, sampled.ranking.order[..top].iter().filter(is_shared).count())
        });
        println!("{method:?}: {:?} (top, shared): {shared:?}", sampled.summary().approximations);
        assert!(shared.iter().all(|&(top, shared)| shared * 10 >= top * 9));
    }
}
