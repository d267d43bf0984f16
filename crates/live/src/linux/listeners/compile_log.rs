//! Follows a compile log. Until the JVM exits, its tasks are in the compiler threads' own files.

use std::collections::HashMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use jitlens_model::{Event, Names, Topic};
use jitlens_read::{CompileLogFollower, Follower, thread_file_pid};

use super::Listener;
use crate::linux::feed::Outlet;
use crate::linux::tail::Tail;

/// Compiler threads come and go.
const SEARCH: Duration = Duration::from_millis(500);
/// Ids are given out in turn. With a bit for each, this many take 32 MB, and no JVM gets there.
const MOST_IDS: usize = 1 << 28;

pub struct CompileLog {
    pid: u32,
    since: SystemTime,
    names: &'static Mutex<Names>,
    files: HashMap<PathBuf, (Tail, CompileLogFollower<'static>)>,
    searched: Option<Instant>,
    /// A bit for each task that has been handed on. At the exit they all come again, in the log itself.
    done: Vec<u64>,
}

impl CompileLog {
    pub fn new(path: PathBuf, pid: u32, since: SystemTime, names: &'static Mutex<Names>) -> CompileLog {
        let mut log = CompileLog { pid, since, names, files: HashMap::new(), searched: None, done: Vec::new() };
        log.follow(path);
        log
    }

    fn follow(&mut self, path: PathBuf) {
        let own = path.clone();
        let tail = || {
            Tail::new(Box::new(move |ending| {
                if ending.is_empty() { File::open(&own) } else { Err(std::io::ErrorKind::NotFound.into()) }
            }))
        };
        self.files.entry(path).or_insert_with(|| (tail(), CompileLogFollower::new(self.names)));
    }

    fn search(&mut self) {
        // Anyone can write to /tmp, and a killed JVM with the same pid may have.
        let (uid, since) = (rustix::process::geteuid().as_raw(), self.since);
        for name in crate::collect::names_in(Path::new("/tmp"))
            .filter(|name| thread_file_pid(name) == Some(self.pid))
            .collect::<Vec<_>>()
        {
            let path = Path::new("/tmp").join(name);
            let is_its = |file: fs::Metadata| {
                file.is_file() && file.uid() == uid && file.modified().is_ok_and(|changed| changed >= since)
            };
            if fs::symlink_metadata(&path).is_ok_and(is_its) {
                self.follow(path);
            }
        }
    }
}

impl Listener for CompileLog {
    fn poll(&mut self, out: &mut Outlet<'_>, last: bool) {
        if self.searched.is_none() {
            out.records([Topic::Compilations, Topic::Failures, Topic::Ends, Topic::NativeWrappers, Topic::Traps]);
        }
        if last || self.searched.is_none_or(|searched| searched.elapsed() > SEARCH) {
            self.searched = Some(Instant::now());
            self.search();
        }
        let done = &mut self.done;
        let mut is_first = |id: usize| {
            done.resize(done.len().max(id / 64 + 1), 0);
            let word = done[id / 64];
            done[id / 64] |= 1 << (id % 64);
            word != done[id / 64]
        };
        for (tail, follower) in self.files.values_mut() {
            tail.read(|bytes| {
                for event in follower.push(bytes) {
                    let is_new = match &event {
                        Event::Compilation(row) if row.nmethod.is_none() => {
                            row.is_attempt() && row.id.is_some_and(|id| is_first(id.number as usize % MOST_IDS))
                        }
                        _ => true,
                    };
                    // JDK 20 did away with the events for freed code.
                    if matches!(&event, Event::Jvm(jvm) if jvm.major().is_some_and(|major| major < 20)) {
                        out.records([Topic::Unloads]);
                    }
                    if is_new {
                        out.logged(None, event);
                    }
                }
            });
        }
    }
}
