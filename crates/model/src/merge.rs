//! Finds the sources that tell of the same JVM, and joins them so that each event counts once.

use crate::{Nanos, Run, SourceKind};

/// Two sources date a JVM's start this far apart at most.
const START_TOLERANCE: Nanos = Nanos::from_millis(1000);

/// Joins the parts that belong to one JVM. The result is in the order in which the JVMs started.
pub fn merge(mut parts: Vec<Run>) -> Vec<Run> {
    parts.sort_by_key(|part| part.sources.first().map(|source| source.kind));
    let mut runs: Vec<Run> = Vec::new();
    for part in parts {
        match runs.iter_mut().find(|run| is_same_jvm(run, &part)) {
            Some(run) => absorb(run, part),
            None if part.found_unasked => reject(&mut runs, &part),
            None => runs.push(part),
        }
    }
    runs.iter_mut().for_each(Run::settle);
    runs.sort_by_key(|run| (run.jvm.started.is_none(), run.jvm.started));
    runs
}

fn reject(runs: &mut [Run], part: &Run) {
    for run in runs.iter_mut().filter(|run| run.jvm.pid == part.jvm.pid) {
        let names = part.sources.iter().map(|source| &source.name);
        run.notes.extend(names.map(|name| format!("Left out {name}: it is from another JVM that had the same pid.")));
    }
}

fn is_same_jvm(run: &Run, part: &Run) -> bool {
    let (ours, theirs) = (&run.jvm, &part.jvm);
    // Two compile logs date the start by the same clock, and JVMs in containers often share a pid.
    let both_main = run.has_source(SourceKind::CompileLog) && part.has_source(SourceKind::CompileLog);
    let tolerance = if both_main { Nanos::ZERO } else { START_TOLERANCE };
    let starts_apart = ours.started.zip(theirs.started).is_some_and(|(a, b)| (a - b).abs() > tolerance);
    ours.pid.is_some() && ours.pid == theirs.pid && !starts_apart && !compilations_differ(run, part)
}

/// Whether the two give one compile id to different methods, or to tasks at different times.
fn compilations_differ(run: &Run, part: &Run) -> bool {
    part.compilations.iter().any(|theirs| {
        let Some(ours) = theirs.id.and_then(|id| run.compilation(id)) else { return false };
        let begun_before_queued = ours.queued.zip(theirs.start).is_some_and(|(queued, start)| start < queued);
        let begun_after_installed = ours.installed().zip(theirs.start).is_some_and(|(done, start)| done < start);
        ours.method != theirs.method || begun_before_queued || begun_after_installed
    })
}

fn absorb(run: &mut Run, part: Run) {
    run.jvm.absorb(part.jvm);
    run.sources.extend(part.sources);
    run.notes.extend(part.notes);
    for row in part.compilations.into_rows_for(&mut run.compilations) {
        run.add_compilation(row);
    }
    run.traps.unite(part.traps, |trap| (trap.compilation.number, trap.frames.first().copied()));
    run.invalidations.unite(part.invalidations, |row| row.compilation);
    run.dependency_failures.unite(part.dependency_failures, |row| (row.at, row.kind, row.witness));
    run.unloads.unite(part.unloads, |row| row.compilation);
    run.code_cache.unite(part.code_cache, |row| (row.at, row.free_bytes));
}
