//! A JVM that does what a test says, and a trace whose lines the test reads as they come.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};

use jitlens_lab::{Jdk, classes, in_ci, stdout};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::driver::Scratch;

pub const NOBODY: u32 = 65534;

/// Outside CI, the tests that need root are passed over without it.
pub fn is_root() -> bool {
    let is_root = rustix::process::geteuid().is_root();
    assert!(is_root || !in_ci(), "the tests of probes need root");
    is_root
}

/// A folder that any user can use, with jitlens and the workloads in it.
pub fn shared_scratch() -> Scratch {
    let scratch = Scratch::new();
    stdout(Command::new("cp").args(["-r", env!("CARGO_BIN_EXE_jitlens")]).arg(classes().join(".")).arg(scratch.path()))
        .unwrap();
    std::fs::set_permissions(scratch.path(), std::fs::Permissions::from_mode(0o777)).unwrap();
    scratch
}

pub fn as_nobody(scratch: &Scratch, program: &str, arguments: &str) -> Command {
    let mut command = Command::new(scratch.path().join(program));
    command.args(arguments.split(' ')).env_clear().current_dir(scratch.path()).uid(NOBODY).gid(NOBODY);
    command
}

pub struct Servant {
    process: Child,
    output: BufReader<ChildStdout>,
    pub pid: u32,
    /// All that it has printed besides "ready".
    pub printed: String,
}

impl Servant {
    pub fn start(java: &mut Command) -> Servant {
        let mut process = java.arg("Servant").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let mut servant = Servant { pid: process.id(), process, output, printed: String::new() };
        servant.wait_until_ready();
        servant
    }

    fn wait_until_ready(&mut self) {
        let lines = self.output.by_ref().lines().map(Result::unwrap).take_while(|line| !line.ends_with("ready"));
        self.printed.extend(lines.map(|line| line + "\n"));
    }

    pub fn ask(&mut self, commands: &[&str]) {
        for command in commands {
            writeln!(self.process.stdin.as_ref().unwrap(), "{command}").unwrap();
            self.wait_until_ready();
        }
    }

    /// As the JDK's `jstat` reads them.
    pub fn counters(&self, jdk: &Jdk) -> HashMap<String, u64> {
        let maps = std::fs::read_to_string(format!("/proc/{}/maps", self.pid)).unwrap();
        let file = maps.split_whitespace().find(|word| word.contains("/hsperfdata_")).unwrap();
        jdk.counters(format!("/proc/{}/root{file}", self.pid).as_ref()).unwrap()
    }

    /// What jitlens has left in its /tmp.
    pub fn leftovers(&self, own_pid: u32) -> usize {
        let names = std::fs::read_dir(format!("/proc/{}/root/tmp", self.pid)).unwrap().flatten();
        let starts = [format!(".jitlens-{own_pid}-"), format!(".attach_pid{own_pid}")];
        names.filter(|file| starts.iter().any(|start| file.file_name().to_string_lossy().starts_with(start))).count()
    }

    pub fn wait(&mut self) -> std::process::ExitStatus {
        self.wait_until_ready();
        self.process.wait().unwrap()
    }

    pub fn dismiss(mut self) -> String {
        drop(self.process.stdin.take());
        self.wait_until_ready();
        assert!(self.process.wait().unwrap().success());
        std::mem::take(&mut self.printed)
    }
}

impl Drop for Servant {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}

pub struct Tracer {
    process: Child,
    output: BufReader<ChildStdout>,
    pub lines: Vec<Value>,
}

impl Tracer {
    /// Returns when it is listening.
    pub fn start(trace: &mut Command) -> Tracer {
        let mut process = trace.args(["--format", "json"]).stdout(Stdio::piped()).spawn().unwrap();
        let mut tracer = Tracer { output: BufReader::new(process.stdout.take().unwrap()), process, lines: Vec::new() };
        tracer.next(|line| line["type"] == "start");
        // Its first reading of the counters follows at once.
        std::thread::sleep(std::time::Duration::from_millis(300));
        tracer
    }

    pub fn next(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        let began = std::time::Instant::now();
        loop {
            // A trace that goes on prints a report at each interval, so this is reached.
            assert!(began.elapsed().as_secs() < 60, "{:?}", self.lines.last());
            let line = self.output.by_ref().lines().next().expect("the trace ended early").unwrap();
            let line: Value = serde_json::from_str(&line).unwrap();
            self.lines.push(line.clone());
            if wanted(&line) {
                return line;
            }
        }
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    pub fn final_report(&mut self) -> Value {
        let report = self.next(|line| line["final"] == true);
        assert!(self.process.wait().unwrap().success());
        report
    }
}

impl Drop for Tracer {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub fn pauses_in(counters: &HashMap<String, u64>) -> u64 {
    counters
        .iter()
        .filter(|(name, _)| name.starts_with("sun.gc.collector.") && name.ends_with(".invocations"))
        .map(|(_, count)| count)
        .sum()
}
