//! `tracesift record`: labels, repeats, the folder and the messages.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::project::{Project, wait_until};

fn twice() -> Project {
    let project = Project::copy_of("tests/record/programs");
    project.run("tracesift compile gcc twice.c -o twice");
    project
}

#[test]
fn a_list_labels_by_exit_status_or_output_however_it_was_saved() {
    let project = twice();
    let list = "\u{feff}# doubling\r\n2 => 4\r\n\r\n3 => 6\r\n3\r\n-1\r\n-1 => -2\r\n";
    let utf16: Vec<_> = list.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [list.as_bytes(), &utf16] {
        std::fs::write(project.path("list"), saved).unwrap();
        project.run("tracesift record --overwrite --tests list ./twice");
        assert_eq!(project.headers("traces"), ["2 pass", "3 fail", "3 pass", "-1 fail", "-1 pass"]);
    }
}

#[test]
fn input_files_are_held_to_their_expected_files() {
    let project = twice();
    for (file, text) in [("a b.in", "2"), ("a b.out", "4\r\n"), ("c.in", "3"), ("c.out", "6\n")] {
        project.write(&format!("cases/{file}"), text);
    }
    project.run("tracesift record --inputs cases/*.in --expected '{.}.out' -- ./twice");
    assert_eq!(project.headers("traces"), ["cases/a b.in pass", "cases/c.in fail"]);
    let (_, errors) =
        project.exits(2, "tracesift record --inputs cases/c.in --expected '{}.x' ./twice");
    assert!(errors.contains("no file cases/c.in.x"), "{errors}");
}

#[test]
fn a_reference_labels_and_is_not_itself_recorded() {
    let project = twice();
    project.run("sed 's/? 7/? 6/' twice.c > good.c; tracesift compile gcc good.c -o good");
    project.run("seq 2 4 | tracesift record --tests - --reference ./good ./twice");
    assert_eq!(project.headers("traces"), ["2 pass", "3 fail", "4 pass"]);
    assert!(!project.run("tracesift convert traces").contains("good.c"));
    let (_, errors) = project.exits(2, "tracesift record -o other --reference ./none ./twice 1");
    assert!(errors.contains("cannot run the reference"), "{errors}");
}

#[test]
fn a_flaky_test_repeats_until_it_has_both_outcomes() {
    let project = twice();
    project.write("list", "./twice 1; echo >> tries; [ $(wc -l < tries) != 3 ]");
    project.run("tracesift record --until-both --jobs 1 --tests list");
    let labels = project.headers("traces").into_iter().map(|header| header.ends_with("pass"));
    assert_eq!(labels.collect::<Vec<_>>(), [true, true, false]);
    project.run("tracesift record --overwrite --repeat 2 ./twice 1");
    assert_eq!(project.headers("traces"), ["./twice 1 pass", "./twice 1 (2) pass"]);
}

#[test]
fn earlier_traces_go_only_when_asked_and_replaced() {
    let project = twice();
    project.run("tracesift record ./twice 1");
    let (_, errors) = project.exits(2, "tracesift record ./twice 2");
    assert!(errors.contains("--overwrite or --append"), "{errors}");
    project.run("tracesift record --append ./twice 3");
    project.exits(2, "tracesift record --overwrite ./missing");
    assert_eq!(project.headers("traces"), ["./twice 1 pass", "./twice 3 pass"]);
    project.write("traces/notes.trace.gz", "mine");
    project.run("tracesift record --overwrite ./twice 4");
    assert_eq!(project.run("ls -A traces"), "00001.trace.gz\nnotes.trace.gz\n");
}

#[test]
fn mistakes_are_named() {
    let project = twice();
    project.run("gcc twice.c -o plain; cp twice stripped; strip stripped");
    for (script, advice) in [
        ("tracesift record ./plain 1", "build the program with `tracesift compile`"),
        ("tracesift record twice 1", "not found"),
        ("tracesift record ./stripped 1", "no debug information"),
        ("tracesift record --tests /dev/null ./twice", "lists no test"),
        ("tracesift record --timeout 0 ./twice", "--timeout"),
        ("tracesift compile twice.c", "name the compiler first"),
        ("tracesift compile avr-gcc twice.c", "tracesift probe mote"),
    ] {
        let (_, errors) = project.exits(2, script);
        assert!(errors.contains(advice), "{script}: {errors}");
    }
    project.exits(1, "echo 'int main(' > broken.c; tracesift compile gcc broken.c");
}

/// Records a test that ends and one that does not, and sends `signal` during the second.
fn stopped_by(signal: Signal, project: &Project, options: &str) -> Option<i32> {
    project.write("list", "./twice 5\n./twice 1; echo $$ > draft; mv draft pid; exec sleep 600");
    let script =
        format!("mkdir -p tmp; TMPDIR=$PWD/tmp exec tracesift record -j 1 {options} --tests list");
    let (mut record, test) = project.start(&script);
    kill(Pid::from_raw(record.id() as i32), signal).unwrap();
    let code = record.wait().unwrap().code();
    // One that nobody has waited for is listed still, but with no command line.
    wait_until(|| std::fs::read(format!("/proc/{test}/cmdline")).unwrap_or_default().is_empty());
    wait_until(|| project.run("ls -A tmp").is_empty());
    code
}

#[test]
fn an_interrupt_or_a_kill_keeps_finished_traces_and_leaves_nothing_else() {
    for (signal, code) in [(Signal::SIGINT, Some(130)), (Signal::SIGKILL, None)] {
        let project = twice();
        project.write("traces/.recording-old/0.trace.gz", "");
        assert_eq!(stopped_by(signal, &project, ""), code);
        assert_eq!(project.run("ls -A traces"), "00001.trace.gz\n");
        assert_eq!(project.headers("traces"), ["./twice 5 pass"]);

        project.run("tracesift record --overwrite ./twice 6");
        stopped_by(signal, &project, "--overwrite");
        assert_eq!(project.headers("traces"), ["./twice 6 pass"]);
        assert_eq!(project.headers("traces/.partial"), ["./twice 5 pass"]);
        project.run("tracesift record --overwrite ./twice 7");
        assert_eq!(project.run("ls -A traces"), "00001.trace.gz\n");
    }
}

#[test]
fn a_failing_run_is_named_and_keeps_its_reason_its_output_and_the_sources_hash() {
    let project = twice();
    let (_, said) = project.exits(0, "echo '3 => 6' | tracesift record --tests - ./twice");
    assert!(said.contains("FAIL 3: expected `6`, but got `7`"), "{said}");
    assert_eq!(
        project.runs("traces")[0].failure,
        ["failure expected `6`, but got `7`", "output 7"]
    );
    project.check_hash("traces", "twice.c");

    let (_, said) =
        project.exits(0, "touch -d tomorrow twice.c; tracesift record -o edited ./twice 1");
    assert!(said.contains("changed after the build"), "{said}");
    assert!(!project.run("tracesift convert edited").contains("# source"));
}

#[test]
fn options_that_would_have_no_effect_are_named() {
    let project = twice();
    project.write("list", "2 => 4\n");
    let (_, errors) = project.exits(2, "tracesift record --tests list --reference ./old ./twice");
    assert!(errors.contains("--reference would not be used"), "{errors}");
    let (_, errors) = project.exits(2, "tracesift record --inputs list ./twice");
    assert!(errors.contains("put `--` between"), "{errors}");
    let (_, errors) = project.exits(0, "tracesift record ./twice 2 --timeout 5");
    assert!(
        errors.contains("--timeout follows the program") && !errors.contains("next:"),
        "{errors}"
    );
}
