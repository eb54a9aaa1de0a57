//! Tests of the real binary, a module for each command and for what they share.

#![cfg(unix)]

mod annotate;
mod bench;
mod classify;
mod columns;
mod context;
mod convert;
mod count;
mod docs;
mod dumps;
mod explain;
mod filter;
mod folders;
mod generate;
mod hints;
mod inputs;
mod limits;
mod live;
mod logs;
mod manual;
mod once;
mod output;
mod refusals;
mod stats;
mod verify;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

/// A folder with the samples in `data/`, in which shell commands can call `gridscan`.
struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

/// The binary, behind the emulator that runs the tests if there is one.
fn launcher() -> String {
    let runner = std::env::vars()
        .find(|(name, _)| name.starts_with("CARGO_TARGET_") && name.ends_with("_RUNNER"));
    format!("{} '{}'", runner.unwrap_or_default().1, env!("CARGO_BIN_EXE_gridscan"))
}

fn is_emulated() -> bool {
    !launcher().starts_with(' ')
}

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Sandbox {
    fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(sandbox.path("bin")).unwrap();
        // A shell writes the script: a thread of this process could leak the open file to a child.
        let script = format!("#!/bin/sh\nexec {} \"$@\"\n", launcher());
        let mut set_up = sandbox.command(
            "printf %s \"$SCRIPT\" > bin/gridscan && chmod +x bin/gridscan && cp -R \"$DATA\" data",
        );
        assert!(
            set_up.env("SCRIPT", script).env("DATA", project("data")).status().unwrap().success()
        );
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn command(&self, script: &str) -> Command {
        let mut command = Command::new("bash");
        let path = format!("{}:{}", self.path("bin").display(), std::env::var("PATH").unwrap());
        command
            .args(["-c", script])
            .current_dir(self.0.path())
            .env("PATH", path)
            .stdin(Stdio::null());
        command.env_remove("NO_COLOR").env_remove("GRIDSCAN_SIMD");
        command
    }

    fn run(&self, script: &str) -> Run {
        let output = self.command(script).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// The output of a script that must succeed in silence.
    #[track_caller]
    fn ok(&self, script: &str) -> String {
        let run = self.run(&format!("set -e; {script}"));
        assert!(run.code == Some(0) && run.stderr.is_empty(), "{script}: {run:?}");
        run.stdout
    }

    /// What a script shows on a terminal.
    #[cfg(target_os = "linux")]
    fn on_terminal(&self, script: &str) -> String {
        self.write("on-terminal", script);
        self.run("TERM=xterm script -qec 'bash on-terminal' /dev/null").stdout.replace('\r', "")
    }

    #[track_caller]
    fn json(&self, script: &str) -> Value {
        serde_json::from_str(&self.ok(script)).unwrap()
    }

    /// Writes a file in which the word `T` stands for a true grid, and `F` for a false one.
    fn write_grids(&self, name: &str, text: &str) -> &Self {
        let spelled = |word: &str| match word.trim_end_matches(|end: char| !end.is_alphanumeric()) {
            "T" => word.replace('T', "BWBBWWBWB"),
            "F" => word.replace('F', "BWBWBWBWB"),
            _ => word.to_owned(),
        };
        let words = text.split_inclusive(|end: char| !end.is_alphanumeric());
        self.write(name, String::from_iter(words.map(spelled)))
    }

    /// Runs a script that must end with status 2 and this in its message, and returns its output.
    #[track_caller]
    fn fails(&self, script: &str, message: &str) -> String {
        let run = self.run(script);
        assert!(run.code == Some(2) && run.stderr.contains(message), "{script}: {run:?}");
        run.stdout
    }
}
