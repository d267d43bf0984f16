//! How compiled code is left, invalidated and freed.

use serde::Serialize;

use crate::{CompileId, Frame, Symbol, Uptime};

/// An uncommon trap that fired: a running thread met a case that the compiler had bet against.
#[derive(Clone, Debug, PartialEq)]
pub struct Trap {
    pub at: Option<Uptime>,
    pub compilation: CompileId,
    pub reason: Symbol,
    pub action: Symbol,
    /// Innermost first; the last is the compiled method.
    pub frames: Vec<Frame>,
}

/// An nmethod was made not entrant: no new call will use it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Invalidation {
    pub at: Option<Uptime>,
    pub compilation: CompileId,
    /// HotSpot's own words, which it logs from JDK 25.
    pub reason: Option<Symbol>,
    pub cause: Option<InvalidationCause>,
    /// The assumption that had just stopped holding.
    pub dependency: Option<DependencyFailure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum InvalidationCause {
    /// Newer code of the method took its place, as in every promotion to a higher tier.
    Replaced,
    Trap,
    /// An assumption stopped holding: a class was loaded or redefined, or a call site was retargeted.
    Dependency,
    Other,
}

impl InvalidationCause {
    /// From the reason that HotSpot gives for making code not entrant.
    pub fn from_reason(reason: &[u8]) -> InvalidationCause {
        match reason {
            b"not used" => InvalidationCause::Replaced,
            b"uncommon trap" => InvalidationCause::Trap,
            b"marked for deoptimization" => InvalidationCause::Dependency,
            _ if reason.starts_with(b"OSR invalidation") => InvalidationCause::Replaced,
            _ => InvalidationCause::Other,
        }
    }
}

/// An assumption of some compiled code stopped holding. HotSpot does not say whose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DependencyFailure {
    pub at: Option<Uptime>,
    pub kind: Symbol,
    /// The class that the assumption was about.
    pub context: Option<Symbol>,
    /// The class that broke it.
    pub witness: Option<Symbol>,
}

/// An nmethod can no longer run, and its space is to be freed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unload {
    pub at: Option<Uptime>,
    /// A probe does not say.
    pub compilation: Option<CompileId>,
}
