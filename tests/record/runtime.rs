//! The C runtime, under GCC and Clang.

use tracesift::trace::Location;

use crate::adapters::{CLAMP, TOOL};
use crate::project::{Project, Run};

const COMPILERS: [&str; 2] = ["gcc", "clang"];

fn recorded(build: &str, record: &str) -> (Project, Vec<Run>) {
    let project = Project::copy_of("tests/record/programs");
    project.run(&format!("{build}\ntracesift record {record}"));
    let runs = project.runs("traces");
    (project, runs)
}

#[test]
fn every_block_lands_in_its_own_frame() {
    for compiler in COMPILERS {
        let (project, runs) =
            recorded(&format!("tracesift compile {compiler} shapes.c"), "./a.out 1");
        assert_eq!(
            runs[0].calls(),
            "main( sign( ) sign( ) fib( fib( fib( ) fib( ) ) fib( ) ) nothing( ) nothing( ) \
             jump( deep( leap( ) ) nothing( ) ) )"
        );
        let source = project.read("shapes.c");
        let mut frames = Vec::<(&str, Vec<&str>)>::new();
        let mut signs = Vec::new();
        for line in &runs[0].lines {
            match line.split_once(' ').unwrap() {
                (">", function) => frames.push((function, Vec::new())),
                ("<", function) => {
                    let (_, points) = frames.pop().unwrap();
                    // Clang gives no block to a function whose only one never returns.
                    assert!(
                        function == "leap" || !points.is_empty(),
                        "{compiler}: {function} has no block"
                    );
                    let distinct: std::collections::BTreeSet<_> = points.iter().collect();
                    assert!(function == "jump" || distinct.len() == points.len(), "{points:?}");
                    signs.extend((function == "sign").then_some(points));
                }
                (_, point) => {
                    let (function, points) = frames.last_mut().unwrap();
                    let text =
                        source.lines().nth(Location::of_point(point).unwrap().line as usize - 1);
                    let head = text.unwrap().split('(').next().unwrap();
                    assert!(head.ends_with(*function), "{compiler}: {point} is in {function}");
                    points.push(point);
                }
            }
        }
        assert_ne!(signs[0], signs[1], "{compiler}: two paths through one line look alike");
    }
}

#[test]
fn events_survive_every_ending() {
    for compiler in COMPILERS {
        let build = format!(
            "tracesift compile {compiler} endings.c; printf '%s\\n' exit _exit abort crash hang > list"
        );
        let (_, runs) = recorded(&build, "--tests list --timeout 3 ./a.out");
        let headers: Vec<_> = runs.iter().map(|run| &run.header).collect();
        assert_eq!(headers, ["exit pass", "_exit fail", "abort fail", "crash fail", "hang fail"]);
        for (line, run) in (10..).zip(&runs) {
            assert_eq!(run.calls(), "main( end( step( )");
            let last = Location::of_point(&run.lines.last().unwrap()[2..]).unwrap();
            assert_eq!((last.file.as_str(), last.line), ("endings.c", line), "{compiler}");
        }
    }
}

#[test]
fn an_endless_test_is_cut() {
    let project = Project::copy_of("tests/record/programs");
    project.run("tracesift compile gcc endings.c");
    let (_, errors) =
        project.exits(0, "tracesift record --timeout 2 --max-events 5000 ./a.out loop");
    assert!(errors.contains("1 run timed out") && errors.contains("--max-events"), "{errors}");
    let runs = project.runs("traces");
    assert!((5000..6000).contains(&runs[0].lines.len()));
    assert_eq!(runs[0].calls(), "main( end( step( ) !");
}

#[test]
fn threads_stay_apart_and_library_code_stays_out() {
    for compiler in ["g++", "clang++"] {
        let (_, runs) =
            recorded(&format!("tracesift compile {compiler} -pthread threads.cpp"), "./a.out");
        let steps = "work::step( ) ".repeat(20_000);
        let worker =
            format!("work::worker( {steps}work::attempt( work::refuse( ) ) work::step( ) )");
        let expected =
            format!("#1 main( work::before( ) ) #2 {worker} #3 {worker} #4 {worker} #5 {worker}");
        assert!(
            runs[0].calls() == expected,
            "{compiler}: {}",
            runs[0].calls().replace(&steps, "… ")
        );
    }
}

#[test]
fn shared_libraries_and_child_processes_are_recorded() {
    for compiler in COMPILERS {
        let build = format!(
            "echo 'void linked(void (*callback)(void)) {{ callback(); }}' > linked.c
             echo 'void loaded(void) {{}}' > loaded.c
             tracesift compile {compiler} -shared -fPIC linked.c -o linked.so
             tracesift compile {compiler} -shared -fPIC loaded.c -o loaded.so
             tracesift compile {compiler} host.c ./linked.so -ldl"
        );
        let (_, runs) = recorded(&build, "./a.out");
        assert_eq!(runs[0].calls(), "#1 main( linked( back( ) ) loaded( ) ) #2 back( )");
        assert!(runs[0].lines.contains(&". loaded.c:1".into()));
    }
}

#[test]
fn one_process_can_hold_many_runs() {
    let (project, runs) = recorded("tracesift compile gcc suite.c", "./a.out 2> errors");
    assert!(project.read("errors").contains("its later tests did not run"));
    let runs: Vec<_> = runs.iter().map(|run| format!("{}: {}", run.header, run.calls())).collect();
    assert_eq!(runs, ["passes pass: first( )", "fails fail: second( )", "crashes fail: third("]);
}

#[test]
fn a_test_that_jumps_past_its_end_fails() {
    let build = "sed -i 's/tracesift_end_run(outcome)/if (test != second) &/' suite.c; tracesift compile gcc suite.c";
    let (project, _) = recorded(build, "./a.out 2> errors");
    assert_eq!(project.headers("traces"), ["passes pass", "fails fail", "crashes fail"]);
    assert!(project.read("errors").contains("never reached `tracesift_end_run`"));
}

#[test]
fn a_named_run_holds_all_the_code_that_it_reaches() {
    let project = Project::copy_of("tests/record/programs");
    project.write("clamp.c", CLAMP);
    project.write("tool.c", TOOL);
    project.run(
        "sed s/clamp/other/ clamp.c > other.c; echo '{ global: clamp; local: *; };' > map
         shared='tracesift compile gcc -shared -fPIC'
         $shared clamp.c -o clamp.so; $shared other.c -o other.so
         $shared clamp.c -Wl,--version-script=map -o hidden.so
         $shared clamp.c -Wl,-Bsymbolic-functions -o symbolic.so
         tracesift compile gcc tool.c clamp.c -o tool",
    );
    for (way, calls) in [
        ("./hidden.so", "reach( clamp( ) )"),
        ("./symbolic.so", "reach( clamp( ) )"),
        ("-DOPENED -ldl", "reach( use( clamp( ) ) use( other( ) ) )"),
        ("-DCHILD", "#1 reach( ) #2 main( clamp( ) )"),
    ] {
        project.run(&format!(
            "tracesift compile gcc reaches.c {way}; tracesift record --overwrite ./a.out"
        ));
        let runs: Vec<_> = project.runs("traces").iter().map(Run::calls).collect();
        assert_eq!(runs, [calls; 2], "{way}");
    }
}

#[test]
fn a_header_can_be_precompiled() {
    for (compiler, ending) in [("gcc", "gch"), ("clang", "pch")] {
        let build = format!(
            "echo '#include <stdio.h>' > all.h
             tracesift compile {compiler} all.h -o all.h.{ending}
             tracesift compile {compiler} -x c-header all.h -o all.h.{ending}
             tracesift compile {compiler} -Werror=invalid-pch -include all.h -s twice.c"
        );
        assert_eq!(recorded(&build, "./a.out 1").1[0].header, "./a.out 1 pass");
    }
}

#[test]
fn the_flags_alone_give_the_same_trace_in_another_checkout() {
    for compiler in COMPILERS {
        let (_, wrapped) =
            recorded(&format!("tracesift compile {compiler} -O2 shapes.c"), "./a.out");
        let build = format!(
            "flags=$(tracesift probe flags {compiler})
             {compiler} -Werror $flags -c \"$PWD/shapes.c\"
             {compiler} -Werror $flags shapes.o $flags -no-pie
             ./a.out"
        );
        assert_eq!(recorded(&build, "./a.out").1, wrapped);
    }
}

#[test]
fn a_projects_own_flags_do_not_change_the_trace() {
    let (_, plain) = recorded("tracesift compile gcc shapes.c", "./a.out 1");
    for flags in ["-static", "-fno-plt", "-flto", "-gz -gdwarf-4", "-gsplit-dwarf"] {
        let (_, runs) = recorded(&format!("tracesift compile gcc {flags} shapes.c"), "./a.out 1");
        assert_eq!(runs, plain, "{flags}");
    }
}

#[test]
fn uftrace_sees_the_same_call_tree() {
    let project = Project::copy_of("examples/semver");
    project.run(
        "test='1.2.3-beta.11 ^0.4||>=1.2.3-beta.2'
         tracesift compile gcc semver.c -o probed
         tracesift record ./probed $test
         gcc -pg semver.c -o profiled
         uftrace record --no-libcall --no-sched ./profiled $test
         uftrace dump --chrome > uftrace.json",
    );
    let (probe, uftrace) =
        (project.runs("traces")[0].calls(), project.runs("uftrace.json")[0].calls());
    assert!(probe.contains("compare_tags( is_numeric( )"));
    assert_eq!(uftrace[uftrace.find("main(").unwrap()..], probe);
}
