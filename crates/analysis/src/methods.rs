//! Compilations by method: which were slowest and fastest to compile, largest, most recompiled, and which failed.

use std::cmp::Reverse;

use jitlens_model::{Compilation, MethodName, Nanos, Outcome, Topic};
use serde::Serialize;

use crate::statistics::{group, keep_top, sum_known, tally};
use crate::{Answer, Counted, Pattern, Scope};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ranking {
    /// By largest average compile time.
    #[default]
    Slowest,
    Fastest,
    /// By the largest nmethod.
    Largest,
    Recompiled,
    Failed,
}

impl Ranking {
    pub const ALL: [Ranking; 5] = [Self::Slowest, Self::Fastest, Self::Largest, Self::Recompiled, Self::Failed];
}

#[derive(Clone, Debug)]
pub struct Query {
    pub method: Option<Pattern>,
    pub rankings: Vec<Ranking>,
    pub top: usize,
}

#[derive(Debug, Serialize)]
pub struct Methods<'a> {
    /// Distinct methods with compiled code.
    pub methods: Option<usize>,
    /// Successful compilations.
    pub compiled: Option<usize>,
    pub failed: Option<usize>,
    /// Nmethods put into the code cache, native wrappers included.
    pub loaded: Option<usize>,
    pub unloaded: Option<usize>,
    #[serde(rename = "clock_step_ms")]
    pub clock_step: Option<Nanos>,
    pub rankings: Vec<Ranked<'a>>,
}

#[derive(Debug, Serialize)]
pub struct Ranked<'a> {
    pub ranking: Ranking,
    /// How many methods could be ranked. Unknown, as `methods` is, where the inputs lack the figure.
    pub of: Option<usize>,
    pub methods: Option<Vec<MethodRow<'a>>>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct MethodRow<'a> {
    pub method: MethodName<'a>,
    pub signature: Option<&'a str>,
    pub compiled: usize,
    /// Compilations that repeat an earlier one's tier and entry point. A promotion to another tier is none.
    pub recompiled: usize,
    pub failed: Option<usize>,
    pub top_tier: Option<u8>,
    /// Over finished attempts, failed ones included.
    pub total_ms: Option<Nanos>,
    pub average_ms: Option<Nanos>,
    pub max_ms: Option<Nanos>,
    pub bytecode_bytes: Option<u32>,
    /// Of its largest nmethod.
    pub inlined_bytes: Option<u32>,
    pub native_bytes: Option<u32>,
    /// The most frequent of `failure_reasons`.
    pub failure: Option<&'a str>,
    pub failure_reasons: Vec<Counted<'a>>,
}

pub fn methods<'a>(scope: &Scope<'a>, query: &Query) -> Answer<'a, Methods<'a>> {
    let run = scope.run;
    let wanted =
        |row: &Compilation| query.method.as_ref().is_none_or(|pattern| pattern.matches(scope.names.method(row.method)));
    let selected: Vec<&Compilation> = scope.compilations().filter(|row| wanted(row)).collect();
    let attempts = selected.iter().copied().filter(|row| row.is_attempt());
    let rows: Vec<MethodRow<'a>> =
        group(attempts, |row| row.method).values().map(|rows| method_row(scope, rows)).collect();
    let known = |count: usize| scope.knows_compilations().then_some(count);

    // Up to JDK 19 one nmethod can be logged as unloaded and then as a zombie.
    let unloaded = run.unloads.known().map(|unloads| {
        let in_window =
            unloads.iter().filter(|unload| scope.window.contains(unload.at)).map(|unload| unload.compilation);
        let is_ours = |id: &Option<_>| id.and_then(|id| run.compilation(id)).map_or(query.method.is_none(), wanted);
        let mut seen = hashbrown::HashSet::new();
        in_window.filter(is_ours).filter(|id| id.is_none_or(|id| seen.insert(id))).count()
    });
    let view = Methods {
        methods: known(rows.iter().filter(|row| row.compiled > 0).count()),
        compiled: known(rows.iter().map(|row| row.compiled).sum()),
        failed: run.knows(Topic::Failures).then(|| rows.iter().filter_map(|row| row.failed).sum()),
        loaded: known(selected.iter().filter(|row| row.outcome == Outcome::Compiled).count()),
        unloaded,
        clock_step: run.compile_clock_step(),
        rankings: query.rankings.iter().map(|&ranking| rank(scope, &rows, ranking, query.top)).collect(),
    };
    let mut notes = scope.jit_notes(query.method.as_ref());
    if let Some(step) = view.clock_step.filter(|_| query.rankings.contains(&Ranking::Fastest)) {
        let below = rows.iter().filter(|row| row.average_ms.is_some_and(|average| average < step)).count();
        notes.extend((below > 1).then(|| {
            format!(
                "The clock is too coarse to rank the fastest: it steps by {} ms, and {below} methods average less. \
                 Those that tie are listed by bytecode size.",
                step.millis()
            )
        }));
    }
    scope.answer(view, notes)
}

fn method_row<'a>(scope: &Scope<'a>, attempts: &[&Compilation]) -> MethodRow<'a> {
    let method = scope.names.method(attempts[0].method);
    let compiled = || attempts.iter().filter(|row| row.is_compiled());
    let times = || attempts.iter().filter_map(|row| row.duration);
    let mut versions: Vec<_> = compiled().map(|row| (row.tier, row.kind, row.osr_bci)).collect();
    versions.sort_unstable();
    versions.dedup();
    let largest = compiled().max_by_key(|row| row.native_bytes);
    let total_ms = sum_known(attempts.iter().map(|row| row.duration));
    let failure_reasons = tally(scope.names, attempts.iter().filter_map(|row| row.failure));
    MethodRow {
        method,
        signature: method.descriptor,
        compiled: compiled().count(),
        recompiled: compiled().count() - versions.len(),
        failed: scope.run.knows(Topic::Failures).then(|| attempts.len() - compiled().count()),
        top_tier: compiled().filter_map(|row| row.tier).max(),
        total_ms,
        average_ms: total_ms.and_then(|total| total.per(times().count())),
        max_ms: times().max(),
        bytecode_bytes: attempts.iter().find_map(|row| row.bytecode_bytes),
        inlined_bytes: largest.and_then(|row| row.inlined_bytes),
        native_bytes: largest.and_then(|row| row.native_bytes),
        failure: failure_reasons.first().map(|reason| reason.name),
        failure_reasons,
    }
}

fn rank<'a>(scope: &Scope<'a>, rows: &[MethodRow<'a>], ranking: Ranking, top: usize) -> Ranked<'a> {
    let total = |row: &MethodRow<'_>| row.total_ms.map_or(0, |total| total.0);
    // Larger is better; the second figure breaks ties.
    let score = |row: &MethodRow<'_>| match ranking {
        Ranking::Slowest => Some((row.average_ms?.0, total(row))),
        Ranking::Fastest => Some((-row.average_ms?.0, -i64::from(row.bytecode_bytes.unwrap_or(0)))),
        Ranking::Largest => Some((row.native_bytes?.into(), 0)),
        Ranking::Recompiled => (row.recompiled > 0).then(|| (row.recompiled as i64, total(row))),
        Ranking::Failed => row.failed.filter(|&failed| failed > 0).map(|failed| (failed as i64, total(row))),
    };
    let mut scored: Vec<_> = rows.iter().filter_map(|row| Some((Reverse(score(row)?), row))).collect();
    let known = match ranking {
        _ if !scope.knows_compilations() => false,
        Ranking::Recompiled => true,
        Ranking::Failed => scope.run.knows(Topic::Failures),
        _ => rows.is_empty() || !scored.is_empty(),
    };
    let of = scored.len();
    let order = |a: &(_, &MethodRow<'a>), b: &(_, &MethodRow<'a>)| (a.0, a.1.method).cmp(&(b.0, b.1.method));
    keep_top(&mut scored, top, order);
    let methods = scored.into_iter().map(|(_, row)| row.clone());
    Ranked { ranking, of: known.then_some(of), methods: known.then(|| methods.collect()) }
}
