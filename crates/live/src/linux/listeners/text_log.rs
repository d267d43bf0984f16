//! Follows a unified log or a GC log: one that a launched JVM was given, or one that is switched on in a running JVM.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Mutex;

use jitlens_model::{Event, Names, Topic};
use jitlens_read::journal::Entry;
use jitlens_read::{Follower, TextFollower};

use super::Listener;
use crate::linux::feed::Outlet;
use crate::linux::process::JvmProcess;
use crate::linux::scratch::{LOG, Scratch};
use crate::linux::tail::Tail;
use crate::linux::watch::Topics;
use crate::linux::{attach, clock};
use crate::logging::FOLLOWED;

/// What to log. JDK 17 refuses all of it if it names the tag `deoptimization`.
pub fn selection(topics: Topics, traps: bool) -> String {
    let parts = [
        (topics.gc, "gc*=info,safepoint=info"),
        (topics.jit, "jit+compilation=debug"),
        (traps, "deoptimization=debug"),
    ];
    let chosen: Vec<&str> = parts.iter().filter(|part| part.0).map(|part| part.1).collect();
    // To the JVM, no tags would mean all.
    if chosen.is_empty() { "all=off".to_owned() } else { chosen.join(",") }
}

pub struct TextLog {
    tail: Tail,
    follower: TextFollower<'static>,
    /// Until they have been said.
    pub topics: Vec<Topic>,
    /// For a recording.
    copy: Option<File>,
    scratch: Option<Scratch>,
}

impl TextLog {
    pub fn of_file(path: PathBuf, names: &'static Mutex<Names>) -> TextLog {
        let tail = Tail::new(Box::new(move |ending| File::open(format!("{}{ending}", path.display()))));
        TextLog { tail, follower: TextFollower::new(names), topics: Vec::new(), copy: None, scratch: None }
    }

    /// The log rotates, so that it stays small even if jitlens is killed.
    pub fn switch_on(
        jvm: &Rc<JvmProcess>,
        topics: Topics,
        wants_traps: bool,
        copy: Option<PathBuf>,
        names: &'static Mutex<Names>,
    ) -> io::Result<TextLog> {
        let mut scratch = Scratch::create(jvm)?;
        scratch.has_log = true;
        let start = |traps| {
            let (output, what) = (scratch.log_output(), selection(topics, traps));
            let answer = attach::command(
                jvm,
                &format!(
                    "VM.log output={output} what={what} decorators=time,uptime,level,tags output_options={FOLLOWED}"
                ),
            )?;
            if answer.trim().is_empty() {
                Ok(traps)
            } else {
                Err(io::Error::other(format!("it answered: {}", answer.trim())))
            }
        };
        let traps = start(wants_traps).or_else(|_| start(false))?;
        let (jvm, folder) = (jvm.clone(), scratch.folder.try_clone()?);
        let mut tail = Tail::new(Box::new(move |ending| jvm.own_file(&folder, &format!("{LOG}{ending}"))));
        // It rotates long before.
        tail.most_bytes = 32 << 20;
        Ok(TextLog {
            tail,
            follower: TextFollower::new(names),
            topics: traps.then_some(Topic::Traps).into_iter().chain(topics.gc.then_some(Topic::Stalls)).collect(),
            copy: copy.map(File::create_new).transpose()?,
            scratch: Some(scratch),
        })
    }
}

impl Listener for TextLog {
    fn poll(&mut self, out: &mut Outlet<'_>, last: bool) {
        out.records(self.topics.drain(..));
        if let Some(Err(error)) = self.scratch.as_mut().filter(|_| last).map(Scratch::switch_off) {
            out.logged(
                None,
                Event::Note(format!("The JVM's log could not be switched off ({error}). The next attach will.")),
            );
        }
        let (follower, copy, mut is_idle) = (&mut self.follower, &mut self.copy, true);
        let mut push = |bytes: &[u8]| {
            if let Some(Err(error)) = copy.as_mut().map(|file| file.write_all(bytes)) {
                *copy = None;
                out.logged(None, Event::Note(format!("The rest of the JVM's log is not in the recording: {error}.")));
            }
            follower.push(bytes).into_iter().for_each(|event| out.logged(follower.zero(), event));
        };
        self.tail.read(|bytes| {
            is_idle = false;
            push(bytes);
        });
        if is_idle || last {
            push(&[]);
        }
        if std::mem::take(&mut self.tail.overrun) > 0 {
            out.logged(
                None,
                Event::Note(
                    "The JVM's log rotated faster than it was read, so some megabytes of it are lost.".to_owned(),
                ),
            );
            out.measured(clock::now(), Entry::Lost { events: 1 });
        }
    }
}
