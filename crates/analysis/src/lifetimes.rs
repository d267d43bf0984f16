//! For how long each compilation's code was in use, and which code is a method's last word.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use jitlens_model::{Compilation, CompileId, Invalidation, MethodId, Outcome, Run, Uptime};

use crate::Scope;

pub struct Lifetime<'a> {
    pub code: &'a Compilation,
    pub from: Uptime,
    /// `None` if nothing shows that it ended.
    pub until: Option<Uptime>,
    pub invalidation: Option<&'a Invalidation>,
    /// It went without being invalidated: its class was unloaded, or it was evicted as cold. From JDK 20 that is not
    /// logged, and shows only when other code takes its place. `until` is then that later moment.
    pub vanished: bool,
}

/// In the order in which the code was installed.
pub fn lifetimes<'a>(run: &'a Run) -> Vec<Lifetime<'a>> {
    let invalidations: HashMap<CompileId, &Invalidation> =
        run.invalidations.iter().rev().map(|row| (row.compilation, row)).collect();
    let unloads: HashMap<CompileId, Option<Uptime>> =
        run.unloads.iter().rev().filter_map(|row| Some((row.compilation?, row.at))).collect();
    let lifetime = |code: &'a Compilation| {
        let Compilation { id, outcome, .. } = code;
        let (invalidation, unloaded) =
            (id.and_then(|id| invalidations.get(&id).copied()), id.and_then(|id| *unloads.get(&id)?));
        let until = invalidation.and_then(|row| row.at).or(unloaded);
        (*outcome == Outcome::Compiled).then_some(Lifetime {
            code,
            from: Compilation::ready(code)?,
            until,
            invalidation,
            vanished: invalidation.is_none() && unloaded.is_some(),
        })
    };
    let mut all: Vec<Lifetime<'_>> = run.compilations.iter().filter_map(lifetime).collect();
    all.sort_by_key(|lifetime| lifetime.from);
    let mut by_address = BTreeMap::<u64, (u64, usize)>::new();
    for index in 0..all.len() {
        let Some(nmethod) = all[index].code.nmethod else { continue };
        let (end, now) = (nmethod.address.saturating_add(nmethod.bytes.into()), all[index].from);
        while let Some((&start, &(_, older))) =
            by_address.range(..end).next_back().filter(|(_, older)| older.0 > nmethod.address)
        {
            by_address.remove(&start);
            let older = &mut all[older];
            older.vanished |= older.until.is_none() && run.invalidations.known().is_some();
            older.until = older.until.or(Some(now));
        }
        by_address.insert(nmethod.address, (end, index));
    }
    all
}

/// The last top-tier code of each method, and of each of its loops, that was compiled by the window's end and had not
/// been discarded before its start. Code for a loop is always discarded when the loop is left, and still counts.
pub fn final_code<'a>(scope: &Scope<'a>) -> Vec<&'a Compilation> {
    let (run, window) = (scope.run, scope.window);
    let mut last = HashMap::<(MethodId, _, _), &Compilation>::new();
    let in_time = |row: &&Compilation| window.until.is_none_or(|until| row.at() <= Some(until));
    for row in run.compilations.iter().filter(|row| row.is_compiled() && row.tier == Some(4)).filter(in_time) {
        last.insert((row.method, row.kind, row.osr_bci), row);
    }
    let gone: hashbrown::HashSet<CompileId> =
        run.invalidations.iter().filter(|row| row.at < window.since).map(|row| row.compilation).collect();
    let mut rows: Vec<_> = last.into_values().filter(|row| row.id.is_none_or(|id| !gone.contains(&id))).collect();
    rows.sort_by_key(|row| (row.at(), row.id));
    rows
}
