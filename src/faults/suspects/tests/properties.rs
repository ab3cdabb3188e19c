//! Random traces with every kind of event, checked against a plain reading of the events.

use super::super::steps::Step;
use super::*;
use crate::trace::{Builder, Event, Events, Name};

pub fn random_trace(seed: u64) -> Trace {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut builder = Builder::default();
    builder.begin_source("random", "trace");
    let names = ["f", "g", "a.c:1", "a.c:1#2", "a.c:2"].map(|name| builder.name(name).unwrap());
    // Sentences tell a function from a point by its name alone.
    let first_point = if seed.is_multiple_of(3) { 1 } else { 2 };
    let kinds = if seed.is_multiple_of(2) { 16 } else { 20 };
    for number in 0..random.u32(2..9) {
        let label = if number % 3 == 0 { Label::Fail } else { Label::Pass };
        builder.begin_run(&format!("t{number}")).label = Some(label);
        for _ in 0..random.u32(..30) {
            let (function, name) = (names[random.usize(..2)], names[random.usize(first_point..5)]);
            let event = match random.u32(..kinds) {
                0..4 => Event::Enter(function),
                4..8 => Event::Exit(function),
                16 => Event::Gap,
                17 => Event::Reboot,
                18 => Event::LineEnd,
                19 => Event::Thread(function),
                _ => Event::Point(name),
            };
            builder.push(event).unwrap();
        }
    }
    builder.finish()
}

/// Each activation's stack and steps.
pub fn activations(body: &Events) -> Vec<(Vec<Name>, Vec<Step>)> {
    let mut done = Vec::new();
    for (_, events) in body.by_thread() {
        let mut open: Vec<(Vec<Name>, Vec<Step>)> = Vec::new();
        for event in events.iter() {
            if open.is_empty() {
                open.push((Vec::new(), vec![Step::Start]));
            }
            let (stack, steps) = open.last_mut().unwrap();
            match event {
                Event::Point(point) => steps.push(Step::Point(point)),
                Event::Gap | Event::Reboot => steps.push(Step::Unknown),
                Event::Enter(callee) => {
                    steps.push(Step::Call { callee, from: steps[steps.len() - 1].point() });
                    let stack = [stack, &[callee][..]].concat();
                    open.push((stack, vec![Step::Start]));
                }
                Event::LineEnd if !stack.is_empty() => {}
                _ => {
                    steps.push(Step::Return);
                    done.extend(open.pop());
                }
            }
        }
        let last = if open.len() > 1 { Step::Stop } else { Step::Return };
        open.iter_mut().for_each(|(_, steps)| steps.push(last));
        done.append(&mut open);
    }
    done
}

#[test]
fn every_reached_suspect_has_a_real_stack_and_a_faithful_comparison() {
    for seed in 0..150 {
        let analysed = analyse(random_trace(seed));
        let Analysed { trace, suspects } = &analysed;
        let body =
            |name: &str| trace.events(trace.runs.iter().find(|run| run.name == name).unwrap());
        let report = analysed.report();
        for suspect in
            report.functions.iter().chain(&report.points).filter(|suspect| suspect.failing > 0)
        {
            assert!((0.0..=1.0).contains(&suspect.score), "seed {seed}");
            let id = SuspectId { kind: suspect.kind, name: suspect.name.clone() };
            let stack = suspects.backtrace(trace, &id, None).unwrap();
            let unfolded = |frame: &StackFrame| {
                vec![trace.names.find(&frame.function).unwrap(); frame.repeats]
            };
            let frames: Vec<_> = stack.frames.iter().flat_map(unfolded).collect();
            assert!(
                activations(body(&stack.run)).iter().any(|(real, _)| *real == frames),
                "seed {seed}"
            );
            let innermost = if id.kind == SuspectKind::Point {
                suspect.function.as_ref()
            } else {
                Some(&id.name)
            };
            assert_eq!(stack.frames.last().map(|frame| &frame.function), innermost, "seed {seed}");

            let comparison = suspects.comparison(trace, &id, None, Some(0), usize::MAX).unwrap();
            let threads = body(&comparison.failing_run).by_thread();
            let is_shown = |name: Option<Name>| {
                name.map(|name| &trace.names[name]) == comparison.thread.as_deref()
            };
            let (_, events) = threads.iter().find(|(name, _)| is_shown(*name)).unwrap();
            let shown =
                comparison.rows.iter().filter_map(|row| Some(row.failing.as_ref()?.name.as_str()));
            assert!(
                shown.eq(events
                    .iter()
                    .map(|event| event.name().map_or("", |name| &trace.names[name])))
            );
            assert_eq!(comparison.parting.is_some(), comparison.rows.iter().any(|row| !row.same));
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let pools =
        [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for seed in 0..40 {
        let [one, three] =
            pools.each_ref().map(|pool| pool.install(|| analyse(random_trace(seed)).report()));
        assert_eq!(one, three, "seed {seed}");
    }
}
