//! How full the code cache was, with what, and what followed when it was full.

use std::cmp::Reverse;

use jitlens_model::{MethodName, Nanos, Outcome, Run, Uptime};
use serde::Serialize;

use crate::axis::Axis;
use crate::deopts::is_evicted;
use crate::lifetimes::{Lifetime, lifetimes};
use crate::statistics::keep_top;
use crate::{Answer, COMPILE_LOG_FLAGS, Scope, flags};

const POINTS: usize = 72;

#[derive(Debug, Serialize)]
pub struct CodeCache<'a> {
    pub limit_bytes: Option<u64>,
    /// By the JVM's own account, with its stubs, adapters and code that waits to be freed.
    pub peak_used_bytes: Option<u64>,
    pub last_used_bytes: Option<u64>,
    pub tiers: Option<Vec<Tier>>,
    pub full: Option<Full>,
    pub largest: Option<Vec<Largest<'a>>>,
    pub series: Vec<Point>,
}

#[derive(Debug, Serialize)]
pub struct Tier {
    pub tier: Option<u8>,
    pub compiled: usize,
    pub compiled_bytes: u64,
    /// Not known to have been discarded by the end.
    pub in_use: Option<usize>,
    pub in_use_bytes: Option<u64>,
}

#[derive(Debug, Serialize)]
pub struct Full {
    pub first_ms: Uptime,
    pub times: usize,
    /// Over all code heaps, of which one can be full while others have room.
    pub free_bytes: u64,
    /// What followed the first time.
    pub failed: usize,
    pub evicted: Option<usize>,
    pub compiled: usize,
    pub longest_without_compiling_ms: Option<Nanos>,
}

#[derive(Debug, Default, Serialize)]
pub struct Largest<'a> {
    pub method: MethodName<'a>,
    pub signature: Option<&'a str>,
    pub source: Option<String>,
    pub tier: Option<u8>,
    pub osr: bool,
    pub native_bytes: u32,
    pub bytecode_bytes: Option<u32>,
    pub inlined_bytes: Option<u32>,
    pub in_use: Option<bool>,
}

/// At the end of a stretch of time. `used_bytes` is the most within it.
#[derive(Debug, Default, Serialize)]
pub struct Point {
    pub at_ms: Uptime,
    pub used_bytes: Option<u64>,
    pub c1_bytes: Option<u64>,
    pub c2_bytes: Option<u64>,
}

pub(crate) fn limit(run: &Run) -> Option<u64> {
    let most_free = run.code_cache.iter().map(|level| level.free_bytes).max();
    // Options may come from where the inputs do not show them, so a default counts only if the free space fits it.
    let fits = |&limit: &u64| most_free.is_some_and(|free| (limit * 3 / 4..=limit).contains(&free));
    let limit = flags::value(&run.jvm, "ReservedCodeCacheSize")
        .filter(|limit| run.jvm.setting("ReservedCodeCacheSize").is_some() || fits(limit));
    // C1 alone gets a smaller cache.
    limit.or(Some(48 << 20).filter(|limit| fits(limit) && run.jvm.flag("TieredStopAtLevel").is_some()))
}

pub fn code_cache<'a>(scope: &Scope<'a>, top: usize) -> Answer<'a, CodeCache<'a>> {
    let (run, mut notes, span) = (scope.run, scope.jit_notes(None), scope.span());
    let limit = limit(run);
    if run.code_cache.is_empty() {
        notes.push(format!("The inputs do not say how full the code cache was. Record that with {COMPILE_LOG_FLAGS}."));
    } else if limit.is_none() {
        notes.push("The inputs do not show -XX:ReservedCodeCacheSize, so the bytes in use are unknown.".to_owned());
    }
    // JFR tells of one heap when it is full.
    let levels = || run.code_cache.iter().filter(|level| !level.full && scope.window.contains(Some(level.at)));
    let used = |free: u64| limit.map(|limit| limit.saturating_sub(free));

    let (all, end) = (lifetimes(run), span.map(|(_, end)| end));
    let lives: Vec<&Lifetime<'a>> =
        all.iter().filter(|life| life.code.native_bytes.is_some() && end.is_none_or(|end| life.from <= end)).collect();
    let (has_sizes, knows_ends) = (!lives.is_empty() && !scope.is_outside(), run.invalidations.known().is_some());
    let is_in_use = |life: &Lifetime<'_>| life.until.is_none_or(|until| Some(until) > end);
    let bytes = |life: &&Lifetime<'_>| u64::from(life.code.native_bytes.unwrap_or(0));
    let tier = |tier: Option<u8>| {
        let its = || lives.iter().copied().filter(|life| life.code.tier == tier);
        let in_use = || its().filter(|life| is_in_use(life));
        its().next().map(|_| Tier {
            tier,
            compiled: its().count(),
            compiled_bytes: its().map(|life| bytes(&life)).sum(),
            in_use: knows_ends.then(|| in_use().count()),
            in_use_bytes: knows_ends.then(|| in_use().map(|life| bytes(&life)).sum()),
        })
    };
    let mut largest = lives.clone();
    keep_top(&mut largest, top, |a, b| {
        (Reverse(bytes(a)), a.from, a.code.id).cmp(&(Reverse(bytes(b)), b.from, b.code.id))
    });
    let large = |life: &Lifetime<'a>| {
        let (code, method) = (life.code, scope.names.method(life.code.method));
        Largest {
            method,
            signature: method.descriptor,
            source: scope.source(code.method, 0),
            tier: code.tier,
            osr: code.id.is_some_and(|id| id.osr),
            native_bytes: code.native_bytes.unwrap_or(0),
            bytecode_bytes: code.bytecode_bytes,
            inlined_bytes: code.inlined_bytes,
            in_use: knows_ends.then(|| is_in_use(life)),
        }
    };
    let series = |span| {
        let (axis, mut last) = (Axis::over(span, Nanos::from_millis(1), POINTS), None);
        let point = |step: usize| {
            let (from, at) = (axis.start(step), axis.start(step + 1).min(span.1));
            let position = |at| run.code_cache.partition_point(|level| level.at <= at);
            let within = || {
                run.code_cache[position(from)..position(at)]
                    .iter()
                    .filter(|level| !level.full)
                    .map(|level| level.free_bytes)
            };
            let least = within().min().or(last);
            last = within().next_back().or(last);
            let live = || lives.iter().filter(|life| life.from <= at && life.until.is_none_or(|until| until > at));
            let of = |tiers: &[u8]| {
                knows_ends.then(|| {
                    live().filter(|life| life.code.tier.is_some_and(|tier| tiers.contains(&tier))).map(bytes).sum()
                })
            };
            Point {
                at_ms: at,
                used_bytes: least.and_then(used),
                c1_bytes: of(&[1, 2, 3]).filter(|_| has_sizes),
                c2_bytes: of(&[4]).filter(|_| has_sizes),
            }
        };
        (0..axis.steps).map(point).collect()
    };
    let view = CodeCache {
        limit_bytes: limit,
        peak_used_bytes: levels().map(|level| level.free_bytes).min().and_then(used),
        last_used_bytes: levels().next_back().and_then(|level| used(level.free_bytes)),
        tiers: has_sizes.then(|| (0..=4).map(Some).chain([None]).filter_map(tier).collect()),
        full: span.and_then(|(_, end)| full(scope, &all, end)),
        largest: has_sizes.then(|| largest.into_iter().map(large).collect()),
        series: span.map(series).unwrap_or_default(),
    };
    scope.answer(view, notes)
}

fn full(scope: &Scope<'_>, lives: &[Lifetime<'_>], end: Uptime) -> Option<Full> {
    let times = || scope.run.code_cache.iter().filter(|level| level.full && scope.window.contains(Some(level.at)));
    let first = times().next()?;
    let since = |at: Option<Uptime>| Some(first.at) <= at && at <= Some(end);
    let installs: Vec<Uptime> = lives
        .iter()
        .filter(|life| life.code.is_compiled() && life.from > first.at && life.from <= end)
        .map(|life| life.from)
        .collect();
    let moments: Vec<Uptime> = [first.at].into_iter().chain(installs.iter().copied()).chain([end]).collect();
    let failures = scope.run.compilations.iter().filter(|row| row.outcome == Outcome::Failed && row.at() <= Some(end));
    Some(Full {
        first_ms: first.at,
        times: times().count(),
        free_bytes: first.free_bytes,
        failed: failures.filter(|row| scope.text(row.failure).is_some_and(is_for_room)).count(),
        evicted: scope
            .run
            .invalidations
            .known()
            .map(|_| lives.iter().filter(|life| since(life.until) && is_evicted(scope, life)).count()),
        compiled: installs.len(),
        longest_without_compiling_ms: moments
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .max()
            .filter(|_| scope.run.jit_gaps.is_empty()),
    })
}

/// Whether a compilation failed for want of room.
pub(crate) fn is_for_room(reason: &str) -> bool {
    reason.to_lowercase().replace(' ', "").contains("codecache")
}
