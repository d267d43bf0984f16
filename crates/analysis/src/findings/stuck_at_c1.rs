//! A hot method ends up in C1's code.

use hashbrown::HashMap;
use jitlens_model::{Compilation, MethodId, Outcome};

use super::stake::of_method;
use super::{Finding, Kind, Needs};
use crate::cpu::Place;
use crate::evidence::Evidence;
use crate::statistics::group;
use crate::units::{percent, uptime};

pub const KIND: Kind = Kind {
    id: "stuck-at-c1",
    needs: Needs::Failures,
    causes: &["code-cache-pressure", "compile-failure", "compiler-backlog"],
    find,
};

/// A smaller method goes to tier 1 because C2 could do no better.
const TRIVIAL_BYTES: u32 = 35;
/// Of the samples in the run's second half.
const LATE_SHARE: f64 = 0.1;

fn find(evidence: &Evidence<'_>) -> Vec<Finding> {
    let scope = &evidence.scope;
    if super::jit_restricted::restriction(scope).is_some() || !KIND.needs.are_met(evidence) {
        return Vec::new();
    }
    let late: HashMap<_, _> =
        evidence.late_shares(Place::C1).into_iter().filter_map(|(method, share)| Some((method?, share))).collect();
    let at_tier_1 =
        scope.run.compilations.iter().filter(|row| row.tier == Some(1) && row.bytecode_bytes > Some(TRIVIAL_BYTES));
    let suspects: hashbrown::HashSet<MethodId> = at_tier_1.map(|row| row.method).chain(late.keys().copied()).collect();
    let judge = |(method, rows): (MethodId, Vec<&Compilation>)| {
        let last = rows.iter().rfind(|row| row.is_compiled())?;
        let reaches_c2 = rows
            .iter()
            .any(|row| row.tier == Some(4) && row.outcome != Outcome::Failed && row.outcome != Outcome::Stale);
        let was_given_up = last.tier == Some(1)
            && last.bytecode_bytes > Some(TRIVIAL_BYTES)
            && rows.iter().any(|row| matches!(row.tier, Some(2..)));
        let share = late
            .get(&method)
            .filter(|&&share| share >= LATE_SHARE && last.bytecode_bytes.is_none_or(|bytes| bytes > TRIVIAL_BYTES));
        (!reaches_c2 && (was_given_up || share.is_some())).then_some(())?;
        let (why, advice) = match rows.iter().rfind(|row| row.tier == Some(4)).and_then(|row| scope.text(row.failure)) {
            Some(reason) => {
                (format!("C2 failed on it ({reason})"), "Split the method, so that C2 can compile its parts.")
            }
            None if was_given_up => (
                "the JVM has given up on C2 for it".to_owned(),
                "Remove any compiler directive that excludes it from C2. If there is none, it was deoptimized too often: see `jitlens method`.",
            ),
            None => (
                "C2 never got to it".to_owned(),
                "Remove any flag that raises the Tier4 thresholds or any directive that excludes it from C2, and make sure that the code cache has room.",
            ),
        };
        let late = share
            .map(|&share| format!(" It has {} of the samples in the second half of the run.", percent(share)))
            .unwrap_or_default();
        Some(Finding {
            evidence: format!("It has run as C1's code since {}, and {why}.{late}", uptime(last.ready())),
            advice: advice.to_owned(),
            at_ms: last.ready(),
            ..of_method(evidence, evidence.heat.of_method(method), method, 0)
        })
    };
    let rows = scope.run.compilations.iter().filter(|row| !suspects.is_empty() && suspects.contains(&row.method));
    group(rows, |row| row.method).into_iter().filter_map(judge).collect()
}
