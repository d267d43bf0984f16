//! One screen on a run.

mod deopts;
mod inlining;
mod jit;

use jitlens_model::Nanos;
use serde::Serialize;

pub use deopts::{Invalidated, TrapSite};
pub use inlining::TopTierInlining;
pub use jit::{CodeCache, Jit, JvmTotals, Slow, Tier};

use crate::cpu::Cpu;
use crate::evidence::Evidence;
use crate::findings::{self, Finding};
use crate::{Answer, Scope, gc};

#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    pub jit: Option<Jit<'a>>,
    pub gc: Option<gc::Totals<'a>>,
    pub safepoints: Option<gc::Safepoints<'a>>,
    pub cpu: Option<Cpu>,
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub clock_step: Option<Nanos>,
    /// What would record this JVM's collections and safepoints.
    #[serde(skip)]
    pub gc_flags: &'static str,
}

pub fn summary<'a>(scope: &Scope<'a>) -> Answer<'a, Summary<'a>> {
    from_evidence(Evidence::of(scope))
}

pub(crate) fn from_evidence(evidence: Evidence<'_>) -> Answer<'_, Summary<'_>> {
    let scope = &evidence.scope;
    let view = Summary {
        jit: jit::jit(scope),
        findings: findings::find(&evidence),
        gc: evidence.gc,
        safepoints: evidence.safepoints,
        cpu: evidence.heat.profile.map(|profile| profile.totals()),
        clock_step: scope.run.compile_clock_step(),
        gc_flags: gc::flags_for(scope),
    };
    scope.answer(view, [scope.run.jit_gaps.clone(), gc::notes(scope, false)].concat())
}
