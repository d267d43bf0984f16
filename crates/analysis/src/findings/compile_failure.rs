//! A compiler gave up on a method, and no later attempt at that tier succeeded.

use jitlens_model::{Compilation, MethodId, Outcome};

use super::stake::of_method;
use super::{Finding, Kind, Needs};
use crate::code_cache::is_for_room;
use crate::evidence::Evidence;
use crate::statistics::group;
use crate::units::counted;

pub const KIND: Kind = Kind { id: "compile-failure", needs: Needs::Failures, causes: &["code-cache-pressure"], find };

/// Parts of the reasons that say nothing against the method: the JVM tries again, or is exiting.
const PASSING: [&str; 8] =
    ["concurrent class loading", "dependenc", "jvmti", "shutdown", "call site target", "stale", "dtrace", "redefin"];

fn find(evidence: &Evidence<'_>) -> Vec<Finding> {
    let scope = &evidence.scope;
    let is_lasting =
        |reason: &str| !is_for_room(reason) && !PASSING.iter().any(|part| reason.to_lowercase().contains(part));
    let failures = scope
        .run
        .compilations
        .iter()
        .filter(|row| row.outcome == Outcome::Failed && scope.text(row.failure).is_some_and(is_lasting));
    let judge = |(method, failed): (MethodId, Vec<&Compilation>)| {
        let last = failed[failed.len() - 1];
        let mends = |row: &Compilation| {
            row.method == method
                && row.is_compiled()
                && row.at() >= last.at()
                && (row.tier == Some(4) || last.tier < Some(4))
        };
        let reason = scope.text(last.failure).filter(|_| !scope.run.compilations.iter().any(mends))?;
        let advice = if reason.contains("nodes") {
            "Split the method, or raise -XX:MaxNodeLimit from its default of 80000."
        } else if reason.contains("OSR") {
            "Move the loop into a method of its own, and keep its call out of the middle of an expression."
        } else {
            "Split the method into smaller ones."
        };
        let compiler = last.compiler.map_or("The compiler", |compiler| compiler.name());
        Some(Finding {
            evidence: format!(
                "{compiler} gave up on it in {}: {reason}. It stays at a lower tier.",
                counted(failed.len(), "attempt")
            ),
            advice: advice.to_owned(),
            at_ms: failed[0].at(),
            ..of_method(evidence, evidence.heat.of_method(method), method, 0)
        })
    };
    group(failures, |row| row.method).into_iter().filter_map(judge).collect()
}
