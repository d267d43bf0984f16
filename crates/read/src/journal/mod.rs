//! The file of a recording in which jitlens keeps what it measured itself: probes, counters and CPU samples.
//!
//! It is JSON Lines and is only appended to, so all but a torn last line can be read after a kill.

mod assembler;
mod entry;

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Mutex;

use jitlens_model::{Event, Jvm, Names, Nanos, Run, RunBuilder, Sink, Source, SourceKind, Uptime, WallTime, Way};

pub use assembler::Assembler;
pub use entry::{Code, Entry, Line, Method, Pool};

use crate::blocks::{self, BlockParser};
use crate::damage::Damage;
use crate::{Cause, Options, scan};

/// The file's first line. The number is the format's version.
pub const FIRST_LINE: &str = "{\"jitlens_journal\":1}\n";

pub(crate) fn is_journal(head: &[u8]) -> bool {
    head.starts_with(b"{\"jitlens_journal\"")
}

struct Parser;

impl BlockParser for Parser {
    /// `None` for a line that is not understood.
    type Batch = Vec<Option<Line>>;
    const RECORD: &'static str = "line";

    fn boundary(text: &[u8], _: usize) -> Option<usize> {
        memchr::memrchr(b'\n', text).map(|end| end + 1)
    }

    fn parse(&mut self, text: &[u8]) -> Self::Batch {
        // What follows the last line break was being written when jitlens stopped.
        let whole = &text[..Self::boundary(text, 0).map_or(0, |end| end - 1)];
        let mut lines = Vec::new();
        scan::split(whole, b'\n', |_, line| lines.push(serde_json::from_slice(line).ok()));
        lines
    }
}

/// One JVM's part of the file.
struct Part<'n> {
    assembler: Assembler<'n>,
    builder: RunBuilder,
    started: Option<WallTime>,
    listening: Option<(Uptime, bool)>,
    last: Uptime,
    exited: Option<bool>,
    /// Counters are also read for `run --light`, whose file rotates and so may lack the end.
    is_trace: bool,
    follows_log: bool,
    lost_samples: u64,
}

pub(crate) fn read(
    name: &str,
    text: &mut (dyn Read + Send),
    head: &[u8],
    names: &Mutex<Names>,
    options: &Options,
) -> Result<Vec<Run>, Cause> {
    if !head.starts_with(FIRST_LINE.trim_end().as_bytes()) {
        return Err(Cause::Unsupported("a recording made by a newer jitlens"));
    }
    let (mut parts, mut damage, mut number) = (BTreeMap::new(), Damage::default(), 0);
    let mut take = |line: Option<Line>| {
        number += 1;
        let Some(Line(pid, at, entry)) = line else {
            return if number > 1 {
                damage.add(number)
            };
        };
        let at = WallTime(Nanos(at));
        let new = || Part {
            assembler: Assembler::new(names, at),
            builder: RunBuilder::default(),
            started: None,
            listening: None,
            last: Uptime::default(),
            exited: None,
            is_trace: false,
            follows_log: false,
            lost_samples: 0,
        };
        parts.entry(pid).or_insert_with(new).take(at, entry);
    };
    blocks::parse(text, options, || Parser, |batch| batch.into_iter().for_each(&mut take))?;
    Ok(parts.into_iter().flat_map(|(pid, part)| part.finish(name, pid, &damage)).collect())
}

impl Part<'_> {
    fn take(&mut self, at: WallTime, entry: Entry) {
        let moment = Uptime(at - self.assembler.zero);
        self.last = self.last.max(moment);
        match entry {
            Entry::Jvm { .. } => self.started = Some(at),
            Entry::Listening { gc, way, .. } => {
                self.is_trace |= way != Way::Counters;
                self.listening = Some(self.listening.map_or((moment, gc), |(since, had)| (since, had || gc)))
            }
            Entry::Logged { .. } => self.follows_log = true,
            Entry::End { exited } => self.exited = Some(exited),
            Entry::LostSamples { samples } => self.lost_samples = self.lost_samples.saturating_add(samples),
            _ => {}
        }
        self.assembler.take(at, entry, &mut self.builder);
    }

    fn finish(mut self, name: &str, pid: u32, damage: &Damage) -> Vec<Run> {
        let zero = self.assembler.zero;
        // A launched JVM is listened to from before it starts.
        let since =
            self.listening.map(|(since, _)| since.max(self.started.map_or(since, |started| Uptime(started - zero))));
        let span = since.map(|since| (since, self.last));
        let source = Source {
            name: name.to_owned(),
            kind: SourceKind::Journal,
            span,
            ends_early: self.exited != Some(true),
            damaged: damage.any(),
        };
        let events = [
            span.filter(|_| self.follows_log || self.listening.is_some_and(|(_, gc)| gc))
                .map(|(from, to)| Event::GcCovered(from, to)),
            damage.note(name, "unreadable line").map(Event::Note),
            (self.lost_samples > 0).then(|| Event::Note(format!("{} CPU samples were lost.", self.lost_samples))),
            Some(Event::Jvm(Box::new(Jvm { pid: Some(pid), ..Jvm::default() }))),
            Some(Event::Source(source)),
            Some(Event::End),
        ];
        events.into_iter().flatten().for_each(|event| self.builder.accept(event));
        let mut runs = self.builder.into_runs();
        let run = &mut runs[0];
        (run.jvm.started, run.is_unfinished) = (Some(zero), self.is_trace && self.exited.is_none());
        run.traced_until = Some(self.last).filter(|_| self.exited == Some(false));
        run.gc.has_safepoints_throughout = self.follows_log;
        run.move_clock_to(self.started.unwrap_or(zero));
        // Samples alone are of a JVM that the command started and that was not recorded.
        (run.clock_starts_late, run.found_unasked) = (self.started.is_none(), self.listening.is_none());
        if run.lost_events > 0 || damage.any() && self.listening.is_some() {
            run.notes.extend(
                (run.lost_events > 0).then(|| format!("{} events were lost while they were traced.", run.lost_events)),
            );
            run.jit_gaps.push("Compilations may be among the events that were lost.".to_owned());
        }
        runs
    }
}
