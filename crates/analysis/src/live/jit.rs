//! The JIT's running sums.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use jitlens_model::{
    Compilation, CompileKind, Compiler, Event, JitTotals, MethodId, MethodName, Names, Nanos, Outcome, Symbol, Topic,
};
use serde::Serialize;

use super::{Query, Share};

#[derive(Default)]
pub struct Sums {
    /// From a source with ends and times, and from a log of starts. Both may tell of the same compilations.
    ended: Tally,
    begun: Tally,
    failed: Share<u64>,
    time: Share<Nanos>,
    loaded: Share<u64>,
    unloaded: Share<u64>,
    traps: Share<u64>,
    /// When the watch began, when the interval began, and now.
    counters: Option<[JitTotals; 3]>,
    has_ends: bool,
    /// A log names only the tier.
    pub graal_is_on_top: bool,
}

#[derive(Default)]
struct Tally {
    compiled: Share<u64>,
    by_tier: [u64; 5],
    by_compiler: BTreeMap<Compiler, u64>,
    methods: HashMap<MethodId, Method>,
}

#[derive(Default)]
struct Method {
    compiled: Share<u32>,
    failed: Share<u32>,
    time: Nanos,
    longest: Nanos,
    compiler: Option<Compiler>,
    failure: Option<Symbol>,
}

#[derive(Debug, Serialize)]
pub struct JitReport<'a> {
    pub compiled: Option<Share<u64>>,
    pub failed: Option<Share<u64>>,
    pub time_ms: Option<Share<Nanos>>,
    /// Nmethods put into the code cache, native wrappers included.
    pub loaded: Option<Share<u64>>,
    pub unloaded: Option<Share<u64>>,
    pub traps: Option<Share<u64>>,
    /// Attempts at tiers 1 to 4, with those that failed or have not ended.
    pub by_tier: Option<[u64; 4]>,
    /// The same by compiler, which probes tell without a log.
    pub by_compiler: Option<BTreeMap<Compiler, u64>>,
    pub methods: Option<usize>,
    /// Since the JVM started.
    pub jvm_totals: Option<JvmTotals>,
    pub slowest: Option<Vec<MethodRow<'a>>>,
    pub fastest: Option<Vec<MethodRow<'a>>>,
    /// In place of those two where there are no times.
    pub most_compiled: Option<Vec<MethodRow<'a>>>,
    pub failed_methods: Option<Vec<MethodRow<'a>>>,
    /// All the methods past the limit, as one.
    pub other_methods: Option<MethodRow<'a>>,
}

#[derive(Debug, Serialize)]
pub struct JvmTotals {
    pub compiled: u64,
    pub failed: u64,
    pub time_ms: Nanos,
}

#[derive(Debug, Serialize)]
pub struct MethodRow<'a> {
    pub method: MethodName<'a>,
    pub signature: Option<&'a str>,
    /// The best that has worked on it.
    pub compiler: Option<Compiler>,
    pub compiled: Share<u32>,
    pub failed: Share<u32>,
    pub failure: Option<&'a str>,
    /// Over finished attempts, failed ones included.
    pub average_ms: Option<Nanos>,
    pub max_ms: Option<Nanos>,
    pub total_ms: Option<Nanos>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Slowest,
    Fastest,
    Costliest,
    MostCompiled,
    Failed,
}

impl Method {
    fn average(&self) -> Nanos {
        self.time.per((self.compiled.total + self.failed.total) as usize).unwrap_or_default()
    }
}

impl Sums {
    pub fn take(&mut self, event: &Event) {
        match event {
            Event::Records(Topic::Ends) => self.has_ends = true,
            Event::Compilation(row) => self.compilation(row),
            Event::Unload(_) => self.unloaded.add(1),
            Event::Trap(_) => self.traps.add(1),
            Event::JitTotals(now) => {
                self.counters = Some(self.counters.map_or([*now; 3], |[first, interval, _]| [first, interval, *now]))
            }
            _ => {}
        }
    }

    fn compilation(&mut self, row: &Compilation) {
        self.loaded.add(row.nmethod.is_some().into());
        let (tally, failed) = match (row.outcome, row.duration) {
            _ if row.kind == CompileKind::NativeWrapper => return,
            (Outcome::Compiled | Outcome::Failed, Some(_)) => (&mut self.ended, row.outcome == Outcome::Failed),
            (Outcome::Unfinished, None) => (&mut self.begun, false),
            _ => return,
        };
        let (time, top) =
            (row.duration.unwrap_or_default(), if self.graal_is_on_top { Compiler::Graal } else { Compiler::C2 });
        tally.compiled.add((!failed).into());
        self.failed.add(failed.into());
        self.time.add(time);
        if let Some(count) = row.tier.and_then(|tier| tally.by_tier.get_mut(usize::from(tier))) {
            *count += 1;
        }
        let compiler = row.compiler.or(row.tier.filter(|&tier| tier == 4).map(|_| top));
        compiler.into_iter().for_each(|compiler| *tally.by_compiler.entry(compiler).or_default() += 1);
        if row.duration.is_some() || !self.has_ends {
            let method = tally.methods.entry(row.method).or_default();
            if failed { &mut method.failed } else { &mut method.compiled }.add(1);
            (method.time, method.longest) = (method.time + time, method.longest.max(time));
            (method.compiler, method.failure) = (method.compiler.max(compiler), row.failure.or(method.failure));
        }
    }

    fn tally(&self) -> &Tally {
        if self.has_ends { &self.ended } else { &self.begun }
    }

    fn row<'a>(&self, id: MethodId, method: &Method, names: &'a Names) -> MethodRow<'a> {
        let (name, timed) = (names.method(id), |time| Some(time).filter(|_| self.has_ends));
        MethodRow {
            method: name,
            signature: name.descriptor,
            compiler: method.compiler,
            compiled: method.compiled,
            failed: method.failed,
            failure: method.failure.map(|reason| names.text(reason)),
            average_ms: timed(method.average()),
            max_ms: timed(method.longest),
            total_ms: timed(method.time),
        }
    }

    pub fn ranked<'a>(
        &self,
        order: Order,
        topics: &HashSet<Topic>,
        query: &Query,
        names: &'a Names,
    ) -> Option<Vec<MethodRow<'a>>> {
        (topics.contains(&Topic::Compilations) && (self.has_ends || order == Order::MostCompiled)).then_some(())?;
        let score = |method: &Method| match order {
            Order::Slowest => Some(method.average().0),
            Order::Fastest => Some(-method.average().0),
            Order::Costliest => Some(method.time.0),
            Order::MostCompiled => Some(method.compiled.total.into()),
            Order::Failed => Some(method.failed.total.into()).filter(|&failed| failed > 0),
        };
        let is_wanted = |id: MethodId| {
            Some(id) != names.other_method()
                && query.method.as_ref().is_none_or(|pattern| pattern.matches(names.method(id)))
        };
        let methods = self.tally().methods.iter().filter(|(id, _)| is_wanted(**id));
        let mut scored: Vec<_> =
            methods.filter_map(|(&id, method)| Some((Reverse(score(method)?), id, method))).collect();
        crate::statistics::keep_top(&mut scored, query.top, |a, b| {
            a.0.cmp(&b.0).then_with(|| names.method(a.1).cmp(&names.method(b.1)))
        });
        Some(scored.into_iter().map(|(_, id, method)| self.row(id, method, names)).collect())
    }

    pub fn report<'a>(&self, topics: &HashSet<Topic>, query: &Query, names: &'a Names) -> JitReport<'a> {
        let (knows, ranked) = (|topic| topics.contains(&topic), |order| self.ranked(order, topics, query, names));
        let counted = |figure: fn(&JitTotals) -> u64| {
            let [first, interval, now] = self.counters?.each_ref().map(figure);
            Some(Share { total: now.saturating_sub(first), interval: now.saturating_sub(interval) })
        };
        let counted_time = || {
            counted(|totals| totals.time.0 as u64)
                .map(|time| Share { total: Nanos(time.total as i64), interval: Nanos(time.interval as i64) })
        };
        // A log has the starts of the compilations that fail too.
        let (all, failed) =
            (self.tally().compiled, counted(|totals| totals.failed).filter(|_| !self.has_ends).unwrap_or_default());
        let succeeded = Share {
            total: all.total.saturating_sub(failed.total),
            interval: all.interval.saturating_sub(failed.interval),
        };
        // Probes do not tell C1's tiers apart.
        let tiers = [&self.begun, &self.ended]
            .into_iter()
            .find(|tally| tally.compiled.total > 0 && tally.by_tier.iter().sum::<u64>() >= tally.compiled.total);
        JitReport {
            compiled: knows(Topic::Compilations).then_some(succeeded).or_else(|| counted(|totals| totals.compiled)),
            failed: self.has_ends.then_some(self.failed).or_else(|| counted(|totals| totals.failed)),
            time_ms: self.has_ends.then_some(self.time).or_else(counted_time),
            loaded: knows(Topic::NativeWrappers).then_some(self.loaded),
            unloaded: knows(Topic::Unloads).then_some(self.unloaded),
            traps: knows(Topic::Traps).then_some(self.traps),
            by_tier: tiers.map(|tally| [1, 2, 3, 4].map(|tier| tally.by_tier[tier])),
            by_compiler: knows(Topic::Compilations).then(|| self.tally().by_compiler.clone()),
            methods: knows(Topic::Compilations).then(|| self.tally().methods.len()),
            jvm_totals: self.counters.map(|[.., now]| JvmTotals {
                compiled: now.compiled,
                failed: now.failed,
                time_ms: now.time,
            }),
            slowest: ranked(Order::Slowest),
            fastest: ranked(Order::Fastest),
            most_compiled: (!self.has_ends).then(|| ranked(Order::MostCompiled)).flatten(),
            failed_methods: ranked(Order::Failed),
            other_methods: names
                .other_method()
                .and_then(|id| Some(self.row(id, self.tally().methods.get(&id)?, names))),
        }
    }

    pub fn restart(&mut self) {
        let counts = [
            &mut self.ended.compiled,
            &mut self.begun.compiled,
            &mut self.failed,
            &mut self.loaded,
            &mut self.unloaded,
            &mut self.traps,
        ];
        counts.into_iter().for_each(Share::restart);
        self.time.restart();
        for method in self.ended.methods.values_mut().chain(self.begun.methods.values_mut()) {
            (method.compiled.interval, method.failed.interval) = (0, 0);
        }
        self.counters = self.counters.map(|[first, _, now]| [first, now, now]);
    }
}
