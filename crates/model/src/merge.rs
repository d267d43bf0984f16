//! Joins the sources that tell of the same JVM, so that each event counts once and all are on one clock.

use crate::Run;
use crate::pairing::{Evidence, evidence};

/// Joins the parts that belong to one JVM. The result is in the order in which the JVMs started.
pub fn merge(mut parts: Vec<Run>) -> Vec<Run> {
    parts.sort_by_key(|part| part.sources.first().map(|source| source.kind));
    let mut runs: Vec<Run> = Vec::new();
    for part in parts {
        match runs.iter_mut().find(|run| evidence(run, &part) == Some(Evidence::Certain)) {
            Some(run) => absorb(run, part),
            None if part.found_unasked => reject(&mut runs, &part),
            None => runs.push(part),
        }
    }
    join_clear_pairs(&mut runs);
    runs.iter_mut().for_each(Run::settle);
    runs.sort_by_key(|run| (run.jvm.started.is_none(), run.jvm.started));
    runs
}

/// Without certainty, two runs are joined only if each is the other's one best match.
fn join_clear_pairs(runs: &mut Vec<Run>) {
    let mut index = 0;
    while index < runs.len() {
        let is_mutual = |&other: &usize| clear_matches(runs, other).contains(&index);
        match clear_matches(runs, index).into_iter().find(is_mutual) {
            Some(other) => {
                let part = runs.remove(index.max(other));
                index = index.min(other);
                absorb(&mut runs[index], part);
            }
            None => index += 1,
        }
    }
    for index in 0..runs.len() {
        if matches(runs, index).next().is_some() {
            let advice = "It is unclear which of the other inputs are of this JVM. Name one JVM's files alone, or \
                give the GC log the `time` and `pid` decorators.";
            runs[index].notes.push(advice.to_owned());
        }
    }
}

/// The other runs that may be the same JVM.
fn matches(runs: &[Run], of: usize) -> impl Iterator<Item = (Evidence, usize)> {
    let others = (0..runs.len()).filter(move |&other| other != of);
    others.filter_map(move |other| Some((evidence(&runs[of], &runs[other])?, other)))
}

/// The best matches, unless they are rivals. They are none if they fit each other, as a GC log and a safepoint log do.
fn clear_matches(runs: &[Run], of: usize) -> Vec<usize> {
    let found: Vec<_> = matches(runs, of).collect();
    let strongest = found.iter().map(|&(evidence, _)| evidence).max();
    let best: Vec<usize> = found.iter().filter(|found| Some(found.0) == strongest).map(|found| found.1).collect();
    let fits_earlier = |at: usize| best[..at].iter().all(|&other| evidence(&runs[best[at]], &runs[other]).is_some());
    if (0..best.len()).all(fits_earlier) { best } else { Vec::new() }
}

fn reject(runs: &mut [Run], part: &Run) {
    for run in runs.iter_mut().filter(|run| run.jvm.pid == part.jvm.pid) {
        let names = part.sources.iter().map(|source| &source.name);
        run.notes.extend(names.map(|name| format!("Left out {name}: it is from another JVM that had the same pid.")));
    }
}

fn absorb(run: &mut Run, mut part: Run) {
    if let Some((ours, theirs)) = run.jvm.started.zip(part.jvm.started) {
        if part.clock_starts_late && (!run.clock_starts_late || ours <= theirs) {
            part.move_clock_to(ours);
            part.clock_starts_late = run.clock_starts_late;
        } else if run.clock_starts_late {
            run.move_clock_to(theirs);
            run.clock_starts_late = part.clock_starts_late;
        }
    }
    run.clock_starts_late |= part.clock_starts_late;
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
    run.gc.unite(part.gc);
}
