//! Runs a command from start to end under a recording.

use std::ffi::OsString;
use std::process::ExitStatus;
use std::time::{Duration, Instant, SystemTime};

use crate::children::Lookout;
use crate::collect::Collector;
use crate::java_command::JavaCommand;
use crate::supervise::{self, Supervised};
use crate::{Error, Folder, logging};

/// Ctrl-C ends a wrapper script at once, while its JVM is still running shutdown hooks and finishing its log.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(5);

pub struct Ended {
    pub status: ExitStatus,
    /// Some JVM left a log.
    pub recorded: bool,
    /// What the recording lacks, and why.
    pub notes: Vec<String>,
}

/// With `children`, JVMs that a directly started JVM starts are recorded too. Behind a wrapper they always are.
pub fn record(words: &[OsString], folder: &Folder, children: bool) -> Result<Ended, Error> {
    let java = JavaCommand::recognise(words);
    let environment = logging::needs_environment(java.as_ref(), children);
    let mut command = logging::command(words, java.as_ref(), environment, folder.absolute());
    let mut collector = Collector::new(folder, SystemTime::now());
    let started = Supervised::start(&mut command).and_then(|child| {
        let lookout = (!environment).then(|| Lookout::start(child.pid()));
        Ok((child.pid(), child.wait()?, lookout))
    });
    let (pid, (status, interrupted), lookout) = started.map_err(|cause| {
        folder.remove_unused();
        Error::Start { command: command.get_program().display().to_string(), cause }
    })?;

    let deadline = Instant::now() + SHUTDOWN_GRACE;
    while interrupted && Instant::now() < deadline && collector.pids().into_iter().any(supervise::is_running) {
        std::thread::sleep(Duration::from_millis(20));
    }
    collector.collect(java.map(|java| (pid, java.options)));
    let pids = collector.pids();
    let mut notes = collector.finish();
    if lookout.is_some_and(|lookout| lookout.finish().iter().any(|child| !pids.contains(child))) {
        notes.push("The program started other JVMs. To record those too, use `jitlens run --children`.".to_owned());
    }
    if !folder.path().exists() {
        notes = vec![format!(
            "{} was removed while the command ran; name a folder that it leaves alone with --output.",
            folder.path().display()
        )];
    } else if pids.is_empty() && environment {
        // A process that the command left behind may yet start a JVM, which would not start without the folder.
        notes.push(format!("{} stays, for any JVM that the command has left to start later.", folder.path().display()));
    } else if pids.is_empty() {
        folder.remove_unused();
    }
    Ok(Ended { status, recorded: !pids.is_empty(), notes })
}
