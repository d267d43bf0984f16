//! The JIT's events.

use jitlens_model::{
    CodeCacheLevel, Compilation, CompileId, CompileKind, Compiler, Event, Frame, JitTotals, Outcome, QueueLevel,
    Symbol, Tally, Trap,
};

use super::collections::Span;
use super::contents::InlineVerdict;
use super::events::{Reading, Wanted, always};
use super::layout::Row;
use super::tree;
use crate::Detail;

const VERDICT: &str = "compileId caller bci callee.type callee.name callee.descriptor succeeded message startTime";

pub const EVENTS: &[Wanted] = &[
    // `succeded` is the JVM's spelling.
    always(
        "Compilation",
        "startTime duration eventThread compileId compiler method compileLevel succeded isOsr codeSize inlinedBytes arenaBytes",
        compilation,
    ),
    always("CompilationFailure", "compileId failureMessage", |chunk, row| {
        chunk.found.failures.push((row[0].number()?, chunk.pools.symbol(row[1])?));
        Some(())
    }),
    Wanted {
        is_asked_for: |options| options.detail > Detail::Findings,
        ..always("CompilerInlining", VERDICT, verdict)
    },
    Wanted { is_asked_for: |options| options.detail == Detail::Findings, ..always("CompilerInlining", VERDICT, tally) },
    Wanted {
        is_asked_for: |options| options.detail == Detail::All,
        ..always("CompilerPhase", "compileId phase duration startTime", |chunk, row| {
            let (id, duration, start) = (row[0].number()?, chunk.time(row[2])?, chunk.moment(row[3])?);
            chunk.found.phases.extend(chunk.pools.symbol(row[1]).map(|name| (id, Span { name, start, duration })));
            Some(())
        })
    },
    always("Deoptimization", "startTime compileId method bci reason action", |chunk, row| {
        let frame = chunk.pools.method(row[2]).zip(row[3].number()).map(|(method, bci)| Frame { method, bci });
        let trap = Trap {
            at: chunk.moment(row[0]),
            compilation: CompileId { number: row[1].number()?, osr: false },
            reason: chunk.pools.symbol(row[4])?,
            action: chunk.pools.symbol(row[5])?,
            frames: frame.into_iter().collect(),
        };
        chunk.found.events.push(Event::Trap(trap));
        Some(())
    }),
    always(
        "CompilerStatistics",
        "startTime compileCount bailoutCount invalidatedCount totalTimeSpent",
        |chunk, row| {
            let failed = row[2].number::<u64>()?.saturating_add(row[3].number()?);
            let totals =
                JitTotals { at: chunk.moment(row[0])?, compiled: row[1].number()?, failed, time: chunk.time(row[4])? };
            chunk.found.events.push(Event::JitTotals(totals));
            Some(())
        },
    ),
    always("CompilerQueueUtilization", "startTime compiler queueSize", |chunk, row| {
        let compiler = Compiler::from_name(chunk.pools.text(row[1])?.as_bytes())?;
        let level = QueueLevel { at: chunk.moment(row[0])?, compiler, waiting: row[2].number()? };
        chunk.found.events.push(Event::QueueLevel(level));
        Some(())
    }),
    always("CodeCacheStatistics", "startTime unallocatedCapacity methodCount codeBlobType", |chunk, row| {
        let heap = (chunk.pools.symbol(row[3]), code_cache(chunk, row, false)?);
        chunk.found.code_heaps.push(heap);
        Some(())
    }),
    always("CodeCacheFull", "startTime unallocatedCapacity methodCount", |chunk, row| {
        chunk.found.events.push(Event::CodeCacheLevel(code_cache(chunk, row, true)?));
        Some(())
    }),
];

fn verdict(chunk: &mut Reading<'_>, row: &Row<'_>) -> Option<()> {
    chunk.found.verdicts.push(InlineVerdict {
        at: chunk.moment(row[8])?,
        compile_id: row[0].number()?,
        caller: chunk.pools.method(row[1])?,
        bci: row[2].number()?,
        callee: chunk.pools.spelled_method([row[3], row[4], row[5]])?,
        inlined: row[6].is_true(),
        reason: chunk.pools.symbol(row[7]),
    });
    Some(())
}

/// Finding a verdict's two methods costs several times as much as counting it.
fn tally(chunk: &mut Reading<'_>, row: &Row<'_>) -> Option<()> {
    let id = row[0].number()?;
    let (outcome, reason) = tree::outcome(row[6].is_true(), chunk.pools.symbol(row[7]), chunk.intrinsic);
    let mut own = chunk.found.tallies.iter_mut().rev().take(32).take_while(|(its, _)| *its == id);
    match own.find(|(_, tally)| (tally.verdict, tally.reason) == (outcome, reason)) {
        Some((_, tally)) => tally.calls += 1,
        None => chunk.found.tallies.push((id, Tally { verdict: outcome, reason, calls: 1 })),
    }
    if reason == Some(chunk.too_big) { verdict(chunk, row) } else { Some(()) }
}

fn code_cache(chunk: &Reading<'_>, row: &Row<'_>, full: bool) -> Option<CodeCacheLevel> {
    Some(CodeCacheLevel { at: chunk.moment(row[0])?, free_bytes: row[1].number()?, nmethods: row[2].number(), full })
}

fn compilation(chunk: &mut Reading<'_>, row: &Row<'_>) -> Option<()> {
    let [start, duration, thread, id, compiler, method, level, succeeded, osr, size, inlined, arena] = *row;
    let by_thread = chunk.pools.compiler_of(thread);
    let (osr, succeeded, thread) = (osr.is_true(), succeeded.is_true(), chunk.pools.thread(thread));
    // Up to JDK 11, only the thread's name tells the compiler.
    let named = || Compiler::from_name(chunk.pools.text(compiler)?.as_bytes());
    let compiler = by_thread.or_else(named);
    let kind = if osr { CompileKind::Osr } else { CompileKind::Standard };
    let outcome = if succeeded { Outcome::Compiled } else { Outcome::Failed };
    let (id, method) = (CompileId { number: id.number()?, osr }, chunk.pools.method(method)?);
    let row = Compilation {
        compiler,
        tier: level.number(),
        thread,
        start: chunk.moment(start),
        duration: chunk.time(duration),
        native_bytes: size.number().filter(|&bytes| succeeded && bytes > 0),
        inlined_bytes: inlined.number().filter(|_| succeeded),
        // It is 0 unless the JVM was asked to measure it.
        compiler_bytes: arena.number().filter(|&bytes| bytes > 0),
        ..Compilation::new(Some(id), method, kind, outcome)
    };
    if chunk.found.compilations.is_empty() {
        // Enough for a detailed chunk. Untouched room costs nothing, unlike moving the rows each time that they double.
        chunk.found.compilations.reserve(chunk.found.header.size.min(16 << 20) as usize >> 10);
    }
    chunk.found.compilations.push(row);
    Some(())
}

/// The JVM reports each code heap in turn. A heap that comes again starts the next report.
pub fn code_cache_levels(heaps: &[(Option<Symbol>, CodeCacheLevel)]) -> Vec<CodeCacheLevel> {
    let mut levels = Vec::<CodeCacheLevel>::new();
    for &(heap, level) in heaps {
        match levels.last_mut().filter(|_| heap != heaps[0].0) {
            Some(sum) => {
                sum.free_bytes = sum.free_bytes.saturating_add(level.free_bytes);
                sum.nmethods = sum.nmethods.zip(level.nmethods).map(|(a, b)| a.saturating_add(b));
            }
            None => levels.push(level),
        }
    }
    levels
}
