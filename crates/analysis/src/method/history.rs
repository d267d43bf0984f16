//! What happened to a method's code, in order.

use jitlens_model::{Compilation, CompileKind, InvalidationCause, Nanos, Outcome, Trap, Uptime};
use serde::Serialize;

use crate::Scope;
use crate::compiles::Site;
use crate::deopts::{is_evicted, reasons};
use crate::lifetimes::Lifetime;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum What {
    #[default]
    Queued,
    Dropped,
    Failed,
    Compiled,
    Trapped,
    Discarded,
}

#[derive(Debug, Default, Serialize)]
pub struct Step<'a> {
    pub at_ms: Option<Uptime>,
    pub what: What,
    pub compile_id: Option<u32>,
    pub tier: Option<u8>,
    pub osr: bool,
    /// Traps in a row at one site are one step.
    pub count: usize,
    pub time_ms: Option<Nanos>,
    pub native_bytes: Option<u32>,
    pub invocations: Option<u64>,
    pub backedges: Option<u64>,
    pub reason: Option<String>,
    /// Where it trapped, from the inside out.
    pub path: Vec<Site<'a>>,
}

fn step<'a>(code: Option<&Compilation>, what: What, at_ms: Option<Uptime>) -> Step<'a> {
    let (compile_id, tier) = (code.and_then(|code| code.id).map(|id| id.number), code.and_then(|code| code.tier));
    Step {
        at_ms,
        what,
        compile_id,
        tier,
        osr: code.is_some_and(|code| code.kind == CompileKind::Osr),
        count: 1,
        ..Step::default()
    }
}

pub fn history<'a>(
    scope: &Scope<'a>,
    compilations: &[&Compilation],
    traps: &[&Trap],
    lives: &[Lifetime<'a>],
) -> Vec<Step<'a>> {
    let (run, mut steps) = (scope.run, Vec::new());
    for &code in compilations {
        let queued = |at| Step {
            invocations: code.invocations,
            backedges: code.backedges,
            ..step(Some(code), What::Queued, Some(at))
        };
        steps.extend(code.queued.map(queued));
        let what = match code.outcome {
            Outcome::Compiled => What::Compiled,
            Outcome::Failed => What::Failed,
            Outcome::Stale => What::Dropped,
            Outcome::Queued | Outcome::Unfinished => continue,
        };
        let (reason, ended) = (scope.text(code.failure).map(str::to_owned), step(Some(code), what, code.ready()));
        steps.push(Step { time_ms: code.duration, native_bytes: code.native_bytes, reason, ..ended });
    }
    for repeats in traps.chunk_by(|a, b| (a.compilation, a.reason, &a.frames) == (b.compilation, b.reason, &b.frames)) {
        let (trap, reason) = (repeats[0], scope.names.text(repeats[0].reason));
        steps.push(Step {
            compile_id: Some(trap.compilation.number),
            count: repeats.len(),
            reason: Some(reasons::explain(reason).map_or(reason.to_owned(), |plain| format!("{plain} ({reason})"))),
            path: trap.frames.iter().map(|&frame| scope.site(frame)).collect(),
            ..step(run.compilation(trap.compilation), What::Trapped, trap.at)
        });
    }
    for life in lives.iter().filter(|life| life.until.is_some()) {
        steps.push(Step { reason: why_discarded(scope, life), ..step(Some(life.code), What::Discarded, life.until) });
    }
    steps.retain(|step| scope.window.contains(step.at_ms));
    steps.sort_by_key(|step| (step.at_ms.map(|at| at.0.0 / 1_000_000), step.compile_id, step.what));
    steps
}

pub(crate) fn why_discarded(scope: &Scope<'_>, life: &Lifetime<'_>) -> Option<String> {
    let failure = life.invalidation.and_then(|row| row.dependency);
    Some(match (life.invalidation.and_then(|row| row.cause), failure.and_then(|failure| scope.text(failure.witness))) {
        (Some(InvalidationCause::Replaced), _) => "replaced by newer code".to_owned(),
        (Some(InvalidationCause::Trap), _) => "after a trap".to_owned(),
        (Some(InvalidationCause::Dependency), Some(class)) if failure?.witness == failure?.context => {
            format!("another implementation of {class} was loaded")
        }
        (Some(InvalidationCause::Dependency), Some(class)) => format!("{class} was loaded"),
        (Some(InvalidationCause::Dependency), None) => "an assumption about classes stopped holding".to_owned(),
        _ if is_evicted(scope, life) => "evicted, or its class was unloaded".to_owned(),
        _ => scope.text(life.invalidation?.reason)?.to_owned(),
    })
}
