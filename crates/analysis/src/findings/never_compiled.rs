//! Hot code stays in the interpreter.

use jitlens_model::MethodId;

use super::stake::Stake;
use super::{Finding, Kind, Needs};
use crate::cpu::{Place, WeighedCall};
use crate::evidence::Evidence;
use crate::statistics::group;
use crate::units::{count, percent};

pub const KIND: Kind = Kind {
    id: "never-compiled",
    needs: Needs::Profiles,
    causes: &["jit-restricted", "code-cache-pressure", "compile-failure"],
    find,
};

/// HotSpot compiles no method with more bytes of bytecode.
pub const HUGE: u64 = 8000;
/// Of the samples in the run's second half: in one method, or where the samples name none, in all.
const LATE_SHARE_OF_ONE: f64 = 0.1;
const LATE_SHARE_OF_ALL: f64 = 0.5;

const SPLIT: &str = "Split it into methods of under 8,000 bytes, or add -XX:-DontCompileHugeMethods.";

fn find(evidence: &Evidence<'_>) -> Vec<Finding> {
    let (scope, profile) = (&evidence.scope, evidence.heat.profile.as_ref());
    let is_compiled = |method| scope.run.compilations.iter().any(|row| row.method == method && row.is_compiled());
    let interpreted =
        profile.map_or(0, |profile| profile.samples.iter().filter(|sample| sample.place == Place::Interpreter).count());
    let late = evidence.late_shares(Place::Interpreter);
    let by_calls = |(callee, calls): (MethodId, Vec<WeighedCall<'_>>)| {
        let samples = Some(evidence.heat.of_method(callee)).filter(|&own| own > 0).unwrap_or(interpreted);
        let finding = Stake::of(evidence, &calls, samples as f64)
            .finding(true, "the interpreter")
            .filter(|_| !is_compiled(callee))?;
        let (why, advice) = match calls[0].call.callee_bytes.filter(|&bytes| u64::from(bytes) > HUGE) {
            Some(bytes) => (
                format!("it has {} bytes of bytecode, and HotSpot compiles at most 8,000", count(bytes as usize)),
                SPLIT,
            ),
            None => (
                "a CompileCommand excludes it".to_owned(),
                "Remove that -XX:CompileCommand=exclude, or its line in the command file.",
            ),
        };
        // Our own samples do not say which method the interpreter ran, so the calls must be many too, or the
        // interpreter must have most of the time.
        let is_called_often = calls.iter().filter_map(|found| found.count).map(u64::from).sum::<u64>() >= 5000
            || late.iter().any(|&(_, share)| share >= LATE_SHARE_OF_ALL);
        let finding =
            Finding { severity: if is_called_often { finding.severity } else { super::Severity::Info }, ..finding };
        Some(Finding {
            evidence: format!("Hot code calls it, and it runs in the interpreter: {why}."),
            advice: advice.to_owned(),
            ..finding.in_method(evidence, callee, 0)
        })
    };
    let is_barred = |found: &WeighedCall<'_>| {
        found.call.callee_bytes.map(u64::from) > Some(HUGE) || scope.run.excluded.contains(&found.call.callee)
    };
    let barred = group(evidence.refusals.iter().copied().filter(is_barred), |found| found.call.callee);
    let mut found: Vec<Finding> = barred.into_iter().filter_map(by_calls).collect();
    let is_explained = found.iter().any(|finding| finding.severity > super::Severity::Info)
        || super::jit_restricted::restriction(scope).is_some();
    let exclusion = scope
        .run
        .jvm
        .flags
        .iter()
        .find(|flag| flag.starts_with("-XX:CompileCommand=exclude") || flag.starts_with("-XX:CompileOnly"));
    let is_calm = crate::warmup::settling(scope).is_none_or(|(_, is_busy)| !is_busy);
    for (method, share) in late.iter().copied().filter(|_| !is_explained) {
        let finding = Finding {
            cost: format!("{} of CPU samples in the second half of the run.", percent(share)),
            ..Finding::new(true, share)
        };
        found.extend(match method {
            Some(method) => (share >= LATE_SHARE_OF_ONE && !is_compiled(method)).then(|| Finding {
                evidence: "It still runs in the interpreter long after the start.".to_owned(),
                advice: format!("If it has over 8,000 bytes of bytecode: {SPLIT} Otherwise look for a CompileCommand that excludes it."),
                ..finding.in_method(evidence, method, 0)
            }),
            None => (share >= LATE_SHARE_OF_ALL && is_calm).then(|| Finding {
                evidence: "The interpreter is still busy after the compilers have gone quiet.".to_owned(),
                advice: exclusion.map_or("Try -XX:-DontCompileHugeMethods. JFR's samples name the method.".to_owned(), |flag| format!("Remove {flag}.")),
                subject: exclusion.cloned(),
                ..finding
            }),
        });
    }
    found
}
