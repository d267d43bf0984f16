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
    pub source: Option<String>,
    pub reason: &'a str,
    pub count: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Invalidated {
    pub total: usize,
    pub replaced: usize,
    pub by_trap: Option<usize>,
    pub by_dependency: Option<usize>,
    pub other: usize,
}

pub(super) fn trap_sites<'a>(scope: &Scope<'a>, traps: &[&Trap]) -> Vec<TrapSite<'a>> {
    let sites = traps.iter().filter_map(|trap| Some((*trap.frames.first()?, trap.reason)));
    let mut sites: Vec<_> = group(sites, |&site| site).into_iter().map(|(site, traps)| (site, traps.len())).collect();
    sites.sort_by_key(|&((frame, reason), count)| {
        (Reverse(count), scope.names.method(frame.method), frame.bci, scope.names.text(reason))
    });
    let site = |((Frame { method: id, bci }, reason), count)| {
        let (method, source) = (scope.names.method(id), scope.source(id, bci));
        TrapSite { method, signature: method.descriptor, bci, source, reason: scope.names.text(reason), count }
    };
    sites.into_iter().take(LISTED).map(site).collect()
}

pub(super) fn invalidated(scope: &Scope<'_>) -> Option<Invalidated> {
    let (traps, loading) = scope.tells_invalidations();
    let mut counts =
        Invalidated { by_trap: traps.then_some(0), by_dependency: loading.then_some(0), ..Invalidated::default() };
    for invalidation in scope.run.invalidations.known()?.iter().filter(|row| scope.window.contains(row.at)) {
        counts.total += 1;
        *match invalidation.cause {
            Some(InvalidationCause::Replaced) => &mut counts.replaced,
            Some(InvalidationCause::Trap) => counts.by_trap.get_or_insert(0),
            Some(InvalidationCause::Dependency) => counts.by_dependency.get_or_insert(0),
            Some(InvalidationCause::Other) | None => &mut counts.other,
        } += 1;
    }
    Some(counts)
}
