//! The report's methods, and the events by which it narrows their table to a stretch of time.

use std::cmp::Reverse;

use hashbrown::HashMap;
use jitlens_model::{MethodId, Nanos, Outcome, Uptime};
use serde::Serialize;

use crate::axis::Axis;
use crate::evidence::Evidence;
use crate::findings::Finding;
use crate::statistics::keep_top;
use crate::units::count;

/// A position in `methods`, a start in seconds, a tier, milliseconds, native bytes, and whether it failed.
type CompilationRow = (usize, Option<f64>, Option<u8>, Option<f64>, Option<u32>, bool);
/// A position in `methods`, a moment in seconds, and how many there were in the step of time that begins then.
type Occurrences = (usize, Option<f64>, usize);

#[derive(Debug, Serialize)]
pub struct Methods<'a> {
    /// A class, a name and parameters; those that matter most come first.
    pub methods: Vec<(&'a str, &'a str, Option<String>)>,
    pub compilations: Option<Vec<CompilationRow>>,
    pub traps: Option<Vec<Occurrences>>,
    pub samples: Option<Vec<Occurrences>>,
}

/// In as fine steps of time as `most` rows allow.
fn occurrences(span: Option<(Uptime, Uptime)>, events: Vec<(usize, Option<Uptime>)>, most: usize) -> Vec<Occurrences> {
    let in_steps = |steps: usize| {
        let axis = span.map(|span| Axis::over(span, Nanos::from_millis(1), steps));
        let mut counts = HashMap::<(usize, Option<Uptime>), usize>::new();
        let start = |at: Option<Uptime>| {
            axis.zip(at).map(|(axis, at)| axis.start(((at - axis.from).0.max(0) / axis.step.0) as usize))
        };
        events.iter().for_each(|&(method, at)| *counts.entry((method, start(at))).or_default() += 1);
        (counts.len() <= most || steps == 1).then_some(counts)
    };
    let mut rows: Vec<_> = [20_000, 1000, 100, 10, 1].into_iter().find_map(in_steps).into_iter().flatten().collect();
    rows.sort_unstable();
    rows.into_iter().map(|((method, at), count)| (method, at.map(|at| at.0.seconds()), count)).collect()
}

/// Also gives the methods' ids.
pub fn methods<'a>(
    evidence: &Evidence<'a>,
    findings: &[Finding],
    most_methods: usize,
    most_events: usize,
    left_out: &mut Vec<String>,
) -> (Methods<'a>, Vec<MethodId>) {
    let (scope, heat) = (&evidence.scope, &evidence.heat);
    let attempts = || scope.compilations().filter(|row| row.is_attempt());
    let traps = || {
        scope
            .run
            .traps
            .iter()
            .filter(|trap| scope.window.contains(trap.at))
            .filter_map(|trap| Some((trap.frames.first()?.method, trap.at)))
    };
    // A trap counts as 10 ms of compiling.
    let mut effort = HashMap::<MethodId, Nanos>::new();
    let of_attempts =
        attempts().map(|row| (row.method, row.duration.unwrap_or_default() + Nanos(row.tier.unwrap_or(0).into())));
    let named =
        heat.methods().chain(findings.iter().filter_map(|finding| finding.method)).map(|method| (method, Nanos::ZERO));
    of_attempts
        .chain(traps().map(|(method, _)| (method, Nanos::from_millis(10))))
        .chain(named)
        .for_each(|(method, time)| *effort.entry(method).or_default() += time);
    let rank = |&(id, time): &(MethodId, Nanos)| {
        (
            Reverse((findings.iter().any(|finding| finding.method == Some(id)), heat.of_method(id), time)),
            scope.names.method(id),
        )
    };
    let mut ranked: Vec<_> = effort.into_iter().map(|method| (rank(&method), method.0)).collect();
    left_out.extend((ranked.len() > most_methods).then(|| {
        format!("The table has the {} of {} methods that matter most.", count(most_methods), count(ranked.len()))
    }));
    keep_top(&mut ranked, most_methods, |a, b| a.0.cmp(&b.0));
    let ids: Vec<MethodId> = ranked.into_iter().map(|(_, id)| id).collect();
    let positions: HashMap<MethodId, usize> = ids.iter().copied().zip(0..).collect();

    let mut compilations: Vec<_> = attempts().filter_map(|row| Some((*positions.get(&row.method)?, row))).collect();
    left_out.extend((compilations.len() > most_events).then(|| {
        format!(
            "The table has only the methods that matter most, with about {} of {} compilations.",
            count(most_events),
            count(compilations.len())
        )
    }));
    compilations.sort_by_key(|&(position, _)| position);
    // A method has all of its compilations or none.
    let cut = compilations.get(most_events).map_or(usize::MAX, |&(position, _)| position);
    let rows = compilations.into_iter().take_while(|&(position, _)| position < cut).map(|(position, row)| {
        (
            position,
            row.at().map(|at| at.0.seconds()),
            row.tier,
            row.duration.map(Nanos::millis),
            row.native_bytes,
            row.outcome == Outcome::Failed,
        )
    });
    let placed = |events: &mut dyn Iterator<Item = (MethodId, Option<Uptime>)>| {
        occurrences(
            scope.span(),
            events
                .filter_map(|(method, at)| Some((*positions.get(&method).filter(|&&position| position < cut)?, at)))
                .collect(),
            most_events,
        )
    };
    let name = |&id| {
        let method = scope.names.method(id);
        (method.class, method.name, method.parameters().map(|parameters| parameters.join(", ")))
    };
    let methods = Methods {
        methods: ids.iter().take(cut).map(name).collect(),
        compilations: scope.knows_compilations().then(|| rows.collect()),
        traps: scope.run.traps.known().map(|_| placed(&mut traps())),
        samples: heat.profile.as_ref().map(|profile| {
            placed(&mut profile.samples.iter().filter_map(|sample| Some((sample.method?, Some(sample.at)))))
        }),
    };
    (methods, ids.into_iter().take(cut).collect())
}
