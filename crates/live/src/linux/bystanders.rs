//! Notices a build daemon that was running before the command, and worked while the command ran.

use std::fs;

use procfs::process::Process;

use crate::daemons::{self, Daemon};

/// An idle daemon takes less.
const BUSY_SECONDS: f64 = 0.2;
const BUSY_SHARE: f64 = 0.05;

pub struct Bystanders {
    since: std::time::Instant,
    daemons: Vec<(Process, &'static Daemon, u64)>,
}

fn ticks(process: &Process) -> Option<u64> {
    process.stat().ok().map(|stat| stat.utime + stat.stime)
}

impl Bystanders {
    pub fn find() -> Bystanders {
        let user = rustix::process::geteuid().as_raw();
        let daemon = |process: Process| {
            let is_java = fs::read(format!("/proc/{}/comm", process.pid)).ok()? == b"java\n";
            (is_java && process.uid().ok()? == user).then_some(())?;
            let daemon = process
                .cmdline()
                .ok()?
                .iter()
                .filter(|word| !word.contains('/'))
                .find_map(|word| daemons::find(word))?;
            ticks(&process).map(|before| (process, daemon, before))
        };
        let all = procfs::process::all_processes().into_iter().flatten().flatten();
        Bystanders { since: std::time::Instant::now(), daemons: all.filter_map(daemon).collect() }
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.daemons.iter().filter_map(|(process, daemon, before)| {
            let seconds = ticks(process)?.saturating_sub(*before) as f64 / procfs::ticks_per_second() as f64;
            let is_busy = seconds >= BUSY_SECONDS.max(BUSY_SHARE * self.since.elapsed().as_secs_f64());
            is_busy.then(|| daemon.did_the_work(process.pid as u32, seconds))
        })
    }
}
