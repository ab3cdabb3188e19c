//! A scratch folder in which a test types commands, as a user would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use nix::unistd::Pid;
use serde_json::Value;
use tempfile::TempDir;

pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

pub struct Project(TempDir);

/// A run of a text trace.
#[derive(Debug, Default, PartialEq)]
pub struct Run {
    /// Its name and label.
    pub header: String,
    /// Its events.
    pub lines: Vec<String>,
    /// What it says of its failure, without the `# `.
    pub failure: Vec<String>,
}

impl Project {
    pub fn empty() -> Self {
        let project = Self(TempDir::new().unwrap());
        fs::create_dir(project.path("")).unwrap();
        project
    }

    pub fn of(files: &[(&str, &str)]) -> Self {
        let project = Self::empty();
        files.iter().for_each(|(file, text)| project.write(file, text));
        project
    }

    /// A copy of the files in a folder of the repository.
    pub fn copy_of(folder: &str) -> Self {
        let project = Self::empty();
        for entry in fs::read_dir(Path::new(REPOSITORY).join(folder)).unwrap() {
            let entry = entry.unwrap();
            if entry.path().is_file() {
                fs::copy(entry.path(), project.path("").join(entry.file_name())).unwrap();
            }
        }
        project
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join("project").join(file)
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn command(&self, script: &str) -> Command {
        let binaries = Path::new(env!("CARGO_BIN_EXE_tracesift")).parent().unwrap();
        let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command.args(["-ec", script]).current_dir(self.path("")).env("PATH", path);
        command.env("REPOSITORY", REPOSITORY).env("XDG_CACHE_HOME", self.0.path().join("cache"));
        command.env_remove("MAKEFLAGS");
        command
    }

    /// Runs a script that must exit with `code`, and gives its standard output and error.
    #[track_caller]
    pub fn exits(&self, code: i32, script: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(script).output().unwrap();
        let [output, errors] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(code), "{script}\n{output}\n{errors}");
        (output, errors)
    }

    #[track_caller]
    pub fn run(&self, script: &str) -> String {
        self.exits(0, script).0
    }

    #[track_caller]
    pub fn json(&self, script: &str) -> Value {
        serde_json::from_str(&self.run(script)).unwrap()
    }

    /// The runs that tracesift reads from `input`.
    #[track_caller]
    pub fn runs(&self, input: &str) -> Vec<Run> {
        let mut runs = Vec::<Run>::new();
        for line in self.run(&format!("tracesift convert {input}")).lines() {
            match line.split_once(' ').map(|(mark, rest)| (mark, rest.split(' ').next().unwrap())) {
                Some(("#", "run")) => runs.push(Run { header: line[6..].into(), ..Run::default() }),
                Some(("#", "failure" | "failure-at" | "output")) => {
                    runs.last_mut().unwrap().failure.push(line[2..].into());
                }
                Some(("#", "source")) => {}
                _ => runs.last_mut().unwrap().lines.push(line.into()),
            }
        }
        runs
    }

    /// Checks that the traces in `input` hold the hash of `file`.
    #[track_caller]
    pub fn check_hash(&self, input: &str, file: &str) {
        let line =
            format!("# source {}", self.run(&format!("sha256sum {file}")).replace("  ", " "));
        assert!(self.run(&format!("tracesift convert {input}")).contains(&line), "{line}");
    }

    /// Starts a script, and waits until it has written the id of a process to the file `pid`.
    pub fn start(&self, script: &str) -> (Child, Pid) {
        let mut child =
            self.command(script).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| self.path("pid").exists() || child.try_wait().unwrap().is_some());
        let pid = Pid::from_raw(self.read("pid").trim().parse().unwrap());
        fs::remove_file(self.path("pid")).unwrap();
        (child, pid)
    }

    #[track_caller]
    pub fn headers(&self, input: &str) -> Vec<String> {
        self.runs(input).into_iter().map(|run| run.header).collect()
    }
}

/// Gives up after two minutes.
#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    for _ in 0..12_000 {
        if holds() {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("it never happened");
}

impl Run {
    /// The run without its points and times: `main( f( ) #2 g( ) !`.
    pub fn calls(&self) -> String {
        let word = |line: &String| match line.split_once(' ')? {
            (">", function) => Some(format!("{function}(")),
            ("<", _) => Some(")".into()),
            ("!", _) => Some("!".into()),
            (_, rest) => rest.strip_prefix("thread ").map(|thread| format!("#{thread}")),
        };
        self.lines.iter().filter_map(word).collect::<Vec<_>>().join(" ")
    }
}
