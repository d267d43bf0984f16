//! Watches a running JVM, or the JVMs of a command, until they end or the watcher has had enough.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::File;
use std::rc::Rc;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use jitlens_model::{Names, Topic, WallTime, Way};

use super::feed::News;
use super::journal::Journal;
use super::listeners::{CompileLog, CounterWatch, Pauses, TextLog, Vitals, selection};
use super::probes::Probes;
use super::process::JvmProcess;
use super::sampler::Sampler;
use super::watch::{Topics, Watch};
use crate::collect::logs_in;
use crate::java_command::JavaCommand;
use crate::launch::{Ended, Launched};
use crate::logging::{FOLLOWED, Logging};
use crate::{Error, Folder};

/// Memory stays flat however many classes a JVM generates: further methods count as one.
pub const MOST_METHODS: usize = 50_000;
const TICK: Duration = Duration::from_millis(50);
const BUSY_TICK: Duration = Duration::from_millis(5);

pub struct Request {
    pub via: Option<Way>,
    pub topics: Topics,
    /// Where to save a recording.
    pub folder: Option<Folder>,
}

pub struct Trace {
    pub names: &'static Mutex<Names>,
    pub way: Way,
    pub began: WallTime,
    /// What the chosen way cannot tell, and how to get it.
    pub notes: Vec<String>,
    subject: Subject,
    topics: Topics,
    watches: Vec<Watch>,
    journal: Journal,
    sampler: Option<Sampler>,
    is_busy: bool,
    /// The JVMs behind a wrapper that the last poll saw the end of.
    ended: Vec<u32>,
}

enum Subject {
    Running(Rc<JvmProcess>),
    Command { launched: Box<Launched>, is_saved: bool, since: SystemTime, followed: HashSet<String> },
}

const NO_SAMPLES: &str = "The recording will have no CPU samples";

impl Trace {
    fn new(subject: Subject, way: Way, topics: Topics, names: &'static Mutex<Names>) -> Trace {
        Trace {
            names,
            way,
            began: super::clock::now(),
            notes: Vec::new(),
            subject,
            topics,
            watches: Vec::new(),
            journal: Journal::default(),
            sampler: None,
            is_busy: true,
            ended: Vec::new(),
        }
    }

    pub fn attach(pid: u32, Request { via, topics, folder }: Request) -> Result<Trace, Error> {
        let names = Box::leak(Box::new(Mutex::new(Names::limited(MOST_METHODS))));
        let attached = JvmProcess::open(pid)
            .map(Rc::new)
            .and_then(|jvm| Ok((Watch::attach(&jvm, via, topics, folder.as_ref(), names)?, jvm)));
        let ((watch, mut notes), jvm) = attached.inspect_err(|_| folder.iter().for_each(Folder::remove_unused))?;
        let journal = folder.as_ref().map(Journal::create).unwrap_or_default();
        let sampler = folder.as_ref().and_then(|folder| {
            // It is written now, so that the recording can be read even if jitlens is killed. The journal shows its own end.
            folder.is_whole.set(true);
            notes.extend(
                folder
                    .write_manifest(Vec::new())
                    .err()
                    .map(|error| format!("The recording's manifest could not be written: {error}.")),
            );
            Sampler::of_jvm(&jvm).map_err(|reason| notes.push(format!("{NO_SAMPLES}: {reason}."))).ok()
        });
        let trace = Trace::new(Subject::Running(jvm), watch.way, topics, names);
        Ok(Trace { notes, watches: vec![watch], journal, sampler, ..trace })
    }

    pub fn launch(words: &[OsString], Request { via, topics, folder }: Request) -> Result<Trace, Error> {
        let names = Box::leak(Box::new(Mutex::new(Names::limited(MOST_METHODS))));
        let (java, is_saved, mut notes) = (JavaCommand::recognise(words), folder.is_some(), Vec::new());
        let refuse = |way: Way, reason: String| {
            folder.iter().for_each(Folder::remove_unused);
            Err(Error::NoWayToLaunch { way: way.name(), reason })
        };
        let prepare = || {
            let library = java
                .as_ref()
                .and_then(JavaCommand::library)
                .ok_or("the command is not a JDK's own `java` or `javac`")?;
            Probes::prepare(File::open(library).map_err(|error| error.to_string())?, topics, is_saved)?.tried_out()
        };
        let mut probes = match (via, via.is_none_or(|via| via == Way::Probes).then(prepare)) {
            (Some(way @ (Way::Jfr | Way::Counters)), _) => {
                return refuse(way, "that way is for a running JVM; use -p PID".to_owned());
            }
            (Some(way), Some(Err(reason))) => return refuse(way, reason),
            (_, Some(Err(reason))) => {
                notes.extend(topics.jit.then(|| format!("Compile times are in steps of 1 ms, and logging them slows the compilers. Probes would do better, but {reason}.")));
                None
            }
            (_, probes) => probes.and_then(Result::ok),
        };
        let logged = if probes.is_some() { topics.beside_probes(is_saved) } else { Topics { jit: false, ..topics } };
        let traps = topics.jit && probes.is_some() && java.as_ref().is_some_and(|java| java.major() >= Some(21));
        let logging = Logging {
            compile_log: probes.is_none() && topics.jit,
            selection: selection(Topics { gc: true, ..logged }, traps) + ",arguments",
            rotation: (!is_saved).then_some(FOLLOWED),
            is_followed: true,
        };
        let folder = folder.map_or_else(Folder::temporary, Ok)?;
        let journal = if is_saved { Journal::create(&folder) } else { Journal::default() };
        let (mut sampler, mut failure, since) = (None, None, SystemTime::now() - Duration::from_millis(50));
        let launched = Launched::start(words, java, folder, &logging, false, |pid| {
            failure = probes.as_mut().and_then(|probes| probes.attach(pid).err());
            sampler = is_saved
                .then(|| Sampler::of_command(pid).map_err(|reason| notes.push(format!("{NO_SAMPLES}: {reason}."))).ok())
                .flatten();
        })?;
        let (pid, has_probes) = (launched.pid, probes.is_some());
        let subject = Subject::Command { launched: Box::new(launched), is_saved, since, followed: HashSet::new() };
        let mut trace = Trace {
            notes,
            journal,
            sampler,
            ..Trace::new(subject, if has_probes { Way::Probes } else { Way::Logs }, topics, names)
        };
        if let Some(probes) = probes {
            let watch = trace.watch_of(pid);
            match failure {
                None => {
                    watch.feed.probes_lead = true;
                    watch.listeners.push(Box::new(probes));
                }
                Some(_) => watch.introduction.extend(logged.of_log().map(jitlens_model::Event::Records)),
            }
            watch.introduction.extend(traps.then_some(jitlens_model::Event::Records(Topic::Traps)));
            if let Some(reason) = failure {
                trace.way = Way::Logs;
                let lacking = if logged.jit { "Compile times" } else { "The compiled methods and their times" };
                trace.notes.push(format!("{lacking} are unknown, since {reason}. Use --via logs."));
            }
        }
        Ok(trace)
    }

    fn watch_of(&mut self, pid: u32) -> &mut Watch {
        let position = self.watches.iter().position(|watch| watch.feed.pid == pid).unwrap_or_else(|| {
            let has_gc_log =
                matches!(&self.subject, Subject::Command { launched, .. } if launched.logs_gc_of_jdk_8(pid));
            let pauses =
                if self.topics.gc && self.way != Way::Probes && !has_gc_log { Pauses::OfJdk8 } else { Pauses::Never };
            let mut watch = Watch::new(pid, pid, self.way, self.names);
            watch.listeners.push(Box::new(CounterWatch::new(pid, pauses)));
            if matches!(self.subject, Subject::Command { is_saved: true, .. }) {
                watch.listeners.push(Box::new(Vitals::new(pid)));
            }
            self.watches.push(watch);
            self.watches.len() - 1
        });
        &mut self.watches[position]
    }

    /// Follows the logs that the command's JVMs have begun since the last look.
    fn discover(&mut self) {
        let Subject::Command { launched, since, followed, .. } = &mut self.subject else { return };
        let (folder, since, names, has_gc) = (launched.folder.path().to_owned(), *since, self.names, self.topics.gc);
        let (mut logs, has_compile_log) = (logs_in(&folder), launched.wants_compile_log);
        logs.retain(|(name, _)| name.ends_with(".log") && followed.insert(name.clone()));
        for (name, pid) in logs {
            let listeners = &mut self.watch_of(pid).listeners;
            if name.starts_with("jit") && has_compile_log {
                listeners.push(Box::new(CompileLog::new(folder.join(name), pid, since, names)));
            } else if name.starts_with("gc") {
                let mut log = TextLog::of_file(folder.join(name), names);
                log.topics.extend(Topics { jit: false, gc: has_gc }.of_log());
                listeners.push(Box::new(log));
            }
        }
    }

    /// Waits a moment and gives what is new, and whether the JVM or the command still runs.
    pub fn poll(&mut self) -> (Vec<News>, bool) {
        let tick = if self.is_busy { BUSY_TICK } else { TICK };
        let has_ended = match &mut self.subject {
            Subject::Running(jvm) => jvm.has_exited_within(tick),
            Subject::Command { launched, .. } => launched.has_ended_within(tick),
        };
        (self.collect(None), !has_ended)
    }

    fn collect(&mut self, exited: Option<bool>) -> Vec<News> {
        self.discover();
        let mut news = Vec::new();
        self.is_busy = false;
        self.ended.clear();
        let root = if let Subject::Command { launched, .. } = &self.subject { Some(launched.pid) } else { None };
        self.watches.retain_mut(|watch| {
            let pid = watch.feed.pid;
            let has_ended = root.is_some_and(|root| root != pid && !crate::supervise::is_running(pid));
            self.is_busy |= watch.poll(&mut self.journal, &mut news, has_ended.then_some(true).or(exited));
            self.ended.extend(has_ended.then_some(pid));
            !has_ended
        });
        self.sampler.iter_mut().for_each(|sampler| sampler.drain(&mut self.journal));
        self.journal.flush();
        news
    }

    /// The JVMs of a command that have ended since the poll before, while the command goes on.
    pub fn ended(&self) -> Vec<u32> {
        self.ended.clone()
    }

    /// Switches off what was switched on in the JVM, and gives the last news.
    pub fn stop(&mut self) -> Vec<News> {
        let exited = match &mut self.subject {
            Subject::Running(jvm) => jvm.has_exited_within(Duration::ZERO),
            Subject::Command { launched, .. } => launched.has_ended_within(Duration::ZERO),
        };
        let mut news = self.collect(Some(exited));
        if let (Subject::Command { launched, .. }, Some(watch), false) = (&self.subject, self.watches.first(), exited) {
            let note = format!(
                "The trace has ended. The command's JVMs go on logging into {} until they end.",
                launched.folder.path().display()
            );
            news.push(News { pid: watch.feed.pid, zero: self.began, event: jitlens_model::Event::Note(note) });
        }
        news
    }

    /// Takes the probes off, which takes a moment, and waits for a command to end. Gives notes on the recording.
    pub fn finish(mut self) -> Result<(Option<Ended>, Vec<String>), Error> {
        drop((self.watches, self.sampler));
        // Its listeners needed it to outlive them. A server goes on to other JVMs.
        *jitlens_read::lock(self.names) = Names::default();
        let notes: Vec<String> = self.journal.finish().into_iter().collect();
        let Subject::Command { launched, is_saved, .. } = self.subject else { return Ok((None, notes)) };
        Ok((Some(launched.finish(is_saved, notes.is_empty())?), notes))
    }
}
