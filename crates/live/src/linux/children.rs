//! Notices JVMs that a JVM starts, so that the user can be told that they went unrecorded.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

/// It looks often at first, and ever more rarely in a long run.
const FIRST_INTERVAL: Duration = Duration::from_millis(50);
const LONGEST_INTERVAL: Duration = Duration::from_secs(5);

pub struct Lookout {
    stop: mpsc::Sender<()>,
    thread: Option<JoinHandle<BTreeSet<u32>>>,
}

impl Lookout {
    pub fn start(root: u32) -> Lookout {
        let (stop, stopped) = mpsc::channel();
        let look = move || {
            let (mut found, mut interval) = (BTreeSet::new(), FIRST_INTERVAL);
            while stopped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                found.extend(jvms_below(root));
                interval = interval.mul_f32(1.1).min(LONGEST_INTERVAL);
            }
            found
        };
        Lookout { stop, thread: std::thread::Builder::new().spawn(look).ok() }
    }

    pub fn finish(self) -> BTreeSet<u32> {
        drop(self.stop);
        self.thread.and_then(|thread| thread.join().ok()).unwrap_or_default()
    }
}

fn jvms_below(root: u32) -> Vec<u32> {
    let stats = procfs::process::all_processes().into_iter().flatten().flatten().flat_map(|process| process.stat());
    let parents: HashMap<u32, u32> = stats.map(|stat| (stat.pid as u32, stat.ppid as u32)).collect();
    let is_below =
        |pid: u32| std::iter::successors(parents.get(&pid), |pid| parents.get(pid)).take(64).any(|&up| up == root);
    let command = |pid: u32| fs::read(format!("/proc/{pid}/cmdline")).ok();
    // Between fork and exec, any child of a JVM looks like that JVM.
    let is_jvm = |pid: u32| {
        command(pid) != command(root)
            && fs::read_link(format!("/proc/{pid}/exe")).is_ok_and(|exe| exe.ends_with("java"))
    };
    parents.keys().copied().filter(|&pid| is_below(pid) && is_jvm(pid)).collect()
}
