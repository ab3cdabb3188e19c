//! Reads each sentence of evidence as a person would, and counts again in the trace what it says.
//! Nothing here looks at the clue that the sentence was made from.

use std::collections::BTreeSet;

use regex_lite::{Captures, Regex};

use super::super::clues::Clues;
use super::super::evidence;
use super::super::steps::Step;
use super::properties::{activations, random_trace};
use super::*;
use crate::trace::Events;

/// Each wording, and the steps in a row that it speaks of. `O` is the function, `A` a first step and
/// `L` a list; `^` is a start, `$` a return and `!` the end of the run. What stands before `/` is
/// only said to occur.
const MEANINGS: &[(&str, &str)] = &[
    ("O ran", "^"),
    ("O (?:returned|ended)", "$"),
    ("The run stoppedI", "!"),
    ("The run stoppedI before its first traced step", "^ !"),
    ("O (?:returned|ended) without a traced step", "^ $"),
    ("O ran only L and (?:returned|ended)", "^ L $"),
    ("The run stoppedI with only L begun", "^ L !"),
    ("The run stoppedI with A begun last", "A !"),
    ("The run stoppedI with A then L begun last", "A L !"),
    ("O (?:returned|ended) right after A", "A $"),
    ("O (?:returned|ended) right after A then L", "A L $"),
    ("O began with L", "^ L"),
    ("A ranI", "A"),
    ("A ran twice in a rowI", "A A"),
    ("A ran three times in a rowI", "A A A"),
    ("A was followed directly by LI", "A L"),
    ("O ran, butN,", "^ / ^"),
    ("O ran butV (?:returned|ended)N", "^ / $"),
    ("O ran butV (?:was where the run stopped|stopped in a call from the top level)N", "^ / !"),
    ("O ran butV reached AWN", "^ / A"),
    ("O ran butV began with LN", "^ / ^ L"),
    ("A ranI butV led directly to LN", "A / A L"),
];

fn expression(wording: &str) -> Regex {
    let step = "(?:`[^`]*`|the return|the end of the run|a stop in that call|the end)";
    let piece = |(at, letter): (usize, char)| {
        match letter {
        'O' => "(?:`(?<owner>[^`]*)`|The run|Threads or lines)".into(),
        'A' => r"`(?<first>[^`]*)`(?: \(called from (?<from>`[^`]*`|no point)\))?".into(),
        'L' => format!("(?<list>{step}(?: then {step})?)"),
        'I' => "(?: inside `(?<owner>[^`]*)`|(?<outside> outside any function| in a call from the top level))?".into(),
        'W' => "(?<outside> outside any function)?".into(),
        'V' => "(?<never> never)?".into(),
        'N' => r"(?: at most (?<most>once|twice|\d+ times))?".into(),
        _ => wording[at..=at].to_owned(),
    }
    };
    let what: String = wording.char_indices().map(piece).collect();
    let least = r"(?:, at least (?<least>twice|\d+ times),)?";
    let runs = r"in (?<failing>\d+) of \d+ failing runs? and (?<passing>\d+) of \d+ passing\.";
    Regex::new(&format!("^{what}{least} {runs}$")).unwrap()
}

fn number_in(said: &Captures, group: &str) -> Option<usize> {
    Some(match said.name(group)?.as_str() {
        "once" => 1,
        "twice" => 2,
        text => text.trim_end_matches(" times").parse().unwrap(),
    })
}

/// How often the steps that `meaning` names occur in a row, where the sentence places them.
fn occurrences(trace: &Trace, body: &Events, said: &Captures, meaning: &str) -> usize {
    let text = |group| said.name(group).map(|found| found.as_str());
    let sought = meaning.split_whitespace().flat_map(|word| match word {
        "A" => vec![text("first").unwrap()],
        "L" => text("list").unwrap().split(" then ").map(|it| it.trim_matches('`')).collect(),
        _ => vec![word],
    });
    let sought: Vec<_> = sought.collect();
    let is = |(index, (step, word)): (usize, (&Step, &&str))| match *step {
        Step::Start => *word == "^",
        Step::Return => ["$", "the return", "the end"].contains(word),
        Step::Stop => ["!", "the end of the run", "a stop in that call"].contains(word),
        Step::Point(point) => trace.names[point] == **word,
        Step::Call { callee, from } => {
            let from = from.map_or("no point", |from| &trace.names[from]);
            let is_from = text("from").is_none_or(|it| index > 0 || it.trim_matches('`') == from);
            trace.names[callee] == **word && is_from
        }
        Step::Unknown => false,
    };
    let is_anywhere =
        !meaning.contains(['^', '$', '!']) && text("owner").or(text("outside")).is_none();
    let is_there = |stack: &[_]| stack.last().map(|&it| &trace.names[it]) == text("owner");
    let own = activations(body).into_iter().filter(|(stack, _)| is_anywhere || is_there(stack));
    let count = |steps: &[Step]| {
        steps.windows(sought.len()).filter(|it| it.iter().zip(&sought).enumerate().all(is)).count()
    };
    own.map(|(_, steps)| count(&steps)).sum()
}

fn is_true_of(trace: &Trace, body: &Events, said: &Captures, meaning: &str) -> bool {
    let count = |meaning| occurrences(trace, body, said, meaning);
    match meaning.split_once('/') {
        Some((chance, steps)) => {
            count(chance) > 0 && count(steps) <= number_in(said, "most").unwrap_or(0)
        }
        None => count(meaning) >= number_in(said, "least").unwrap_or(1),
    }
}

#[test]
fn every_kind_of_sentence_is_true_of_the_trace() {
    let expressions: Vec<_> = MEANINGS.iter().map(|(wording, _)| expression(wording)).collect();
    let mut seen = BTreeSet::new();
    for seed in (0..30_u64).filter(|seed| !seed.is_multiple_of(3)) {
        let Analysed { trace, suspects } = analyse(random_trace(seed));
        let clues = Clues::new(&suspects.profile, &suspects.all.failing, &suspects.passing);
        let all = clues.patterns.iter().flat_map(|its| [its.occurs, its.often, its.seldom]);
        for clue in all.filter(|clue| clue.tally.failing > 0) {
            let sentence =
                evidence::sentence(&trace.names, &suspects.profile, &clue, clues.all, None, false);
            let is_function = |it: regex_lite::Match| ["f", "g"].contains(&it.as_str());
            let mut readings = expressions.iter().enumerate().filter_map(|(kind, expression)| {
                let said = expression.captures(&sentence)?;
                said.name("owner").is_none_or(is_function).then_some((kind, said))
            });
            let (kind, said) = readings.next().unwrap_or_else(|| panic!("unknown: {sentence}"));
            seen.insert(kind);
            for (label, group) in [(Label::Fail, "failing"), (Label::Pass, "passing")] {
                let runs = labelled(&trace, label).map(|(_, run)| trace.events(run));
                let runs = runs.filter(|body| is_true_of(&trace, body, &said, MEANINGS[kind].1));
                assert_eq!(Some(runs.count()), number_in(&said, group), "seed {seed}: {sentence}");
            }
        }
    }
    assert_eq!(seen.len(), MEANINGS.len());
}

#[test]
fn running_seldom_is_not_said_of_runs_that_never_call() {
    let runs = [(2, "fail: test_a( f() )"), (3, "pass: test_a( f() f() )"), (9, "pass: g()")];
    assert_eq!(
        analyse(repeated(&runs)).report().functions[0].evidence,
        "`f` ran, but at most once, in 2 of 2 failing runs and 0 of 12 passing."
    );
}
