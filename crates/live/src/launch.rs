//! Runs a command from start to end, with its JVMs logging into a folder.

use std::ffi::OsString;
use std::io;
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use crate::collect::{Collector, logs_in};
use crate::java_command::JavaCommand;
use crate::logging::{Logging, OwnLogs};
use crate::platform::Lookout;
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

pub struct Launched {
    pub pid: u32,
    pub folder: Folder,
    name: String,
    java: Option<JavaCommand>,
    /// The options went into the environment, and so reach every JVM that the command starts.
    by_environment: bool,
    pub wants_compile_log: bool,
    start: SystemTime,
    lookout: Option<Lookout>,
    waiter: Receiver<io::Result<ExitStatus>>,
    status: Option<io::Result<ExitStatus>>,
}

impl Launched {
    /// With `children`, JVMs that a directly started JVM starts log too. Behind a wrapper they always do. `prepare`
    /// gets the pid before the program starts.
    pub fn start(
        words: &[OsString],
        java: Option<JavaCommand>,
        folder: Folder,
        logging: &Logging,
        children: bool,
        prepare: impl FnOnce(u32),
    ) -> Result<Launched, Error> {
        let by_environment = logging::needs_environment(java.as_ref(), children);
        let mut command = logging.command(words, java.as_ref(), by_environment, folder.absolute());
        let (name, start) = (command.get_program().display().to_string(), SystemTime::now());
        let child = Supervised::start(&mut command, prepare).map_err(|cause| {
            folder.remove_unused();
            Error::Start { command: name.clone(), cause }
        })?;
        let (pid, path, (ended, waiter)) = (child.pid(), folder.path().to_owned(), mpsc::channel());
        std::thread::spawn(move || {
            let result = child.wait();
            let (deadline, interrupted) = (Instant::now() + SHUTDOWN_GRACE, matches!(result, Ok((_, true))));
            while interrupted
                && Instant::now() < deadline
                && logs_in(&path).iter().any(|&(_, pid)| supervise::is_running(pid))
            {
                std::thread::sleep(Duration::from_millis(20));
            }
            ended.send(result.map(|(status, _)| status))
        });
        let (lookout, wants_compile_log) = ((!by_environment).then(|| Lookout::start(pid)), logging.compile_log);
        Ok(Launched {
            pid,
            folder,
            name,
            java,
            by_environment,
            wants_compile_log,
            start,
            lookout,
            waiter,
            status: None,
        })
    }

    pub fn has_ended_within(&mut self, time: Duration) -> bool {
        self.status = self.status.take().or_else(|| self.waiter.recv_timeout(time).ok());
        self.status.is_some()
    }

    /// Whether the JVM, if it is a JDK 8, writes a GC log into the folder.
    #[cfg(target_os = "linux")]
    pub fn logs_gc_of_jdk_8(&self, pid: u32) -> bool {
        pid == self.pid && self.java.as_ref().is_some_and(|java| !OwnLogs::of(&java.options).has_gc_log())
    }

    /// Waits for the end. The folder becomes a whole recording, or without `keep` is removed.
    pub fn finish(mut self, keep: bool, is_whole: bool) -> Result<Ended, Error> {
        while !self.has_ended_within(Duration::from_secs(3600)) {}
        let status = self.status.expect("it has ended").map_err(|cause| Error::Start { command: self.name, cause })?;
        self.folder.is_whole.set(is_whole);
        let (folder, shown) = (&self.folder, self.folder.path().display());
        let mut collector = Collector::new(folder, self.start, self.wants_compile_log);
        collector.collect(self.java.filter(|_| keep).map(|java| (self.pid, java.options)));
        // JMH passes the options on to its forks, and its other JVMs are of no interest.
        let (pids, is_jmh) = (collector.pids(), collector.has_jmh_forks());
        let mut notes = collector.finish();
        if self.lookout.is_some_and(|lookout| lookout.finish().iter().any(|child| !pids.contains(child)) && !is_jmh) {
            notes.push("The program started other JVMs. To record those too, use `jitlens run --children`.".to_owned());
        }
        let recorded = !pids.is_empty() || folder.has_measurements();
        // A process that the command left behind may yet start a JVM, which would not start without the folder.
        if !folder.path().exists() {
            notes = vec![format!(
                "{shown} was removed while the command ran; name a folder that it leaves alone with --output."
            )];
        } else if !keep && !pids.iter().any(|&pid| supervise::is_running(pid)) {
            folder.empty(!self.by_environment);
        } else if !recorded && self.by_environment {
            notes.push(format!("{shown} stays, for any JVM that the command has left to start later."));
        } else if !recorded {
            folder.remove_unused();
        }
        Ok(Ended { status, recorded, notes })
    }
}
