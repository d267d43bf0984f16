//! Each compilation, with as much of its inside as is asked for.

mod rows;
mod totals;

use std::cmp::Reverse;

use jitlens_model::{Compilation, CompileKind, Compiler, Nanos, Outcome, SourceKind, Topic};
use serde::Serialize;

pub(crate) use rows::Builder;
pub use rows::{
    CallRow, Compile, CompileRow, EliminationRow, InvalidationRow, PhaseRow, PlantedTrapRow, Site, TrapRow,
};
pub use totals::{CompilerTotal, PhaseTotal, RegallocTotal, Totals, totals};

use crate::{Answer, COMPILE_LOG_FLAGS, Pattern, Scope};

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub method: Option<Pattern>,
    /// Any of these; every tier if empty. Likewise `ids`.
    pub tiers: Vec<u8>,
    pub ids: Vec<u32>,
    pub osr: Option<bool>,
    pub failed: bool,
    /// Also the tasks that no compiler began: those dropped as stale, and those still queued at the end.
    pub unstarted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Start,
    /// Longest first.
    Time,
    Name,
    /// Largest native code first.
    Size,
}

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub filter: Filter,
    /// By start unless given, or by name in the stable form.
    pub order: Option<Order>,
    pub top: Option<usize>,
    pub inlining: bool,
    pub traps: bool,
    pub phases: bool,
    /// Leave out what differs between two runs that compiled the same: ids, times, counts, sizes and addresses.
    pub stable: bool,
}

#[derive(Debug, Serialize)]
pub struct Compiles<'a> {
    /// How many passed the filter, of which `compilations` may be only the top.
    pub matched: Option<usize>,
    pub compilations: Option<Vec<Compile<'a>>>,
    #[serde(skip)]
    pub stable: bool,
    #[serde(skip)]
    pub clock_step: Option<Nanos>,
}

impl Filter {
    fn select<'a>(&self, scope: &Scope<'a>) -> Vec<&'a Compilation> {
        let admits = |row: &&Compilation| {
            (self.unstarted || !matches!(row.outcome, Outcome::Queued | Outcome::Stale))
                && (!self.failed || row.outcome == Outcome::Failed)
                && self.osr.is_none_or(|osr| osr == (row.kind == CompileKind::Osr))
                && (self.tiers.is_empty() || row.tier.is_some_and(|tier| self.tiers.contains(&tier)))
                && (self.ids.is_empty() || row.id.is_some_and(|id| self.ids.contains(&id.number)))
                && self.method.as_ref().is_none_or(|pattern| pattern.matches(scope.names.method(row.method)))
        };
        scope.compilations().filter(admits).collect()
    }
}

pub fn compiles<'a>(scope: &Scope<'a>, query: &Query) -> Answer<'a, Compiles<'a>> {
    let mut selected = query.filter.select(scope);
    let builder = rows::Builder::new(scope, query);
    // Every sort is stable, and the table is in the order of starts.
    match query.order.unwrap_or(if query.stable { Order::Name } else { Order::Start }) {
        Order::Start => {}
        Order::Time => selected.sort_by_key(|row| Reverse(row.duration)),
        Order::Size => selected.sort_by_key(|row| Reverse(row.native_bytes)),
        Order::Name if query.stable => {
            selected.sort_by_cached_key(|row| {
                (builder.method(row.method), row.kind, row.osr_bci, row.tier, row.bytecode_bytes)
            });
        }
        Order::Name => selected.sort_by_cached_key(|row| builder.method(row.method)),
    }
    let matched = selected.len();
    selected.truncate(query.top.unwrap_or(usize::MAX));

    let mut notes = scope.jit_notes(query.filter.method.as_ref());
    if query.inlining {
        notes.extend(note_on_trees(scope, &selected));
    }
    if query.phases {
        notes.extend(totals::note_on_missing_phases(&selected));
    }
    let known = scope.knows_compilations();
    let view = Compiles {
        matched: known.then_some(matched),
        compilations: known.then(|| selected.into_iter().map(|row| builder.compile(row)).collect()),
        stable: query.stable,
        clock_step: scope.run.compile_clock_step(),
    };
    scope.answer(view, notes)
}

pub(crate) fn note_on_trees(scope: &Scope<'_>, rows: &[&Compilation]) -> Option<String> {
    let has_tree = |row: &&Compilation| row.decisions.as_ref().is_some_and(|decisions| decisions.calls.is_some());
    let note = if rows.iter().any(|row| row.compiler == Some(Compiler::Graal) && !has_tree(row)) {
        "Graal does not report its inlining."
    } else if scope.run.knows(Topic::Queue) || rows.is_empty() {
        return None;
    } else if !rows.iter().any(has_tree) {
        return Some(format!(
            "The inputs have no inlining. Record it with {COMPILE_LOG_FLAGS}, or JFR's compiler=all."
        ));
    } else if scope.run.has_source(SourceKind::Jfr) {
        "JFR has no sizes or profiles of calls, and leaves out C2's virtual calls and intrinsics."
    } else {
        "Printed inlining does not name its compilation. It is placed by order, which is exact with -Xbatch."
    };
    Some(note.to_owned())
}
