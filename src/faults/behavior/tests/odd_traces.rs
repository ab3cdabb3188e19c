//! Any trace at all gives a sound result or an error.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::super::*;
use crate::progress::QUIET;
use crate::trace::testing::trace;

/// Threads, gaps, reboots, recursion and frames left open, under any label or none.
fn runs() -> impl Strategy<Value = Vec<String>> {
    let words = ["a(", "b(", "a()", "b()", "c()", "d( c() )", "x", "!", "^", "#1", "#2"];
    let label = prop::sample::select(vec!["pass:", "fail:", ""]);
    let run = (label, prop::collection::vec(prop::sample::select(words.to_vec()), 0..8));
    prop::collection::vec(
        run.prop_map(|(label, words)| format!("{label} {}", words.join(" "))),
        0..16,
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn results_are_sound(runs in runs(), set in 0..3_usize, most in 0..5_usize) {
        let trace = trace(&runs);
        let behavior = Behavior::new(&trace);
        let settings = BoostSettings { features: FeatureSet::ALL[set], ..Default::default() };
        let named = behavior.precisions_of(&trace, &settings, &["a", "x"], QUIET).unwrap();
        assert_eq!(named.functions[1].boost, None);

        if let Ok(view) = behavior.view(&trace, &GraphQuery { focus: None, most_functions: Some(most) }) {
            assert!(view.nodes.len() <= most.max(1));
            assert!(view.subgraphs.iter().flat_map(|it| &it.edges).all(|&at| at < view.edges.len()));
            assert_eq!(view.dot().matches(" -> ").count(), view.edges.len());
        }
        let Ok(report) = behavior.boost(&trace, &settings, QUIET) else { return Ok(()) };
        for function in &report.functions {
            let precisions = [function.precision_in, function.precision_out];
            assert!(precisions.iter().all(|it| it.is_some() == (report.folds > 0)));
            assert!(precisions.iter().flatten().all(|it| (0.0..=1.0).contains(it)));
        }
        for pair in report.backtrace.windows(2) {
            let [from, to] = [0, 1].map(|at| trace.names.find(&pair[at]).unwrap());
            let call = Edge { from, to, kind: EdgeKind::Call };
            assert!(behavior.edges.iter().any(|&(edge, _)| edge == call));
        }
        let predictions = behavior.predictions(&trace, &settings, QUIET).unwrap();
        assert_eq!(predictions.runs.len(), trace.runs.iter().filter(|run| run.label.is_none()).count());
        assert!(predictions.runs.iter().all(|run| run.score.is_finite()));
    }
}
