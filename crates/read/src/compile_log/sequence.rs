//! Puts a log's records in context, in the log's order, and hands them to the sink as events.

use hashbrown::{HashMap, HashSet};
use jitlens_model::{
    Compilation, CompileId, Compiler, DependencyFailure, Event, Invalidation, InvalidationCause, Jvm, Nanos, Sink,
    Source, SourceKind, Symbol, Topic, Uptime,
};

use super::header::Header;
use super::record::{Batch, Record};
use super::thread_files::Unfinished;
use crate::damage::Damage;

/// An invalidation follows its cause at once, unless the thread loses its processor in between.
const CAUSE_TO_EFFECT: Nanos = Nanos::from_millis(100);

pub struct Sequence<'s, S> {
    name: &'s str,
    pub sink: S,
    lines: u64,
    log: Log,
    unfinished: Vec<Unfinished>,
}

/// What is known of the JVM whose log is being read.
#[derive(Default)]
struct Log {
    header: Option<Header>,
    top_tier: Option<u8>,
    /// A compiler thread's file has the pid without a header.
    pid: Option<u32>,
    has_tty: bool,
    done: bool,
    span: Option<(Uptime, Uptime)>,
    thread: Option<(Option<Symbol>, Option<Compiler>)>,
    compiler_threads: HashSet<u64>,
    thread_files: Vec<String>,
    last_trap: HashMap<u64, (CompileId, Option<Uptime>)>,
    last_dependency_failure: Option<DependencyFailure>,
    cut: Option<u64>,
    damage: Damage,
}

impl<'s, S: Sink> Sequence<'s, S> {
    pub fn new(name: &'s str, sink: S) -> Sequence<'s, S> {
        Sequence { name, sink, lines: 0, log: Log::default(), unfinished: Vec::new() }
    }

    pub fn take(&mut self, batch: Batch) {
        batch.records.into_iter().for_each(|record| self.record(record));
        self.lines += batch.lines;
    }

    /// `None` if the text only quotes a tag, and tells of no JVM.
    pub fn finish(mut self) -> Option<Vec<Unfinished>> {
        (self.log.span.is_some() || self.log.pid.is_some()).then(|| {
            self.end_log();
            self.unfinished
        })
    }

    fn record(&mut self, record: Record) {
        let log = &mut self.log;
        let starts_anew = matches!(record, Record::Boundary | Record::Header(_) | Record::CompilerThread { .. });
        if let Some(line) = log.cut.take().filter(|_| !starts_anew) {
            log.damage.add(line);
        }
        log.has_tty |= matches!(record, Record::Queued(_) | Record::Nmethod(_));
        let (at, event) = match record {
            Record::Queued(mut row) => {
                row.tier = row.tier.or(log.top_tier);
                (row.queued, Event::Compilation(row))
            }
            Record::Task(mut row) => {
                log.name_compiler(&mut row);
                (row.end().or(row.start), Event::Compilation(row))
            }
            Record::Nmethod(row) => (row.installed(), Event::Compilation(row)),
            Record::Trap { thread, trap } => {
                // Threads come and go, and only a trap of the last moment can be a cause.
                if log.last_trap.len() > 4096 {
                    log.last_trap.clear();
                }
                log.last_trap.extend(thread.map(|thread| (thread, (trap.compilation, trap.at))));
                (trap.at, Event::Trap(trap))
            }
            Record::NotEntrant { thread, invalidation } => {
                let cause = invalidation.cause.or_else(|| log.cause_of(&invalidation, thread?));
                let is_its = |failure: &DependencyFailure| {
                    cause == Some(InvalidationCause::Dependency) && follows(&invalidation, failure.at)
                };
                let dependency = log.last_dependency_failure.filter(is_its);
                (invalidation.at, Event::Invalidation(Invalidation { cause, dependency, ..invalidation }))
            }
            Record::DependencyFailure(failure) => {
                log.last_dependency_failure = Some(failure);
                return log.reach(failure.at);
            }
            Record::Excluded(method) => (None, Event::Excluded(method)),
            Record::Unload(unload) => (unload.at, Event::Unload(unload)),
            Record::CodeCache(level) => (Some(level.at), Event::CodeCacheLevel(level)),
            Record::Header(header) => return self.begin_log(*header),
            Record::ThreadFile { thread, path } => {
                log.compiler_threads.extend(thread);
                return log.thread_files.push(path);
            }
            Record::CompilerThread { name, compiler, pid } => {
                (log.thread, log.pid) = (Some((name, compiler)), log.pid.or(pid));
                return;
            }
            Record::Cut { line } => return log.cut = Some(self.lines + line + 1),
            Record::Boundary => return,
            Record::Exit(at) => return log.reach(at),
            Record::Done => return log.done = true,
        };
        log.reach(at);
        self.sink.accept(event);
    }

    fn begin_log(&mut self, header: Header) {
        if self.log.header.is_some() || self.log.span.is_some() {
            self.end_log();
        }
        self.sink.accept(Event::Jvm(Box::new(header.jvm.clone())));
        self.log =
            Log { top_tier: Some(header.top_tier()), pid: header.jvm.pid, header: Some(header), ..Log::default() };
        self.log.reach(Some(Uptime::default()));
    }

    fn end_log(&mut self) {
        let log = std::mem::take(&mut self.log);
        let is_main = log.header.is_some() || log.has_tty || log.done;
        let mut accept = |event| self.sink.accept(event);
        accept(Event::Jvm(Box::new(Jvm { pid: log.pid, ..Jvm::default() })));
        let (name, span, damaged) = (self.name.to_owned(), log.span, log.damage.any());
        if let Some(header) = log.header.as_ref().filter(|header| header.is_of_vm_output() && !log.has_tty) {
            if header.jvm.flag("PrintCompilation") == Some("true") {
                let note = "the lines that -XX:+LogVMOutput copies are not read. Give the JVM's standard output.";
                accept(Event::Note(format!("{name}: {note}")));
            }
            accept(Event::Source(Source { name, kind: SourceKind::VmOutput, span, ends_early: !log.done, damaged }));
            return accept(Event::End);
        }
        [Topic::Compilations, Topic::Queue, Topic::Ends, Topic::NativeWrappers]
            .map(Event::Records)
            .into_iter()
            .for_each(&mut accept);
        if log.header.is_some() || log.has_tty {
            accept(Event::Records(Topic::Traps));
            accept(Event::Records(Topic::Invalidations));
        }
        // JDK 20 did away with the sweeper, and with it the events for freed code.
        if log.header.as_ref().and_then(|header| header.jvm.major()).is_some_and(|major| major < 20) {
            accept(Event::Records(Topic::Unloads));
        }
        let lost_start = is_main && log.header.is_none();
        if lost_start {
            accept(Event::Note(format!("{}: the start of the log is missing.", self.name)));
        }
        log.damage.note(self.name, "torn record").into_iter().map(Event::Note).for_each(&mut accept);
        accept(Event::Source(Source {
            name,
            kind: if is_main { SourceKind::CompileLog } else { SourceKind::CompilerThreadLog },
            span,
            ends_early: is_main && !log.done,
            damaged: lost_start || damaged,
        }));
        accept(Event::End);
        if let Some(pid) = log.pid.filter(|_| is_main && !log.done) {
            self.unfinished.push(Unfinished { pid, announced: log.thread_files });
        }
    }
}

impl Log {
    fn reach(&mut self, at: Option<Uptime>) {
        if let Some(at) = at {
            self.span = Some(self.span.map_or((at, at), |(first, last)| (first.min(at), last.max(at))));
        }
    }

    /// A task names no compiler, and no tier when it is of the highest that is enabled.
    fn name_compiler(&self, row: &mut Compilation) {
        let (thread, compiler) = self.thread.unwrap_or_default();
        let only_at_top = matches!(compiler, Some(Compiler::C2 | Compiler::Graal));
        row.tier = row.tier.or(if only_at_top { Some(4) } else { self.top_tier });
        row.thread = thread;
        // JDK 7 does not name a thread after its compiler in every build.
        row.compiler = compiler.or(row.tier.filter(|tier| (1..=3).contains(tier)).map(|_| Compiler::C1));
    }

    /// Before JDK 25 no reason is logged. Replacement by newer code is left to the model, which sees all tasks.
    fn cause_of(&mut self, invalidation: &Invalidation, thread: u64) -> Option<InvalidationCause> {
        let (just_before, failed) =
            (|at| follows(invalidation, at), self.last_dependency_failure.and_then(|failure| failure.at));
        let trap = self.last_trap.remove(&thread).filter(|&(id, at)| id == invalidation.compilation && just_before(at));
        if trap.is_some_and(|(_, at)| at >= failed) {
            Some(InvalidationCause::Trap)
        } else if !self.compiler_threads.contains(&thread) && just_before(failed) {
            Some(InvalidationCause::Dependency)
        } else {
            None
        }
    }
}

fn follows(invalidation: &Invalidation, cause: Option<Uptime>) -> bool {
    invalidation.at.zip(cause).is_some_and(|(now, at)| now - at <= CAUSE_TO_EFFECT)
}
