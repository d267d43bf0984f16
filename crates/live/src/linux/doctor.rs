//! Tries each thing that jitlens needs of the host. It touches only processes that it starts itself.

use std::fs::File;
use std::process::{Command, Stdio};

use jitlens_model::Capability;

use super::probes::{Probes, Ring, sites};
use super::sampler::Sampler;
use super::watch::Topics;
use crate::java_command::JavaCommand;

fn capability(name: &str, gives: &str, result: Result<(), String>) -> Capability {
    Capability { name: name.to_owned(), works: result.is_ok(), detail: result.err().unwrap_or(gives.to_owned()) }
}

pub fn diagnose() -> Vec<Capability> {
    let java = JavaCommand::recognise(&["java".into()]);
    let library = java.as_ref().and_then(JavaCommand::library).and_then(|path| File::open(path).ok());
    let no_java = || "there is no JDK's `java` on the PATH to try it on; reading files needs none".to_owned();
    let has_probes = library.as_ref().ok_or_else(no_java).and_then(|library| Ok(sites(library).map(drop)?));
    let attaches = match library.filter(|_| has_probes.is_ok()) {
        Some(library) => {
            Probes::prepare(library, Topics { jit: true, gc: false }, false).and_then(Probes::tried_out).map(drop)
        }
        None => Ring::load().map(drop),
    };
    let tmp = tempfile::tempfile_in("/tmp").map(drop).map_err(|error| {
        format!("{error}; a JVM keeps its counters, its attach socket and its compile log's tasks there")
    });
    let found = java.as_ref().map(|java| format!("{}, which `run` and `trace` can launch", java.home.display()));
    vec![
        capability("java", &found.clone().unwrap_or_default(), found.map(drop).ok_or_else(no_java)),
        capability("probes in that JDK", "compile times and pools from a running JVM", has_probes),
        capability("eBPF", "this user may put programs on probes", attaches),
        capability(
            "CPU sampling",
            "CPU time by tier and method in recordings",
            Sampler::of_command(std::process::id()).map(drop),
        ),
        capability("reading a JVM's memory", "the interpreter's share of CPU time", read_memory()),
        capability("writing to /tmp", "counters, attaching and the compile log", tmp),
        capability("safe paths", "attaching to JVMs in containers and of other users", safe_paths()),
    ]
}

fn read_memory() -> Result<(), String> {
    let mut child = Command::new(std::env::current_exe().map_err(|error| error.to_string())?)
        .arg("-")
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(|error| error.to_string())?;
    let opened = File::open(format!("/proc/{}/mem", child.id()));
    drop(child.stdin.take());
    let _ = child.wait();
    opened
        .map(drop)
        .map_err(|error| format!("{error}; set kernel.yama.ptrace_scope to 1 or less, or give jitlens CAP_SYS_PTRACE"))
}

fn safe_paths() -> Result<(), String> {
    use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
    let own = rustix::process::pidfd_open(rustix::process::getpid(), rustix::process::PidfdFlags::empty());
    let opened =
        own.and_then(|_| openat2(CWD, ".", OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::IN_ROOT));
    opened
        .map(drop)
        .map_err(|error| format!("{error}; attaching needs pidfd_open and openat2, which came with Linux 5.6"))
}
