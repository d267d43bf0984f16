//! The JIT's totals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashSet;
use jitlens_model::{Compilation, CompileKind, Compiler, MethodName, Nanos, Outcome, Topic, Uptime};
use serde::Serialize;

use super::deopts::{self, Invalidated, TrapSite};
use super::inlining::{self, TopTierInlining};
use crate::statistics::{group, percentile, sum_known, tally};
use crate::{Counted, Scope};

/// How many rows each of the summary's lists has.
pub(super) const LISTED: usize = 3;

#[derive(Debug, Serialize)]
pub struct Jit<'a> {
    /// Successful compilations, OSR included; no native wrappers.
    pub compiled: Option<usize>,
    pub failed: Option<usize>,
    pub traps: Option<usize>,
    /// Wall time of finished attempts, failed ones included.
    pub time_ms: Option<Nanos>,
    pub complete: bool,
    /// The attempts whose time is not known, and so is not in `time_ms`.
    pub untimed: usize,
    /// Since the JVM started, whatever the inputs list.
    pub jvm_totals: Option<JvmTotals>,
    pub methods: Option<usize>,
    pub osr: Option<usize>,
    pub native_wrappers: Option<usize>,
    /// Dropped from the queue.
    pub stale: Option<usize>,
    /// Queued or being compiled when the inputs end.
    pub pending: Option<usize>,
    /// By then, half and nine tenths of the compilations had begun.
    pub half_begun_ms: Option<Uptime>,
    pub most_begun_ms: Option<Uptime>,
    pub tiers: Vec<Tier>,
    pub failure_reasons: Vec<Counted<'a>>,
    pub slowest: Vec<Slow<'a>>,
    pub inlining: Option<TopTierInlining<'a>>,
    pub trap_reasons: Vec<Counted<'a>>,
    pub trap_sites: Vec<TrapSite<'a>>,
    pub invalidated: Option<Invalidated>,
    pub code_cache: Option<CodeCache>,
}

#[derive(Debug, Serialize)]
pub struct JvmTotals {
    /// When the JVM last reported them.
    pub at_ms: Uptime,
    pub compiled: u64,
    pub failed: u64,
    pub time_ms: Nanos,
}

#[derive(Debug, Serialize)]
pub struct Tier {
    pub tier: Option<u8>,
    pub compiler: Option<Compiler>,
    pub compiled: usize,
    pub time_ms: Option<Nanos>,
    pub native_bytes: Option<u64>,
    /// From being queued to being started.
    pub wait_p50_ms: Option<Nanos>,
    pub wait_max_ms: Option<Nanos>,
}

#[derive(Debug, Serialize)]
pub struct Slow<'a> {
    pub method: MethodName<'a>,
    pub signature: Option<&'a str>,
    pub tier: Option<u8>,
    pub osr: bool,
    pub time_ms: Nanos,
    pub inlined_bytes: Option<u32>,
}

#[derive(Debug, Serialize)]
pub struct CodeCache {
    pub first_free_bytes: u64,
    pub least_free_bytes: u64,
    pub first_full_ms: Option<Uptime>,
}

pub(super) fn jit<'a>(scope: &Scope<'a>) -> Option<Jit<'a>> {
    let run = scope.run;
    let listed = scope.knows_compilations();
    (listed
        || run.compilations.known().is_none()
            && !scope.is_outside()
            && (run.traps.known().is_some() || !run.jit_totals.is_empty()))
    .then_some(())?;
    let attempts: Vec<&Compilation> = scope.compilations().filter(|row| row.is_attempt()).collect();
    let compiled = || attempts.iter().filter(|row| row.is_compiled());
    let failed = || attempts.iter().filter(|row| !row.is_compiled());
    let count = |wanted: &dyn Fn(&Compilation) -> bool| scope.compilations().filter(|row| wanted(row)).count();
    // A few slow ones that passed a threshold say nothing of warm-up.
    let sees_warm_up = run.knows(Topic::Queue) || run.knows(Topic::Starts) || run.jit_gaps.is_empty();
    let begun: Vec<Uptime> = compiled().filter(|_| sees_warm_up).filter_map(|row| row.at()).collect();
    let traps: Vec<_> = run.traps.iter().filter(|trap| scope.window.contains(trap.at)).collect();
    Some(Jit {
        compiled: listed.then(|| compiled().count()),
        failed: run.knows(Topic::Failures).then(|| failed().count()),
        traps: scope.knows_traps().then_some(traps.len()),
        time_ms: sum_known(attempts.iter().map(|row| row.duration)).filter(|_| listed),
        complete: listed && run.jit_gaps.is_empty(),
        untimed: attempts.iter().filter(|row| row.duration.is_none()).count(),
        jvm_totals: scope.jvm_totals().map(|totals| JvmTotals {
            at_ms: totals.at,
            compiled: totals.compiled,
            failed: totals.failed,
            time_ms: totals.time,
        }),
        methods: listed.then(|| compiled().map(|row| row.method).collect::<HashSet<_>>().len()),
        osr: listed.then(|| compiled().filter(|row| row.kind == CompileKind::Osr).count()),
        native_wrappers: run.knows(Topic::NativeWrappers).then(|| count(&|row| row.kind == CompileKind::NativeWrapper)),
        stale: run.knows(Topic::Queue).then(|| count(&|row| row.outcome == Outcome::Stale)),
        pending: run.knows(Topic::Queue).then(|| count(&|row| row.outcome <= Outcome::Unfinished)),
        half_begun_ms: percentile(&begun, 500),
        most_begun_ms: percentile(&begun, 900),
        tiers: tiers(&attempts),
        failure_reasons: tally(scope.names, failed().filter_map(|row| row.failure)),
        slowest: slowest(scope, &attempts),
        inlining: inlining::top_tier(scope),
        trap_reasons: tally(scope.names, traps.iter().map(|trap| trap.reason)),
        trap_sites: deopts::trap_sites(scope, &traps),
        invalidated: deopts::invalidated(scope),
        code_cache: code_cache(scope),
    })
}

fn tiers(attempts: &[&Compilation]) -> Vec<Tier> {
    let tier = |((tier, compiler), rows): (_, Vec<&Compilation>)| {
        let compiled = || rows.iter().filter(|row| row.is_compiled());
        let mut waits: Vec<Nanos> = rows.iter().filter_map(|row| row.queue_wait()).collect();
        waits.sort_unstable();
        Tier {
            tier,
            compiler,
            compiled: compiled().count(),
            time_ms: sum_known(rows.iter().map(|row| row.duration)),
            native_bytes: sum_known(compiled().map(|row| row.native_bytes.map(u64::from))),
            wait_p50_ms: percentile(&waits, 500),
            wait_max_ms: waits.last().copied(),
        }
    };
    let mut tiers: Vec<Tier> =
        group(attempts.iter().copied(), |row| (row.tier, row.compiler)).into_iter().map(tier).collect();
    tiers.sort_by_key(|tier| (tier.tier, tier.compiler));
    tiers
}

fn slowest<'a>(scope: &Scope<'a>, attempts: &[&Compilation]) -> Vec<Slow<'a>> {
    let timed = |(at, row): (usize, &&Compilation)| Some((row.duration.filter(|time| time.0 > 0)?, Reverse(at)));
    let mut timed: BinaryHeap<_> = attempts.iter().enumerate().filter_map(timed).collect();
    let timed = std::iter::from_fn(|| timed.pop()).map(|(time, Reverse(at))| (time, &attempts[at]));
    let slow = |(time_ms, row): (Nanos, &&Compilation)| {
        let (method, osr) = (scope.names.method(row.method), row.kind == CompileKind::Osr);
        Slow { method, signature: method.descriptor, tier: row.tier, osr, time_ms, inlined_bytes: row.inlined_bytes }
    };
    let mut listed = HashSet::new();
    timed.filter(|(_, row)| listed.insert(row.method)).take(LISTED).map(slow).collect()
}

fn code_cache(scope: &Scope<'_>) -> Option<CodeCache> {
    let levels = || scope.run.code_cache.iter().filter(|level| scope.window.contains(Some(level.at)));
    Some(CodeCache {
        first_free_bytes: levels().next()?.free_bytes,
        least_free_bytes: levels().map(|level| level.free_bytes).min()?,
        first_full_ms: levels().find(|level| level.full).map(|level| level.at),
    })
}
