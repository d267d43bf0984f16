//! Where the compilers' time went, by phase.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use jitlens_model::{Compilation, Compiler, Nanos, Symbol, Topic};
use serde::Serialize;

use super::Filter;
use crate::statistics::sum_known;
use crate::{Answer, Scope};

#[derive(Debug, Serialize)]
pub struct Totals<'a> {
    pub compilers: Option<Vec<CompilerTotal<'a>>>,
}

#[derive(Debug, Default, Serialize)]
pub struct CompilerTotal<'a> {
    pub compiler: Option<Compiler>,
    pub compiled: usize,
    pub failed: Option<usize>,
    pub time_ms: Option<Nanos>,
    pub bytecode_bytes: Option<u64>,
    pub inlined_bytes: Option<u64>,
    pub native_bytes: Option<u64>,
    /// Each phase is followed by those within it, whose time is part of its own.
    pub phases: Vec<PhaseTotal<'a>>,
    pub regalloc: Vec<RegallocTotal>,
}

#[derive(Debug, Default, Serialize)]
pub struct PhaseTotal<'a> {
    pub phase: Option<&'a str>,
    pub depth: Option<u8>,
    pub phase_count: Option<usize>,
    pub phase_time_ms: Option<Nanos>,
    pub nodes_made: Option<u64>,
}

#[derive(Debug, Serialize)]
pub struct RegallocTotal {
    pub attempts: u32,
    pub compilations: usize,
}

pub fn totals<'a>(scope: &Scope<'a>, filter: &Filter) -> Answer<'a, Totals<'a>> {
    let selected = filter.select(scope);
    let mut by_compiler = BTreeMap::<_, Vec<&Compilation>>::new();
    selected
        .iter()
        .filter(|row| row.is_attempt())
        .for_each(|row| by_compiler.entry(row.compiler).or_default().push(row));
    let compilers = by_compiler.into_iter().map(|(compiler, rows)| compiler_total(scope, compiler, &rows));
    let mut notes = scope.jit_notes(filter.method.as_ref());
    notes.extend(note_on_missing_phases(&selected));
    scope.answer(Totals { compilers: scope.knows_compilations().then(|| compilers.collect()) }, notes)
}

fn compiler_total<'a>(scope: &Scope<'a>, compiler: Option<Compiler>, rows: &[&Compilation]) -> CompilerTotal<'a> {
    let compiled = || rows.iter().filter(|row| row.is_compiled());
    let bytes = |size: fn(&Compilation) -> Option<u32>| sum_known(compiled().map(|row| size(row).map(u64::from)));
    let mut regalloc = BTreeMap::new();
    for attempts in rows.iter().filter_map(|row| row.decisions.as_ref()?.regalloc_attempts) {
        *regalloc.entry(attempts).or_default() += 1;
    }
    CompilerTotal {
        compiler,
        compiled: compiled().count(),
        failed: scope.run.knows(Topic::Failures).then(|| rows.len() - compiled().count()),
        time_ms: sum_known(rows.iter().map(|row| row.duration)),
        bytecode_bytes: bytes(|row| row.bytecode_bytes),
        inlined_bytes: bytes(|row| row.inlined_bytes),
        native_bytes: bytes(|row| row.native_bytes),
        phases: phase_totals(scope, rows),
        regalloc: regalloc
            .into_iter()
            .map(|(attempts, compilations)| RegallocTotal { attempts, compilations })
            .collect(),
    }
}

fn phase_totals<'a>(scope: &Scope<'a>, rows: &[&Compilation]) -> Vec<PhaseTotal<'a>> {
    // One name can occur within several phases, so a total is known by its parent and its name. Its path of positions
    // sorts it behind its parent.
    let mut positions = HashMap::<(Option<usize>, Symbol), usize>::new();
    let (mut totals, mut path) = (Vec::<(Vec<usize>, PhaseTotal<'a>)>::new(), Vec::new());
    for phase in rows.iter().filter_map(|row| row.decisions.as_ref()).flat_map(|decisions| &decisions.phases) {
        path.truncate(phase.depth.into());
        let position = *positions.entry((path.last().copied(), phase.name)).or_insert(totals.len());
        path.push(position);
        if position == totals.len() {
            let total =
                PhaseTotal { phase: scope.text(Some(phase.name)), depth: Some(phase.depth), ..PhaseTotal::default() };
            totals.push((path.clone(), total));
        }
        let total = &mut totals[position].1;
        let made = phase.nodes_after.zip(phase.nodes_before).map(|(after, before)| after.saturating_sub(before).into());
        total.phase_count = sum_known([total.phase_count, Some(1)]);
        total.phase_time_ms = sum_known([total.phase_time_ms, phase.duration]);
        total.nodes_made = sum_known([total.nodes_made, made]);
    }
    totals.sort_by(|a, b| a.0.cmp(&b.0));
    totals.into_iter().map(|(_, total)| total).collect()
}

pub(super) fn note_on_missing_phases(rows: &[&Compilation]) -> Option<String> {
    let lacks_phases = |compiler: &Compiler| {
        let mut its = rows.iter().filter(|row| row.compiler == Some(*compiler) && row.is_attempt()).peekable();
        its.peek().is_some()
            && its.all(|row| row.decisions.as_ref().is_none_or(|decisions| decisions.phases.is_empty()))
    };
    let lacking: Vec<_> =
        [Compiler::C1, Compiler::C2, Compiler::Graal].into_iter().filter(lacks_phases).map(Compiler::name).collect();
    (!lacking.is_empty()).then(|| {
        format!(
            "The inputs have no phases of {}. The compile log has C1's up to JDK 21 and C2's up to JDK 8, and JFR with compiler=all has C2's.",
            lacking.join(" or ")
        )
    })
}
