//! One screen on a run.

mod deopts;
mod inlining;
mod jit;

use jitlens_model::Nanos;
use serde::Serialize;

pub use deopts::{Invalidated, TrapSite};
pub use inlining::TopTierInlining;
pub use jit::{CodeCache, Jit, Slow, Tier};

use crate::{Answer, Scope};

#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    pub jit: Option<Jit<'a>>,
    #[serde(skip)]
    pub clock_step: Option<Nanos>,
}

pub fn summary<'a>(scope: &Scope<'a>) -> Answer<'a, Summary<'a>> {
    scope.answer(Summary { jit: jit::jit(scope), clock_step: scope.run.compile_clock_step() }, scope.jit_notes(None))
}
