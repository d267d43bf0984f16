//! Joins the sources that tell of the same JVM, so that each event counts once and all are on one clock.

use crate::identify::identify;
use crate::pairing::{Evidence, evidence};
use crate::{Names, Run, SourceKind};

/// Joins the parts that belong to one JVM. The result is in the order in which the JVMs started.
pub fn merge(mut parts: Vec<Run>, names: &Names) -> Vec<Run> {
    parts.sort_by_key(|part| part.sources.first().map(|source| source.kind));
    let mut runs: Vec<Run> = Vec::new();
    for part in parts {
        match runs.iter_mut().find(|run| evidence(run, &part, names) == Some(Evidence::Certain)) {
            Some(run) => absorb(run, part, names),
            None if part.found_unasked => reject(&mut runs, &part),
            None => runs.push(part),
        }
    }
    join_clear_pairs(&mut runs, names);
    runs.iter_mut().for_each(Run::settle);
    runs.sort_by_key(|run| (run.jvm.started.is_none(), run.jvm.started));
    runs
}

/// Without certainty, two runs are joined only if each is the other's one best match.
fn join_clear_pairs(runs: &mut Vec<Run>, names: &Names) {
    let mut index = 0;
    while index < runs.len() {
        let is_mutual = |&other: &usize| clear_matches(runs, other, names).contains(&index);
        match clear_matches(runs, index, names).into_iter().find(is_mutual) {
            Some(other) => {
                let is_guess = evidence(&runs[index], &runs[other], names) == Some(Evidence::NoneAgainst);
                let mut part = runs.remove(index.max(other));
                let guessed = part.sources.first().filter(|_| is_guess);
                part.notes.extend(guessed.map(|source| {
                    format!("{} is taken to be of this JVM, since nothing in it disagrees.", source.name)
                }));
                index = index.min(other);
                absorb(&mut runs[index], part, names);
            }
            None => index += 1,
        }
    }
    for index in 0..runs.len() {
        if matches(runs, index, names).next().is_some() {
            let advice = "It is unclear which of the other inputs are of this JVM. Name one JVM's files alone, or \
                give the GC log the `time` and `pid` decorators.";
            runs[index].notes.push(advice.to_owned());
        }
    }
}

/// The other runs that may be the same JVM.
fn matches(runs: &[Run], of: usize, names: &Names) -> impl Iterator<Item = (Evidence, usize)> {
    let others = (0..runs.len()).filter(move |&other| other != of);
    others.filter_map(move |other| Some((evidence(&runs[of], &runs[other], names)?, other)))
}

/// The best matches, unless they are rivals. They are none if they fit each other, as a GC log and a safepoint log do.
fn clear_matches(runs: &[Run], of: usize, names: &Names) -> Vec<usize> {
    let found: Vec<_> = matches(runs, of, names).collect();
    let strongest = found.iter().map(|&(evidence, _)| evidence).max();
    let best: Vec<usize> = found.iter().filter(|found| Some(found.0) == strongest).map(|found| found.1).collect();
    let fits_earlier =
        |at: usize| best[..at].iter().all(|&other| evidence(&runs[best[at]], &runs[other], names).is_some());
    if (0..best.len()).all(fits_earlier) { best } else { Vec::new() }
}

fn reject(runs: &mut [Run], part: &Run) {
    for run in runs.iter_mut().filter(|run| run.jvm.pid == part.jvm.pid) {
        let names = part.sources.iter().map(|source| &source.name);
        run.notes.extend(names.map(|name| format!("Left out {name}: it is from another JVM that had the same pid.")));
    }
}

fn absorb(run: &mut Run, mut part: Run, names: &Names) {
    if part.sources.iter().map(|source| source.kind).min() < run.sources.iter().map(|source| source.kind).min() {
        std::mem::swap(run, &mut part);
    }
    if let Some((ours, theirs)) = run.jvm.started.zip(part.jvm.started) {
        // A journal has clock times, and only a rough idea of the moment from which the JVM counts its uptime.
        let is_rough = part.clock_starts_late || part.sources.iter().all(|source| source.kind == SourceKind::Journal);
        if is_rough && (!run.clock_starts_late || ours <= theirs && part.clock_starts_late) {
            part.move_clock_to(ours);
            part.clock_starts_late = run.clock_starts_late;
        } else if run.clock_starts_late {
            run.move_clock_to(theirs);
            run.clock_starts_late = part.clock_starts_late;
        }
    }
    run.jit_covered = match (run.compilations.known(), part.compilations.known()) {
        (Some(_), Some(_)) => run.jit_covered.zip(part.jit_covered).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))),
        _ => run.jit_covered.or(part.jit_covered),
    };
    run.clock_starts_late |= part.clock_starts_late;
    run.jvm.absorb(part.jvm);
    run.sources.extend(part.sources);
    run.notes.extend(part.notes);
    run.jit_gaps.extend(part.jit_gaps);
    run.topics.extend(part.topics);
    let mut rows = part.compilations.into_rows_for(&mut run.compilations);
    identify(&mut rows, run, names);
    run.add_compilations(rows);
    run.traps.unite(part.traps, |trap| (trap.compilation.number, trap.frames.first().map(|frame| frame.bci)));
    run.queue_levels.unite(part.queue_levels, |row| (row.at, row.compiler));
    run.jit_totals.unite(part.jit_totals, |row| row.at);
    // Samples of all threads at a known period tell more than JFR's.
    if part.sample_period.is_some() && run.sample_period.is_none() || run.cpu_samples.is_empty() {
        (run.cpu_samples, run.sample_period) = (part.cpu_samples, part.sample_period);
    } else if part.sample_period == run.sample_period {
        run.cpu_samples.unite(part.cpu_samples, |row| row.at);
    }
    run.throttling.unite(part.throttling, |row| row.at);
    run.class_counts.unite(part.class_counts, |row| row.at);
    run.waits.unite(part.waits, |row| (row.start, row.thread));
    run.wait_threshold = run.wait_threshold.max(part.wait_threshold);
    run.given_up.extend(part.given_up);
    run.resident_code.unite(part.resident_code, |row| (row.seen, row.address));
    run.lost_events = run.lost_events.max(part.lost_events);
    run.invalidations.unite(part.invalidations, |row| row.compilation);
    run.excluded.extend(part.excluded);
    run.is_unfinished |= part.is_unfinished;
    run.traced_until = run.traced_until.max(part.traced_until);
    // A probe sees every unloading, and a log only some, under ids that cannot be matched with the probe's.
    if part.unloads.iter().any(|row| row.compilation.is_none()) {
        run.unloads = part.unloads;
    } else {
        run.unloads.unite(part.unloads, |row| row.compilation);
    }
    run.code_cache.unite(part.code_cache, |row| (row.at, row.free_bytes));
    run.gc.unite(part.gc);
}
