//! Where traps fired, and why code was thrown away.

use std::cmp::Reverse;

use jitlens_model::{Frame, InvalidationCause, MethodName, Trap};
use serde::Serialize;

use super::jit::LISTED;
use crate::Scope;
use crate::statistics::group;

#[derive(Debug, Serialize)]
pub struct TrapSite<'a> {
    /// The method that trapped, which may have been inlined into the compiled one.
    pub method: MethodName<'a>,
    pub signature: Option<&'a str>,
    pub bci: i32,
    pub reason: &'a str,
    pub count: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Invalidated {
    pub total: usize,
    pub replaced: usize,
    pub by_trap: usize,
    pub by_dependency: usize,
    pub other: usize,
}

pub(super) fn trap_sites<'a>(scope: &Scope<'a>, traps: &[&Trap]) -> Vec<TrapSite<'a>> {
    let sites = traps.iter().filter_map(|trap| Some((*trap.frames.first()?, trap.reason)));
    let site = |((Frame { method, bci }, reason), traps): (_, Vec<_>)| {
        let method = scope.names.method(method);
        TrapSite { method, signature: method.descriptor, bci, reason: scope.names.text(reason), count: traps.len() }
    };
    let mut sites: Vec<_> = group(sites, |&site| site).into_iter().map(site).collect();
    sites.sort_by_key(|site| (Reverse(site.count), site.method, site.bci, site.reason));
    sites.truncate(LISTED);
    sites
}

pub(super) fn invalidated(scope: &Scope<'_>) -> Option<Invalidated> {
    let mut counts = Invalidated::default();
    for invalidation in scope.run.invalidations.known()?.iter().filter(|row| scope.window.contains(row.at)) {
        counts.total += 1;
        *match invalidation.cause {
            Some(InvalidationCause::Replaced) => &mut counts.replaced,
            Some(InvalidationCause::Trap) => &mut counts.by_trap,
            Some(InvalidationCause::Dependency) => &mut counts.by_dependency,
            Some(InvalidationCause::Other) | None => &mut counts.other,
        } += 1;
    }
    Some(counts)
}
