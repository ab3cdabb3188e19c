//! Each kind of trouble, put into a healthy log.

use itertools::Itertools;

use super::*;
use crate::analysis::bundle::{Bundle, Contents};
use crate::analysis::{Analysis, State, Subject, load};
use crate::progress::QUIET;
use crate::read::Input;

const BANNER: &str = "rst:0xc (SW_CPU_RESET),boot:0x13";

/// A pump's rounds, one a second, each of four lines. `edit` may change a round's lines.
fn pump(seed: u64, rounds: usize, mut edit: impl FnMut(usize, &mut Vec<String>)) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let round = |round: usize| {
        let at = 500 + 1000 * round;
        let mut lines = vec![
            format!("I ({at}) pump: wake"),
            format!(
                "I ({}) pump: flow {} ml, free heap {}",
                at + 4,
                random.u32(400..600),
                random.u32(90_000..90_100)
            ),
            format!("I ({}) radio: sent seq {round}", at + 9),
            format!("I ({}) radio: acked", at + 20 + random.usize(..9)),
        ];
        if random.u8(..) < 6 {
            lines.push(format!("I ({}) clock: synced", at + 40));
        }
        edit(round, &mut lines);
        lines.into_iter().map(|line| line + "\n").join("")
    };
    (0..rounds).map(round).collect()
}

fn healthy(seed: u64, rounds: usize) -> String {
    pump(seed, rounds, |_, _| ())
}

fn analysis(log: &str, baseline: Option<&str>) -> Analysis<'static> {
    let mut inputs = vec![Input::from_bytes("log", log.as_bytes())];
    inputs.extend(baseline.map(|text| Input::from_bytes("good", text.as_bytes())));
    inputs.iter_mut().skip(1).for_each(|input| input.baseline = true);
    let loaded = load(inputs, &Default::default(), QUIET).unwrap();
    Analysis::new(loaded.trace, loaded.state, QUIET).unwrap()
}

/// The findings above low, as `severity kind: its line`, without that line's time.
fn told(log: &str, baseline: Option<&str>) -> Vec<String> {
    let analysis = analysis(log, baseline);
    let grave = analysis.findings().unwrap().iter().filter(|it| it.severity > Severity::Low);
    let line = |it: &Finding| {
        assert_eq!(log.lines().nth(it.line as usize - 1), Some(&*it.text));
        format!(
            "{} {}: {}",
            it.severity.name(),
            it.kind.name(),
            it.text.split_once(") ").map_or(&*it.text, |it| it.1)
        )
    };
    grave.map(line).collect()
}

fn only(log: &str) -> Finding {
    assert_eq!(told(log, None).len(), 1, "{:#?}", analysis(log, None).findings());
    analysis(log, None).findings().unwrap()[0].clone()
}

#[test]
fn healthy_logs_look_healthy_alone_and_against_each_other() {
    for seed in 0..20 {
        let (log, other) = (healthy(seed, 300), healthy(seed + 100, 200));
        assert_eq!([told(&log, None), told(&log, Some(&other))].concat(), [""; 0], "seed {seed}");
    }
    let health = analysis(&healthy(1, 300), None).health().unwrap();
    assert!(
        health.text.starts_with("It looks healthy") && health.checked.contains("silences"),
        "{health:?}"
    );
}

#[test]
fn an_error_its_panic_and_the_reset_are_one_story() {
    let end = format!(
        "E (60100) uart: queue full\nGuru Meditation Error: Core  0 panic'ed (LoadProhibited).\n\
         PC : 0x400e6b7f  PS : 0x00060330\nBacktrace: 0x400d1234:0x3ffb1230\nRebooting...\n{BANNER}\n"
    );
    let finding = only(&(healthy(1, 60) + &end).repeat(19));
    assert_eq!((finding.kind, finding.severity, finding.count), (Kind::Crash, Severity::High, 19));
    assert!(
        finding.summary.starts_with("Crashed and reset 19 times, each after `uart: queue full`"),
        "{finding:?}"
    );
    assert!(finding.related.iter().any(|it| it.text.ends_with("queue full")));
}

#[test]
fn a_reset_is_trouble_unless_it_was_meant() {
    let twice =
        |between: &str| told(&format!("{}{between}\n{}", healthy(1, 60), healthy(2, 60)), None);
    assert_eq!(twice(BANNER), [format!("high reset: {BANNER}")]);
    assert_eq!(twice("").len(), 1);
    assert_eq!(twice(&format!("I (60000) ota: update complete, restarting\n{BANNER}")), [""; 0]);
    assert_eq!(twice("rst:0x5 (DEEPSLEEP_RESET),boot:0x13"), [""; 0]);
    let looping = only(&format!("{BANNER}\nI (30) app: hello\n").repeat(40));
    assert!(looping.summary.starts_with("A boot loop of 39 resets"), "{looping:?}");
}

#[test]
fn an_error_is_found_however_often_it_comes() {
    for every in [1, 2, 150] {
        let fails = |round: usize, lines: &mut Vec<_>| {
            lines.extend(
                (round % every == every / 2)
                    .then(|| "E (0) disk: no room".replace('0', &(round * 1000 + 600).to_string())),
            )
        };
        let finding = only(&pump(1, 150, fails));
        assert_eq!(
            (finding.severity, finding.count),
            (Severity::Medium, 150 / every),
            "{finding:?}"
        );
    }
}

#[test]
fn a_retry_loop_that_never_succeeds_is_a_storm() {
    let log = healthy(1, 40) + &"link lost, reconnecting\n".repeat(90);
    assert!(only(&log).summary.ends_with("90 times, and it never succeeds."), "{:?}", only(&log));
}

#[test]
fn silences_are_found() {
    let hang = pump(1, 200, |round, lines| lines.retain(|_| !(100..130).contains(&round)));
    assert_eq!(told(&hang, None)[0], "high silence: radio: acked");
    let ceases =
        pump(1, 200, |round, lines| lines.retain(|line| round < 120 || !line.contains("flow")));
    assert!(
        only(&ceases).summary.contains("came every 1 s, 120 times, and then never"),
        "{:?}",
        only(&ceases)
    );
    let late = pump(1, 200, |round, lines| {
        if round == 77 {
            lines[3] = "I (78400) radio: acked".into();
        }
    });
    assert_eq!((only(&late).kind, only(&late).time), (Kind::Silence, Some("78400".into())));
    let boot = "[ 0.000000] Linux version 6.1.0\n[ 0.100000] clk: ready\n[ 0.200000] mmc: up\n[ 0.3000] usb: up\n[ 0.4000] spi: up\n";
    assert_eq!(only(boot).severity, Severity::High);
    assert_eq!(told(&format!("{boot}[ 0.900000] Run /sbin/init as init process\n"), None), [""; 0]);
}

#[test]
fn values_are_followed() {
    let leak = only(&pump(1, 200, |round, lines| {
        lines[1] = format!("I ({round}504) pump: free heap {}", 90_000 - 70 * round)
    }));
    assert!(leak.summary.ends_with("as in a leak.") && leak.field.is_some(), "{leak:?}");
    let skips = only(&pump(1, 200, |round, lines| {
        lines[2] = format!("I ({round}509) radio: sent seq {}", round + round / 150 * 4)
    }));
    assert!(skips.summary.contains("from 149 to 154; 4 are missing"), "{skips:?}");
}

#[test]
fn an_odd_round_points_at_its_surprising_line_even_when_cut_short() {
    for odd in [70, 199] {
        let swapped = pump(1, 200, |round, lines| {
            if round == odd {
                lines.swap(1, 2);
                lines.truncate(if odd == 199 { 3 } else { 9 });
            }
        });
        let finding = only(&swapped);
        let round = finding.time.as_ref().map(|time| time.parse::<usize>().unwrap() / 1000);
        assert_eq!((finding.kind, round), (Kind::Order, Some(odd)), "{finding:?}");
    }
}

#[test]
fn against_a_baseline_one_new_error_or_one_missing_step_is_high() {
    let start = "I (10) net: radio on\nI (20) net: joined the mesh\nI (30) net: keys installed\nI (40) net: up\n";
    let good = format!("{start}{}", healthy(1, 50));
    let skipped = good.replace("I (30) net: keys installed\n", "");
    assert_eq!(told(&skipped, Some(&good)), ["high departure: net: joined the mesh"]);
    let failing =
        good.replace("I (9500) pump: wake\n", "I (9500) pump: wake\nE (9501) pump: jammed\n");
    assert_eq!(told(&failing, Some(&good)), ["high error: pump: jammed"]);
    assert_eq!(told(&failing, Some(&failing)), [""; 0]);
}

#[test]
fn equal_nodes_are_never_odd_and_one_that_stops_is() {
    let network = |stops: usize| {
        let mut random = fastrand::Rng::with_seed(1);
        let lines = (0..30)
            .cartesian_product(1..=60)
            .filter(|&(round, node)| node != 7 || round < stops)
            .flat_map(|(round, node)| {
                let extras =
                    ["rx", "tx", "route"].into_iter().filter(|_| random.bool()).collect_vec();
                [vec!["wake"], extras].concat().into_iter().map(move |text| {
                    format!("{}\tID:{node}\tmote {node}: {text}\n", 1000 * round + node)
                })
            });
        lines.collect::<String>()
    };
    assert_eq!(told(&network(30), None), [""; 0]);
    assert!(
        only(&network(15)).summary.starts_with("Output stops on node `7`"),
        "{:?}",
        only(&network(15))
    );
}

#[test]
fn a_verdict_moves_its_like_and_a_benign_one_clears_the_check() {
    let errors = [
        "disk: no room for the index",
        "modem: carrier dropped",
        "disk: no room for the journal entry",
    ];
    let log = pump(1, 100, |round, lines| {
        lines.extend(
            errors
                .get(round / 20)
                .filter(|_| round % 20 == 9)
                .map(|it| format!("E ({round}600) {it}")),
        )
    });
    let good = healthy(2, 100);
    let mut analysis = analysis(&log, Some(&good));
    let tags = |analysis: &Analysis| {
        analysis
            .findings()
            .unwrap()
            .iter()
            .filter(|it| it.kind == Kind::Error)
            .map(|it| it.text.split(' ').nth(2).unwrap().to_owned())
            .join("")
    };
    let judge = |analysis: &mut Analysis, answer| {
        let subject @ Subject::Finding(_) = analysis.next_to_review().unwrap().unwrap() else {
            panic!()
        };
        let verdict = analysis.verdict(subject, Some(answer), "").unwrap();
        let verdicts = analysis.state().verdicts.iter().cloned().chain(verdict).collect();
        analysis.set_state(State { verdicts, ..analysis.state().clone() }).unwrap();
    };
    assert_eq!(tags(&analysis), "disk:modem:disk:");
    judge(&mut analysis, Answer::Bug);
    assert_eq!(tags(&analysis), "disk:disk:modem:");
    analysis.set_state(State { verdicts: Vec::new(), ..analysis.state().clone() }).unwrap();
    (0..3).for_each(|_| judge(&mut analysis, Answer::Benign));
    assert!(analysis.health().unwrap().severity < Some(Severity::Medium));
}

#[test]
fn a_hang_after_an_error_and_an_uncaught_exception_are_high() {
    let hang = pump(1, 200, |round, lines| {
        lines.retain(|_| !(100..130).contains(&round));
        lines.extend((round == 99).then(|| "E (99700) bus: no ack".into()));
    });
    assert_eq!(told(&hang, None), ["high error: bus: no ack"]);
    assert!(only(&hang).summary.contains("Nothing was printed for 31 s"), "{:?}", only(&hang));
    let dies = healthy(1, 40)
        + "Traceback (most recent call last):\n  File \"main.py\", line 9, in <module>\nOSError: 110\n";
    assert_eq!(told(&dies, None), ["high crash: OSError: 110"]);
}

#[test]
fn any_mix_of_lines_is_analysed_and_reproduced_from_its_bundle() {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "I (#) ", "E (#) ", "[#.#] ", "[#:#:#] ", "#-#-# #:#:# ", "#\tID:#\t", "<#>", "Mar # #:#:# h t: ", "[#] <err> ",
        "{\"ts\":#,\"msg\":\"a\"}", "INFO | #:#:# # ", "T+#ms ", "# ", "-#.# ", "0x# ", "free heap ", "err=", "seq #",
        "panic ", "failed ", "retry ", "key: ", "é", "\x1b[", "\u{1}", "  ", "\r", "\n", "\n", "\n", "\n", "\n",
        "\nrst:0xc (#)\n", "\n[#.#] Linux version 6\n", "\n--- # messages dropped ---\n", "\n=== config ===\n",
        "\nTraceback (most recent call last):\n", "\nassert failed\n", "\nReset reason: ",
    ];
    const NUMBERS: [u64; 7] = [0, 1, 12, 59, 2025, 4_294_967_295, 999_999_999_999_999];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let own =
            (0..random.usize(3..14)).map(|_| PIECES[random.usize(..PIECES.len())]).collect_vec();
        let motif =
            (0..random.usize(2..30)).map(|_| own[random.usize(..own.len())]).join("") + "\n";
        let mut log = || {
            let text = (0..random.usize(1..90))
                .map(|_| {
                    if random.u8(..) < 230 { &motif } else { PIECES[random.usize(..PIECES.len())] }
                })
                .join("");
            let number = |at: usize| {
                if random.u8(..) < 200 { at as u64 } else { NUMBERS[random.usize(..NUMBERS.len())] }
            };
            format!(
                "up\n{}",
                text.split('#')
                    .map(String::from)
                    .interleave((0..text.matches('#').count()).map(number).map(|it| it.to_string()))
                    .join("")
            )
        };
        let mut inputs =
            [log(), log()].map(|text| Input::from_bytes("log", text.into_bytes())).to_vec();
        inputs[1].baseline = random.bool();
        let options = crate::read::Options { input_format: Some("log".into()), pattern: None };
        let Ok(loaded) = load(inputs, &options, QUIET) else { continue };
        let analysis = Analysis::new(loaded.trace, loaded.state, QUIET).unwrap();
        let bytes = analysis.bundle(Contents { raw_lines: false, times: true }).unwrap();
        let Bundle { trace, state, digest } = Bundle::decode(&bytes).unwrap();
        assert_eq!(Analysis::new(trace, state, QUIET).unwrap().digest(), digest, "{motif:?}");
    }
}
