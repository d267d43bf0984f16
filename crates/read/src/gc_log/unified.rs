//! The messages that start with `GC(n)`. They are known by their words, since tags can be left out, and move.

use jitlens_model::{Collector, CpuTime, GcFailure, Pool};

use super::label::Meaning;
use super::line::{Detail, Line, Role};
use super::{Parser, sizes};
use crate::number::{self, SECOND};
use crate::scan;
use crate::text_log::{Decorators, Record, What};

/// A generation's name in JDK 8 and later, with the collector that uses it.
pub fn generation(name: &[u8]) -> Option<(Pool, Option<Collector>)> {
    Some(match name {
        b"Metaspace" => (Pool::Metaspace, None),
        b"DefNew" => (Pool::Young, Some(Collector::Serial)),
        b"Tenured" => (Pool::Old, Some(Collector::Serial)),
        b"PSYoungGen" => (Pool::Young, Some(Collector::Parallel)),
        b"ParOldGen" | b"PSOldGen" => (Pool::Old, Some(Collector::Parallel)),
        b"ParNew" => (Pool::Young, Some(Collector::Cms)),
        b"CMS" => (Pool::Old, Some(Collector::Cms)),
        _ => return None,
    })
}

impl Parser<'_> {
    #[inline]
    pub(super) fn unified(
        &mut self,
        decorators: Decorators<'_>,
        gc_id: u32,
        message: &[u8],
        records: &mut Vec<Record>,
    ) -> Option<()> {
        let (old, text) = match message {
            [generation @ (b'y' | b'Y' | b'O'), b':', b' ', text @ ..] => (*generation == b'O', text),
            _ => (false, message),
        };
        let starts = |words: &[u8]| text.starts_with(words);
        let is_event = match text.first() {
            Some(b'P') => starts(b"Pause "),
            Some(b'C') => starts(b"Concurrent ") || starts(b"Coalescing "),
            Some(b'G') => starts(b"Garbage Collection ("),
            Some(b'M') => starts(b"Minor Collection (") || starts(b"Major Collection ("),
            _ => false,
        };
        if is_event {
            return self.event(decorators, Some(gc_id), message, records);
        }
        let before = records.len();
        let mut push = |detail| records.push(Record::Gc(detail));
        match text {
            [b' ', b' ', b'A'..=b'Z', ..] if text.ends_with(b"ms") => self.phase(decorators, gc_id, text, &mut push),
            [b'U', b's', b'e', b'r', b'=', ..] => {
                let [user, system] = [&b"User="[..], b"Sys="].map(|key| sizes::value_after(text, key, SECOND));
                user.zip(system).map(|(user, system)| push(Detail::Cpu { gc_id, time: CpuTime { user, system } }))
            }
            _ if starts(b"Allocation Stall (") || starts(b"Relocation Stall (") => {
                return self.stall(decorators, text, records);
            }
            _ => pool_or_table(gc_id, old, text.trim_ascii_start(), &mut push)
                .or_else(|| trouble(text).map(&mut push))
                .or_else(|| self.phase(decorators, gc_id, text, &mut push).filter(|_| !starts(b" "))),
        };
        // One such line in a block is enough to show what kind of file this is.
        if records.len() == before && before == 0 {
            records.push(Record::Gc(Detail::Other));
        }
        Some(())
    }

    /// `Pause Young (Normal) (G1 Evacuation Pause) 23M->11M(37M) 3.093ms`. Without the time, it is the line at the start.
    pub(super) fn event(
        &mut self,
        decorators: Decorators<'_>,
        gc_id: Option<u32>,
        message: &[u8],
        records: &mut Vec<Record>,
    ) -> Option<()> {
        // A wrapper may go on behind the message, after a quote or with an escaped line end.
        let message = &message[..memchr::memchr2(b'"', b'\\', message).unwrap_or(message.len())];
        let (words, duration) =
            sizes::trailing_time(message).map_or((message, None), |(words, time)| (words, Some(time)));
        let (words, heap) = sizes::find_change(words).map_or((words, None), |(words, heap)| (words, Some(heap)));
        let is_pause = scan::contains(&words[..words.len().min(9)], b"Pause ");
        if !is_pause && is_part_of_phase(decorators, words) {
            return Some(());
        }
        let names_cycle = || !is_pause && (scan::contains(words, b"Collection (") || words.ends_with(b" Cycle"));
        if duration.is_none() && heap.is_none() && !names_cycle() {
            // The start of a pause or a phase, unless it is an end that was cut within its figures.
            let is_cut = is_pause && words.last().is_some_and(u8::is_ascii_digit) || scan::contains(words, b"M-");
            return (!is_cut).then_some(());
        }
        let label = match self.labels.meaning(words.trim_ascii_end()) {
            Some(Meaning::Label(label)) => label,
            Some(Meaning::Nothing) => return Some(()),
            None => return decorators.is_debug().then_some(()),
        };
        let line = match (label.role, duration, heap) {
            (Role::Cycle, None, None) if !words.ends_with(b"Aborted") => Line::Begin(label),
            (Role::Cycle, ..) | (_, Some(_), _) => Line::End { label, duration, heap },
            _ => return None,
        };
        let stamp = if gc_id.is_some() { decorators.stamp() } else { decorators.jdk8_stamp().0 };
        records.push(Record::timed(stamp, gc_id, What::Gc(line)));
        Some(())
    }

    /// `  Evacuate Collection Set: 2.00ms`, or `Phase 1: Mark live objects 2.170ms`.
    #[inline]
    fn phase(
        &mut self,
        decorators: Decorators<'_>,
        gc_id: u32,
        text: &[u8],
        push: &mut impl FnMut(Detail),
    ) -> Option<()> {
        if !self.phases || !text.ends_with(b"ms") || text.starts_with(b"   ") || decorators.is_debug() {
            return None;
        }
        let (name, duration) = sizes::trailing_time(text.trim_ascii_start())?;
        let name = name.strip_suffix(b":").unwrap_or(name);
        // Statistics have other figures before their last.
        let has_figures = name.iter().skip("Phase 1".len()).any(|byte| byte.is_ascii_digit() || *byte == b'=');
        push(Detail::Phase { gc_id, name: self.labels.text(name).filter(|_| !has_figures)?, duration });
        Some(())
    }
}

fn trouble(text: &[u8]) -> Option<Detail> {
    Some(match text {
        b"To-space exhausted" => Detail::Failure(GcFailure::Evacuation),
        b"Promotion failed" => Detail::Failure(GcFailure::Promotion),
        b"Concurrent mode failure" => Detail::Failure(GcFailure::ConcurrentMode),
        _ => return text.starts_with(b"Degenerated GC upgrading to Full").then_some(Detail::Upgraded),
    })
}

/// Below `info` there are only parts of phases. G1 up to 16 puts two stamps in brackets after `Concurrent Mark`, which
/// spans other phases; Shenandoah's brackets hold words.
fn is_part_of_phase(decorators: Decorators<'_>, words: &[u8]) -> bool {
    let has_stamps = words.strip_suffix(b"s)").and_then(<[u8]>::last).is_some_and(u8::is_ascii_digit);
    has_stamps || decorators.is_debug()
}

/// `Name: ...`, for a pool or a row of ZGC's tables.
#[inline]
fn pool_or_table(gc_id: u32, old: bool, text: &[u8], push: &mut impl FnMut(Detail)) -> Option<()> {
    let (name, figures) = scan::around(text, b": ")?;
    let mut regions = |pool| {
        let (before, rest) = number::leading(figures);
        let after = number::leading(rest.strip_prefix(b"->")?).0;
        push(Detail::Regions { gc_id, pool, before: number::unsigned(before)?, after: number::unsigned(after)? });
        Some(())
    };
    // The column of the cycle's end is the last with a figure, such as `54M (57%)`.
    let at_end = || figures.rsplit(|&byte| byte == b' ').find_map(sizes::size).map(|(bytes, _)| bytes);
    match name {
        b"Eden regions" => regions(Some(Pool::Eden)),
        b"Survivor regions" => regions(Some(Pool::Survivor)),
        b"Old regions" => regions(Some(Pool::Old)),
        b"Humongous regions" => regions(Some(Pool::Humongous)),
        b"Archive regions" => regions(None),
        b"Reclaimed" => at_end().map(|bytes| push(Detail::Reclaimed { gc_id, old, bytes })),
        b"Live" => at_end().map(|bytes| push(Detail::Live { gc_id, old, bytes })),
        b"Promoted" => at_end().map(|bytes| push(Detail::Promoted { gc_id, bytes })),
        _ => {
            let ((pool, collector), (whole, rest)) = (generation(name)?, sizes::change(figures)?);
            // From JDK 14, the young generation's line goes on with its two parts.
            let parts = || {
                let (eden, rest) = sizes::change(rest.strip_prefix(b" Eden: ")?)?;
                Some([(Pool::Eden, eden), (Pool::Survivor, sizes::change(rest.strip_prefix(b" From: ")?)?.0)])
            };
            let mut push = |(pool, change): (Pool, jitlens_model::HeapChange)| {
                push(Detail::Pool { gc_id, pool, collector, before: change.before, after: change.after });
            };
            match parts() {
                Some(parts) => parts.into_iter().for_each(push),
                None => push((pool, whole)),
            }
            Some(())
        }
    }
}
