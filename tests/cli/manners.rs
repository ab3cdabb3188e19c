//! What any well-behaved command does.

use std::io::Read;

use crate::{Folder, both, suite};

#[test]
fn bad_input_is_named_with_its_file_and_line() {
    let folder = Folder::with(&[
        ("empty", ""),
        ("binary", "\0\u{1}\u{2}\0\0\u{3}"),
        ("typo", "# run a pass\n> f\n< f\n? f\n"),
    ]);
    std::fs::create_dir(folder.path("bare")).unwrap();
    for command in ["suspects", "backtrace", "anomalies", "convert"] {
        folder.refuses(&format!("{command} empty"), "error: empty: ");
        folder.refuses(&format!("{command} binary"), "error: binary: ");
        folder.refuses(&format!("{command} typo"), "error: typo, line 4: ");
        folder.refuses(&format!("{command} absent"), "error: absent: ");
        folder.refuses(&format!("{command} bare"), "error: bare: this folder has no files");
    }
}

#[test]
fn a_bad_setting_is_refused_with_its_value() {
    both().refuses("anomalies mote --method thesis --depth 99", "99");
    both().refuses("backtrace runs --theta 7", "theta is 7");
    both().refuses("anomalies - --review", "give the trace as a file");
}

#[test]
fn standard_input_is_read_like_a_file() {
    let ran = both().run_with("convert -", &suite(0..3));
    assert_eq!((ran.code, ran.out), (0, suite(0..3)));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = Folder::with(&[("runs", &suite(0..9000))]);
    let mut child = folder.command("convert runs").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn colour_needs_a_terminal_and_yields_to_no_color() {
    let folder = both();
    let coloured = |variables: &[(&str, &str)]| {
        let mut command = folder.command("suspects runs");
        command.env_remove("NO_COLOR").envs(variables.iter().copied());
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!coloured(&[]));
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn every_command_has_an_example_and_a_completion() {
    let folder = both();
    let (help, completions) = (folder.out("--help"), folder.out("completions bash"));
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.contains(&"suspects"));
    for command in commands.into_iter().filter(|it| !["", "help"].contains(it)) {
        assert!(folder.out(&format!("{command} --help")).contains("Example"), "{command}");
        assert!(completions.contains(command), "{command}");
    }
}
