//! Cuts a line of a JDK 8 log into tokens. Its events are nested brackets, which other output spreads over many lines.

use std::num::NonZeroU32;

use jitlens_model::{CpuTime, GcFailure, HeapChange, Pool};

use super::label::Meaning;
use super::line::{Detail, Line, Token};
use super::unified::generation;
use super::{Parser, sizes};
use crate::number::{self, MILLISECOND, SECOND};
use crate::scan;
use crate::text_log::{Decorators, Record, What};

fn push(records: &mut Vec<Record>, token: Token) {
    records.push(Record::Gc(Detail::Bracket(token)));
}

fn capacity_kib(change: HeapChange) -> Option<NonZeroU32> {
    NonZeroU32::new((change.capacity? >> 10).try_into().ok()?)
}

impl Parser<'_> {
    pub(super) fn jdk8(&mut self, line: &[u8], records: &mut Vec<Record>) -> Option<()> {
        // G1 indents each worker's share of a phase, and these are most of its lines.
        if line.starts_with(b"      ") {
            return Some(());
        }
        let next_bracket = |from: usize| memchr::memchr2(b'[', b']', &line[from..]).map_or(line.len(), |at| from + at);
        let (mut from, mut at, mut after_concurrent) = (0, next_bracket(0), false);
        loop {
            let between = &line[from..at];
            loose_text(between, records);
            let Some(&bracket) = line.get(at) else { return Some(()) };
            let next = next_bracket(at + 1);
            let inside = &line[at + 1..next];
            let is_leaf = bracket == b'[' && line.get(next) == Some(&b']');
            if bracket == b']' {
                push(records, Token::Close(sizes::trailing_time(between).map(|(_, time)| time)));
            } else if is_leaf && self.whole_bracket(Decorators(between), inside, &mut after_concurrent, records)? {
                (from, at) = (next + 1, next_bracket(next + 1));
                continue;
            } else {
                self.open(Decorators(between), inside, records)?;
            }
            (from, at) = (at + 1, next);
        }
    }

    /// Takes a bracket that has none inside, if it is no part of the nesting of a pause. Says whether it did.
    fn whole_bracket(
        &mut self,
        before: Decorators<'_>,
        text: &[u8],
        after_concurrent: &mut bool,
        records: &mut Vec<Record>,
    ) -> Option<bool> {
        let starts = |words: &[u8]| text.starts_with(words);
        if starts(b"Times: ") {
            let [user, system] = [&b"user="[..], b"sys="].map(|key| sizes::value_after(text, key, SECOND));
            // A concurrent phase has its own.
            if let Some((user, system)) = user.zip(system).filter(|_| !std::mem::take(after_concurrent)) {
                push(records, Token::Cpu(CpuTime { user, system }));
            }
        } else if starts(b"CMS-concurrent-") || starts(b"GC concurrent-") {
            *after_concurrent = true;
            self.concurrent(before, text, records);
        } else if starts(b"Pause ") || starts(b"Concurrent ") {
            // Shenandoah has the words of later JDKs.
            if text.ends_with(b" ms") {
                self.event(before, None, text, records)?;
            }
        } else if starts(b"Eden: ") {
            g1_sizes(text, records);
        } else if before.0.ends_with(b"   ") && !before.0.ends_with(b"    ") && self.phases {
            let phase = scan::around(text, b": ")
                .and_then(|(name, time)| Some((name, number::scaled(scan::around(time, b" ms")?.0, MILLISECOND)?)));
            records.extend(phase.and_then(|(name, time)| {
                Some(Record::Gc(Detail::Bracket(Token::Phase(self.labels.text(name)?, jitlens_model::Nanos(time)))))
            }));
        } else {
            return Some(!is_pause(text) && pool_of(text).is_none());
        }
        Some(true)
    }

    /// `CMS-concurrent-mark: 0.003/0.010 secs`, with CPU and wall time, or `GC concurrent-mark-end, 0.0409 secs`.
    fn concurrent(&mut self, before: Decorators<'_>, text: &[u8], records: &mut Vec<Record>) -> Option<()> {
        let (words, duration) = match scan::around(text, b": ") {
            Some((words, times)) => (words, number::seconds(scan::around(times, b"/")?.1.strip_suffix(b" secs")?)?),
            None => sizes::trailing_time(text).filter(|(words, _)| words.ends_with(b"-end"))?,
        };
        let Meaning::Label(label) = self.labels.meaning(words)? else { return None };
        let (stamp, gc_id) = before.jdk8_stamp();
        records.push(Record::timed(stamp, gc_id, What::Gc(Line::End { label, duration: Some(duration), heap: None })));
        Some(())
    }

    /// `text` runs up to the next bracket or the end of the line.
    fn open(&mut self, before: Decorators<'_>, text: &[u8], records: &mut Vec<Record>) -> Option<()> {
        if is_pause(text) {
            let Meaning::Label(label) = self.labels.meaning(pause_words(text))? else { return None };
            let (stamp, gc_id) = before.jdk8_stamp();
            records.push(Record::timed(stamp, gc_id, What::Gc(Line::Open(label))));
        } else if text.first().is_some_and(u8::is_ascii_alphabetic) || text.starts_with(b"1 CMS") {
            // The addresses in a heap dump are `[0x...)`, and never closed.
            push(records, Token::Open(pool_of(text)));
        }
        Some(())
    }
}

fn is_pause(text: &[u8]) -> bool {
    let Some(rest) = text.strip_prefix(b"GC").or(text.strip_prefix(b"Full GC")) else { return false };
    match rest {
        [b' ', word @ ..] if word.first().is_some_and(u8::is_ascii_alphabetic) => {
            ["pause", "remark", "cleanup", "Before GC", "Adaptive"]
                .iter()
                .any(|known| word.starts_with(known.as_bytes()))
        }
        _ => rest.first().is_none_or(|next| !next.is_ascii_alphabetic()),
    }
}

/// `GC pause (G1 Evacuation Pause) (young)`, without the stamps, sizes and other output that follow.
fn pause_words(text: &[u8]) -> &[u8] {
    let heads = ["GC pause", "GC remark", "GC cleanup", "Full GC", "GC"];
    let mut end = heads.iter().find(|head| text.starts_with(head.as_bytes())).map_or(0, |head| head.len());
    let mut depth = 0;
    for (at, byte) in text.iter().enumerate().skip(end) {
        match (byte, depth) {
            (b'(', _) => depth += 1,
            (b')', 1) => (depth, end) = (0, at + 1),
            (b')', 2..) => depth -= 1,
            (b' ', _) | (_, 1..) => {}
            _ => break,
        }
    }
    &text[..end]
}

fn pool_of(text: &[u8]) -> Option<(Pool, Option<jitlens_model::Collector>)> {
    let letters = text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    // `CMS Perm` is JDK 7's, and FLS statistics follow `CMS` directly with another `CMS: `.
    let name = if text.starts_with(b"CMSCMS") { &text[..3] } else { &text[..letters] };
    generation(name).filter(|_| !text[letters..].starts_with(b" Perm") && !text[letters..].starts_with(b"-"))
}

/// What stands between two brackets.
fn loose_text(text: &[u8], records: &mut Vec<Record>) {
    if text.len() < 2 {
        return;
    }
    let mut rest = text;
    while let Some((_, remark)) = scan::around(rest, b" (") {
        let failures = [
            ("promotion failed", GcFailure::Promotion),
            ("concurrent mode failure", GcFailure::ConcurrentMode),
            ("to-space", GcFailure::Evacuation),
        ];
        records.extend(
            failures
                .iter()
                .find(|(words, _)| remark.starts_with(words.as_bytes()))
                .map(|&(_, failure)| Record::Gc(Detail::Bracket(Token::Failure(failure)))),
        );
        rest = remark;
    }
    let change = sizes::find_change(text);
    // Parallel marks a failed promotion with two dashes.
    if change.map_or(text, |(before, _)| before).trim_ascii_end().ends_with(b"--") && !text.starts_with(b"---") {
        push(records, Token::Failure(GcFailure::Promotion));
    }
    if let Some((_, change)) = change {
        push(records, Token::Sizes { before: change.before, after: change.after, capacity_kib: capacity_kib(change) });
    }
}

/// `Eden: 7168.0K(7168.0K)->0.0B(9216.0K) Survivors: 0.0B->1024.0K Heap: 7168.0K(98304.0K)->1164.0K(98304.0K)`.
fn g1_sizes(text: &[u8], records: &mut Vec<Record>) -> Option<()> {
    let (eden, rest) = sizes::change(text.strip_prefix(b"Eden: ")?)?;
    let (survivors, rest) = sizes::change(rest.strip_prefix(b" Survivors: ")?)?;
    let (heap, _) = sizes::change(rest.strip_prefix(b" Heap: ")?)?;
    for (pool, HeapChange { before, after, .. }) in [(Pool::Eden, eden), (Pool::Survivor, survivors)] {
        push(records, Token::Pool { pool, before, after });
    }
    push(records, Token::Heap { before: heap.before, after: heap.after, capacity_kib: capacity_kib(heap) });
    Some(())
}
