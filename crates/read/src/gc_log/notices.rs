//! The messages without a GC id: safepoints, stalls, and what a JVM says when it starts.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use jitlens_model::{Collector, GcFailure, Nanos, StallKind};

use super::line::{Detail, Line};
use super::{Parser, sizes};
use crate::number::SECOND;
use crate::scan;
use crate::text_log::{Decorators, Fact, Record, Timed, What};

#[derive(Clone, Copy)]
enum Notice {
    Safepoint,
    Stopped,
    Entering,
    Stall,
    PromotionFailed,
    Trigger,
    Using,
    Version,
    RegionSize,
    Arguments,
    Command,
    Banner,
    Rotated,
    Processors,
    Memory,
    MostHeap,
}

const OPENINGS: [(&str, Notice); 21] = [
    ("] CPUs: ", Notice::Processors),
    ("] Memory: ", Notice::Memory),
    ("Max Capacity: ", Notice::MostHeap),
    ("Safepoint \"", Notice::Safepoint),
    ("Total time for which application threads were stopped: ", Notice::Stopped),
    ("Entering safepoint region: ", Notice::Entering),
    ("Allocation Stall (", Notice::Stall),
    ("Relocation Stall (", Notice::Stall),
    ("Out Of Memory (", Notice::Stall),
    ("Promotion failed", Notice::PromotionFailed),
    ("Trigger", Notice::Trigger),
    ("Using ", Notice::Using),
    ("Version: ", Notice::Version),
    ("Heap region size: ", Notice::RegionSize),
    ("Heap Region Size: ", Notice::RegionSize),
    ("jvm_args: ", Notice::Arguments),
    ("CommandLine flags: ", Notice::Arguments),
    ("java_command: ", Notice::Command),
    (" Server VM (", Notice::Banner),
    (" Client VM (", Notice::Banner),
    (" GC log file created ", Notice::Rotated),
];

static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let mut builder = AhoCorasick::builder();
    builder.match_kind(aho_corasick::MatchKind::LeftmostFirst).kind(Some(aho_corasick::AhoCorasickKind::ContiguousNFA));
    builder.build(OPENINGS.map(|(words, _)| words)).expect("a few short patterns")
});

impl Parser<'_> {
    /// `None` if the line is none of these; otherwise whether it was understood.
    pub(super) fn notice(&mut self, line: &[u8], records: &mut Vec<Record>) -> Option<bool> {
        let Some(found) = FINDER.find(line) else { return tick(line, records) };
        let (decorators, rest) = (Decorators(&line[..found.start()]), &line[found.end()..]);
        let mut fact = |fact| records.push(Record::timed(decorators.stamp(), None, What::Fact(fact)));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        // A program may say such things too, so each must match in full or have the JVM's decorators.
        let known = match OPENINGS[found.pattern().as_usize()].1 {
            Notice::Safepoint => return Some(self.safepoint(decorators, rest, records).is_some()),
            Notice::Stopped => return Some(stopped(decorators, rest, records).is_some()),
            Notice::Stall => {
                // At debug level, JDK 11 also logs the start of a stall.
                let is_no_event = || !decorators.has_gc_tags() || decorators.is_debug();
                return Some(self.stall(decorators, &line[found.start()..], records).is_some() || is_no_event());
            }
            Notice::Entering => {
                self.labels.operation(rest).map(|(name, gc)| records.push(Record::Gc(Detail::Operation(name, gc))))
            }
            Notice::PromotionFailed => {
                rest.is_empty().then(|| records.push(Record::Gc(Detail::Failure(GcFailure::Promotion))))
            }
            Notice::Trigger => trigger(rest)
                .and_then(|cause| self.labels.text(cause))
                .map(|cause| records.push(Record::Gc(Detail::Trigger(cause)))),
            Notice::Using => collector(rest).map(|collector| fact(Fact::Collector(collector))),
            Notice::Version => {
                let version = [&b" (release)"[..], b" (fastdebug)", b" (slowdebug)"]
                    .iter()
                    .find_map(|build| rest.strip_suffix(*build));
                version.map(|version| fact(Fact::Version(text(version))))
            }
            Notice::RegionSize => sizes::size(rest).map(|(bytes, _)| fact(Fact::RegionBytes(bytes))),
            Notice::Arguments => rest.starts_with(b"-").then(|| fact(Fact::Arguments(text(rest)))),
            Notice::Command => (rest != b"<unknown>").then(|| fact(Fact::Command(text(rest)))),
            Notice::Banner => scan::around(rest, b") for ")
                .filter(|(version, _)| scan::contains(version, b"-b"))
                .map(|(version, _)| fact(Fact::Version(text(version)))),
            notice @ (Notice::Processors | Notice::Memory | Notice::MostHeap) => {
                records.extend(
                    surroundings(notice, rest).filter(|_| scan::contains(decorators.0, b"gc,init")).map(Record::Gc),
                );
                None
            }
            Notice::Rotated => {
                Some(Record::timed(Default::default(), None, What::Rotated)).map(|record| records.push(record))
            }
        };
        known.map(|()| true).or_else(|| tick(line, records))
    }

    /// From JDK 13: `Name", Time since last: 1 ns, Reaching safepoint: 2 ns, ... Total: 3 ns`, with varying fields.
    fn safepoint(&mut self, decorators: Decorators<'_>, rest: &[u8], records: &mut Vec<Record>) -> Option<()> {
        let (operation, fields) = scan::around(rest, b"\"")?;
        let (duration, reaching) =
            (sizes::value_after(fields, b"Total: ", 1)?, sizes::value_after(fields, b"Reaching safepoint: ", 1));
        let line = Line::Safepoint { operation: self.labels.operation(operation), duration, reaching };
        records.push(Record::timed(decorators.stamp(), None, What::Gc(line)));
        Some(())
    }

    /// `Allocation Stall (main) 22.754ms`, or `Out Of Memory (main)`.
    pub(super) fn stall(&mut self, decorators: Decorators<'_>, text: &[u8], records: &mut Vec<Record>) -> Option<()> {
        let (kind, (words, duration)) = match text.first()? {
            b'A' => (StallKind::Allocation, sizes::trailing_time(text)?),
            b'R' => (StallKind::Relocation, sizes::trailing_time(text)?),
            _ => (
                StallKind::OutOfMemory,
                Some((text, Nanos::ZERO)).filter(|_| decorators.0.is_empty() || decorators.0.ends_with(b"] "))?,
            ),
        };
        let thread = scan::around(words, b"(")?.1.strip_suffix(b")")?;
        // The collector's own workers wait for each other, which holds up no application thread.
        if !thread.starts_with(b"ZWorker") && !thread.starts_with(b"XWorker") {
            let line = Line::Stall { kind, thread: self.labels.text(thread), duration };
            records.push(Record::timed(decorators.stamp(), None, What::Gc(line)));
        }
        Some(())
    }
}

/// `8 total, 2 available`, or a size.
fn surroundings(notice: Notice, rest: &[u8]) -> Option<Detail> {
    match notice {
        Notice::Processors => {
            crate::number::unsigned(scan::around(rest, b", ")?.1.strip_suffix(b" available")?).map(Detail::Processors)
        }
        Notice::Memory => Some(Detail::Memory(sizes::size(rest)?.0)),
        _ => Some(Detail::MostHeap(sizes::size(rest)?.0)),
    }
}

/// Up to JDK 12: `0.0113507 seconds, Stopping threads took: 0.0000230 seconds`.
fn stopped(decorators: Decorators<'_>, rest: &[u8], records: &mut Vec<Record>) -> Option<()> {
    let duration = crate::number::seconds(scan::around(rest, b" seconds")?.0)?;
    let line = Line::Safepoint { operation: None, duration, reaching: sizes::value_after(rest, b"took: ", SECOND) };
    let stamp = if decorators.0.ends_with(b": ") { decorators.jdk8_stamp().0 } else { decorators.stamp() };
    records.push(Record::timed(stamp, None, What::Gc(line)));
    Some(())
}

/// Any other line with the collector's tags shows that the JVM was still there, as its last lines do.
fn tick(line: &[u8], records: &mut Vec<Record>) -> Option<bool> {
    let tags = scan::around(line, b"[gc").or_else(|| scan::around(line, b"[safepoint"))?.0.len();
    let decorators = Decorators(line.get(..tags + scan::find(&line[tags..], b']')? + 2)?);
    let stamp = decorators.has_gc_tags().then(|| decorators.stamp())?;
    let says_so = |last: &Timed| last.stamp == stamp && !matches!(last.what, What::Jit(_));
    let is_repeat = matches!(records.last(), Some(Record::Timed(last)) if says_so(last));
    if !is_repeat {
        records.push(Record::timed(stamp, None, What::Tick));
    }
    Some(true)
}

fn collector(name: &[u8]) -> Option<Collector> {
    Some(match name {
        b"Serial" => Collector::Serial,
        b"Parallel" => Collector::Parallel,
        b"Concurrent Mark Sweep" => Collector::Cms,
        b"G1" => Collector::G1,
        b"The Z Garbage Collector" => Collector::Z,
        b"Shenandoah" => Collector::Shenandoah,
        b"Epsilon" => Collector::Epsilon,
        _ => return None,
    })
}

/// Shenandoah's reason for a collection, without its figures. `rest` starts with `: ` or ` (Young): `.
fn trigger(rest: &[u8]) -> Option<&[u8]> {
    let (generation, reason) = scan::around(rest, b": ")?;
    let causes: [(&str, &str); 7] = [
        ("Free", "Low Free Space"),
        ("Average GC time", "Allocation Rate"),
        ("Learning", "Learning"),
        ("Handle Allocation Failure", "Allocation Failure"),
        ("Allocated since last cycle", "Allocation Threshold"),
        ("Time since last GC", "Guaranteed Interval"),
        ("Metadata GC Threshold", "Metadata GC Threshold"),
    ];
    let known =
        causes.iter().find(|(start, _)| reason.starts_with(start.as_bytes())).map(|(_, cause)| cause.as_bytes());
    let requested = || scan::around(reason, b"GC request (")?.1.strip_suffix(b")");
    let is_generational = [&b" (Young)"[..], b" (Old)", b" (Global)"].contains(&generation);
    let words = || {
        Some(reason.split(|byte| byte.is_ascii_digit() || b",(".contains(byte)).next()?.trim_ascii_end())
            .map(|words| words.strip_suffix(b" of").unwrap_or(words))
            .filter(|_| is_generational)
    };
    known.or_else(requested).or_else(words).filter(|_| generation.is_empty() || is_generational)
}
