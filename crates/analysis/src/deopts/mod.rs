//! Why compiled code was left and thrown away, and what that cost.

pub(crate) mod reasons;

use std::cmp::Reverse;

use hashbrown::HashMap;
use jitlens_model::{
    Compilation, CompileId, CompileKind, Frame, InvalidationCause, MethodId, MethodName, Nanos, Symbol, Trap, Uptime,
};
use serde::Serialize;

use crate::compiles::Site;
use crate::lifetimes::{Lifetime, lifetimes};
use crate::statistics::{group, keep_top, sum_known};
use crate::{Answer, COMPILE_LOG_FLAGS, Pattern, Scope};

#[derive(Debug, Serialize)]
pub struct Deopts<'a> {
    pub traps: Option<usize>,
    pub discarded: Option<Discarded>,
    /// How many sites trapped, of which `sites` may be only the top.
    pub matched: Option<usize>,
    pub sites: Option<Vec<TrapSite<'a>>>,
    pub class_loading: Option<Vec<ClassLoading<'a>>>,
}

/// Compiled code that went out of use, by why.
#[derive(Debug, Default, Serialize)]
pub struct Discarded {
    /// Newer code took its place, which is how tiers work and no fault.
    pub promoted: usize,
    pub by_trap: Option<usize>,
    pub by_class_loading: Option<usize>,
    /// It was cold or the code cache was short of room, or its class was unloaded.
    pub evicted: usize,
    pub other: usize,
}

/// What discarding top-tier code cost, summed over the code that was discarded.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Cost {
    pub discarded: usize,
    /// From being discarded until the method had top-tier code again.
    pub away_from_top_tier_ms: Option<Nanos>,
    pub recompile_ms: Option<Nanos>,
    /// Methods that never got top-tier code again, and whose time is in neither figure.
    pub never_back: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct TrapSite<'a> {
    pub method: MethodName<'a>,
    pub signature: Option<&'a str>,
    pub bci: i32,
    pub source: Option<String>,
    pub reason: &'a str,
    pub explanation: Option<&'static str>,
    /// Of its last trap.
    pub action: &'a str,
    pub action_explanation: Option<&'static str>,
    pub count: usize,
    pub first_ms: Option<Uptime>,
    pub last_ms: Option<Uptime>,
    pub cost: Cost,
    /// The last trap's frames, from this one out to the compiled method.
    pub path: Vec<Site<'a>>,
}

#[derive(Debug, Serialize)]
pub struct ClassLoading<'a> {
    /// The class that was loaded. The JVM does not name it when it is an interface's second implementation.
    pub class: Option<&'a str>,
    /// The class or interface that the code had made an assumption about.
    pub context: Option<&'a str>,
    pub at_ms: Option<Uptime>,
    pub cost: Cost,
    pub methods: Vec<MethodName<'a>>,
}

/// When each method got top-tier code.
pub(crate) struct Comebacks<'a>(HashMap<MethodId, Vec<&'a Compilation>>);

impl<'a> Comebacks<'a> {
    pub fn of(scope: &Scope<'a>) -> Comebacks<'a> {
        Comebacks(group(
            scope.run.compilations.iter().filter(|code| code.is_compiled() && code.tier == Some(4)),
            |code| code.method,
        ))
    }

    pub fn cost<'c>(&self, discarded: impl Iterator<Item = (&'c Compilation, Option<Uptime>)>) -> Cost {
        let (mut cost, mut away, mut recompiling) = (Cost::default(), Vec::new(), Vec::new());
        for (code, at) in discarded {
            cost.discarded += 1;
            if code.tier != Some(4) {
                continue;
            }
            // A loop's code is also made good by code for the whole method, but not the other way round.
            let succeeds = |new: &&&Compilation| {
                new.id != code.id && new.ready() >= at && (new.kind == code.kind || code.kind == CompileKind::Osr)
            };
            match self.0.get(&code.method).into_iter().flatten().find(succeeds) {
                Some(new) => {
                    away.push(new.ready().zip(at).map(|(back, at)| back - at));
                    recompiling.push(new.duration);
                }
                None => cost.never_back += 1,
            }
        }
        Cost { away_from_top_tier_ms: sum_known(away), recompile_ms: sum_known(recompiling), ..cost }
    }
}

pub fn deopts<'a>(scope: &Scope<'a>, pattern: Option<&Pattern>, top: usize) -> Answer<'a, Deopts<'a>> {
    let (run, mut notes) = (scope.run, scope.jit_notes(None));
    let is_wanted = |id: MethodId| pattern.is_none_or(|pattern| pattern.matches(scope.names.method(id)));
    let involved = |trap: &'a Trap| {
        trap.frames.iter().map(|frame| frame.method).chain(run.compilation(trap.compilation).map(|code| code.method))
    };
    let traps: Vec<&Trap> = run
        .traps
        .iter()
        .filter(|trap| scope.window.contains(trap.at) && (pattern.is_none() || involved(trap).any(is_wanted)))
        .collect();
    let all = lifetimes(run);
    let ended: Vec<&Lifetime<'a>> = all
        .iter()
        .filter(|life| life.until.is_some() && scope.window.contains(life.until) && is_wanted(life.code.method))
        .collect();
    let comebacks = Comebacks::of(scope);

    let (knows_traps, knows_ends) = (scope.knows_traps(), run.invalidations.known().is_some() && !scope.is_outside());
    let missing = [(run.traps.known().is_none(), "traps"), (run.invalidations.known().is_none(), "invalidations")];
    let missing: Vec<&str> = missing.into_iter().filter(|what| what.0).map(|what| what.1).collect();
    notes.extend(
        (!missing.is_empty())
            .then(|| format!("The inputs have no {}. Record them with {COMPILE_LOG_FLAGS}.", missing.join(" or "))),
    );
    let methods = run.traps.iter().flat_map(involved).chain(run.compilations.iter().map(|row| row.method));
    notes.extend(pattern.and_then(|pattern| scope.note_on_no_match(pattern, "method", methods)));
    let (matched, sites) = trap_sites(scope, &traps, &comebacks, top);
    let view = Deopts {
        traps: knows_traps.then_some(traps.len()),
        discarded: knows_ends.then(|| discarded(scope, &ended)),
        matched: knows_traps.then_some(matched),
        sites: knows_traps.then_some(sites),
        class_loading: knows_ends.then(|| class_loading(scope, &ended, &comebacks, top)),
    };
    scope.answer(view, notes)
}

/// Up to JDK 19 the sweeper makes cold code not entrant without saying so. It does that when room is short.
pub(crate) fn is_evicted(scope: &Scope<'_>, life: &Lifetime<'_>) -> bool {
    let levels = &scope.run.code_cache;
    let is_short = || {
        let before = &levels[..levels.partition_point(|level| Some(level.at) <= life.until)];
        before.last().zip(levels.first()).is_some_and(|(now, first)| now.full || now.free_bytes < first.free_bytes / 2)
    };
    life.vanished || life.invalidation.is_some_and(|row| row.cause.is_none()) && is_short()
}

fn discarded(scope: &Scope<'_>, ended: &[&Lifetime<'_>]) -> Discarded {
    let (traps, loading) = scope.tells_invalidations();
    let mut counts =
        Discarded { by_trap: traps.then_some(0), by_class_loading: loading.then_some(0), ..Discarded::default() };
    for life in ended {
        *match life.invalidation.and_then(|row| row.cause) {
            Some(InvalidationCause::Replaced) => &mut counts.promoted,
            Some(InvalidationCause::Trap) => counts.by_trap.get_or_insert(0),
            Some(InvalidationCause::Dependency) => counts.by_class_loading.get_or_insert(0),
            _ if is_evicted(scope, life) => &mut counts.evicted,
            _ => &mut counts.other,
        } += 1;
    }
    counts
}

/// For each compilation that a trap discarded, that trap.
pub(crate) struct FatalTraps<'a>(HashMap<CompileId, &'a Trap>);

impl FatalTraps<'_> {
    pub fn has(&self, trap: &Trap) -> bool {
        self.0.get(&trap.compilation).is_some_and(|&fatal| std::ptr::eq(fatal, trap))
    }
}

pub(crate) fn fatal_traps<'a>(scope: &Scope<'a>) -> FatalTraps<'a> {
    let run = scope.run;
    let ends: HashMap<CompileId, Option<Uptime>> = run
        .invalidations
        .iter()
        .filter(|row| matches!(row.cause, Some(InvalidationCause::Trap) | None))
        .map(|row| (row.compilation, row.at))
        .collect();
    let fatal = group(run.traps.iter(), |trap| trap.compilation).into_iter().filter_map(|(id, traps)| {
        let for_sure = traps.iter().find(|trap| reasons::always_discards(scope.names.text(trap.action)));
        let trap = match run.invalidations.known() {
            Some(_) => ends.get(&id).and_then(|&end| for_sure.or(traps.iter().rfind(|trap| trap.at <= end))),
            // The JVM gives up on such code at the fourth trap of a site.
            None => for_sure.or(traps.get(3).filter(|trap| scope.names.text(trap.action) == "maybe_recompile")),
        };
        Some((id, *trap?))
    });
    FatalTraps(fatal.collect())
}

fn trap_sites<'a>(
    scope: &Scope<'a>,
    traps: &[&'a Trap],
    comebacks: &Comebacks<'_>,
    top: usize,
) -> (usize, Vec<TrapSite<'a>>) {
    let fatal = fatal_traps(scope);
    let by_site: HashMap<Option<(Frame, Symbol)>, Vec<&Trap>> =
        group(traps.iter().copied(), |trap| Some((*trap.frames.first()?, trap.reason)));
    let priced = by_site.into_iter().filter_map(|(site, traps)| {
        let discarding = traps.iter().filter(|&&trap| fatal.has(trap));
        Some((
            site?,
            comebacks.cost(discarding.filter_map(|trap| Some((scope.run.compilation(trap.compilation)?, trap.at)))),
            traps,
        ))
    });
    let mut sites: Vec<((Frame, Symbol), Cost, Vec<&Trap>)> = priced.collect();
    let matched = sites.len();
    // Time away from the top tier is mostly a method waiting to be hot again, so it breaks ties and no more.
    let rank = |((frame, reason), cost, traps): &((Frame, Symbol), Cost, Vec<&Trap>)| {
        (
            Reverse((traps.len(), cost.recompile_ms, cost.away_from_top_tier_ms)),
            scope.names.method(frame.method),
            frame.bci,
            scope.names.text(*reason),
        )
    };
    keep_top(&mut sites, top, |a, b| rank(a).cmp(&rank(b)));
    let site = |((frame, reason), cost, traps): ((Frame, Symbol), Cost, Vec<&'a Trap>)| {
        let (method, reason, last) =
            (scope.names.method(frame.method), scope.names.text(reason), traps[traps.len() - 1]);
        let action = scope.names.text(last.action);
        TrapSite {
            method,
            signature: method.descriptor,
            bci: frame.bci,
            source: scope.source(frame.method, frame.bci),
            reason,
            explanation: reasons::explain(reason),
            action,
            action_explanation: reasons::explain_action(action),
            count: traps.len(),
            first_ms: traps[0].at,
            last_ms: last.at,
            cost,
            path: last.frames.iter().map(|&frame| scope.site(frame)).collect(),
        }
    };
    (matched, sites.into_iter().map(site).collect())
}

fn class_loading<'a>(
    scope: &Scope<'a>,
    ended: &[&Lifetime<'a>],
    comebacks: &Comebacks<'_>,
    top: usize,
) -> Vec<ClassLoading<'a>> {
    let by_loading = ended
        .iter()
        .filter(|life| life.invalidation.is_some_and(|row| row.cause == Some(InvalidationCause::Dependency)));
    let failure = |life: &Lifetime<'_>| life.invalidation.and_then(|row| row.dependency);
    let row = |lives: Vec<&&Lifetime<'a>>| {
        let (class, context) = failure(lives[0]).map_or((None, None), |failure| (failure.witness, failure.context));
        let mut methods: Vec<_> =
            lives.iter().map(|life| (life.code.tier != Some(4), scope.names.method(life.code.method))).collect();
        methods.sort();
        methods.dedup_by_key(|method| method.1);
        ClassLoading {
            class: scope.text(class.filter(|_| class != context)),
            context: scope.text(context),
            at_ms: lives.iter().filter_map(|life| life.until).min(),
            cost: comebacks.cost(lives.iter().map(|life| (life.code, life.until))),
            methods: methods.into_iter().map(|(_, method)| method).collect(),
        }
    };
    let mut rows: Vec<_> =
        group(by_loading, |life| failure(life).map(|failure| failure.witness)).into_values().map(row).collect();
    rows.sort_by_key(|row| (Reverse((row.cost.recompile_ms, row.cost.discarded)), row.at_ms, row.class));
    rows.truncate(top);
    rows
}
