//! An exception is part of the normal flow: one of the JVM's own checks fails, or code makes one, again and again.

use jitlens_model::{Compilation, Frame, MethodId, MethodName, Symbol};

use super::stake::{Stake, of_method};
use super::{Finding, Kind, Needs};
use crate::cpu::WeighedCall;
use crate::evidence::Evidence;
use crate::statistics::group;
use crate::units::{count, percent};

pub const KIND: Kind = Kind { id: "hot-throw", needs: Needs::CompileLog, causes: &[], find };

/// While the method was profiled, or as traps afterwards.
const LEAST_PROFILED: u32 = 50;
const LEAST_TRAPS: usize = 500;
const LEAST_MADE: u32 = 1000;
/// Of CPU time, and of all the calls that the final code had seen.
const RUNTIME_SHARE: f64 = 0.3;
const CALL_SHARE: f64 = 0.002;

const CHECKS: [(&str, &str, &str); 5] = [
    ("null_check", "NullPointerException", "Test for null"),
    ("range_check", "ArrayIndexOutOfBoundsException", "Compare the index with the length"),
    ("div0_check", "ArithmeticException", "Test the divisor for zero"),
    ("class_check", "ClassCastException", "Test with instanceof"),
    ("array_check", "ArrayStoreException", "Test the element's class"),
];

/// With -XX:-OmitStackTraceInFastThrow, each throw is a trap that keeps the code.
pub fn is_throw(reason: &str, action: &str) -> bool {
    action == "none" && CHECKS.iter().any(|check| check.0 == reason)
}

fn find(evidence: &Evidence<'_>) -> Vec<Finding> {
    let scope = &evidence.scope;
    let finding = |site: Frame, reason: Symbol, code: Vec<&Compilation>, how_often: String| {
        let (_, exception, test) = CHECKS.iter().find(|check| check.0 == scope.names.text(reason))?;
        let samples = code.iter().map(|code| evidence.heat.of_code(code)).sum();
        Some(Finding {
            evidence: format!("It throws {exception} at bci {} as a matter of course: {how_often}.", site.bci),
            advice: format!("{test} first, instead of catching the exception."),
            ..of_method(evidence, samples, site.method, site.bci)
        })
    };
    let in_code = evidence.finals.iter().flat_map(|&code| {
        code.decisions.iter().flat_map(|decisions| &decisions.hot_throws).map(move |throw| (code, throw))
    });
    let often = in_code.filter(|(_, throw)| throw.count.is_none_or(|count| count >= LEAST_PROFILED));
    let profiled =
        group(often, |(_, throw)| (throw.site, throw.reason)).into_iter().filter_map(|((site, reason), rows)| {
            let times = rows[0]
                .1
                .count
                .map_or("more often than the profile can count".to_owned(), |times| format!("{times} times"));
            finding(site, reason, rows.iter().map(|row| row.0).collect(), format!("{times} while it was profiled"))
        });
    let traps = scope.run.traps.iter().filter(|trap| {
        scope.window.contains(trap.at) && is_throw(scope.names.text(trap.reason), scope.names.text(trap.action))
    });
    let trapped = group(traps, |trap| (trap.frames.first().copied(), trap.reason))
        .into_iter()
        .filter(|(_, traps)| traps.len() >= LEAST_TRAPS);
    let trapped = trapped.filter_map(|((site, reason), traps)| {
        let found = finding(site?, reason, Vec::new(), format!("{} traps into the interpreter", count(traps.len())))?;
        Some(Finding {
            evidence: found.evidence,
            advice: found.advice,
            ..super::repeated_deopt::of_storm(evidence, site?, traps.len())
        })
    });
    profiled.chain(trapped).chain(made(evidence)).collect()
}

/// Filling in a stack trace and finding the handler are both the work of the JVM's runtime.
fn made<'a>(evidence: &Evidence<'a>) -> Vec<Finding> {
    let (names, heat) = (evidence.scope.names, &evidence.heat);
    let is_exceptions = |method| ["Exception", "Error"].iter().any(|end| names.method(method).class.ends_with(end));
    let is_making = |found: &WeighedCall<'_>| {
        found.count >= Some(LEAST_MADE)
            && is_exceptions(found.call.callee)
            && !is_exceptions(found.caller())
            && ["<init>", "forInputString"].contains(&names.method(found.call.callee).name)
    };
    let is_busy = |code: &&&Compilation| {
        code.calls().iter().any(|call| call.count >= Some(LEAST_MADE) && is_exceptions(call.callee))
    };
    let calls = evidence.finals.iter().filter(is_busy).flat_map(|code| heat.calls(code)).filter(is_making);
    let in_runtime = heat
        .profile
        .as_ref()
        .filter(|profile| profile.knows_all_code())
        .and_then(|profile| profile.totals().share.other);
    let judge = |((_, exception), calls): ((MethodId, MethodId), Vec<WeighedCall<'a>>)| {
        let (stake, busiest) = (Stake::of(evidence, &calls, 0.), *calls.iter().max_by_key(|found| found.count)?);
        let finding = match in_runtime {
            Some(share) => Finding {
                cost: format!("Part of the {} of CPU time in the JVM's runtime.", percent(share)),
                ..Finding::new(share >= RUNTIME_SHARE && stake.share_of_calls(evidence) >= CALL_SHARE, share / 2.)
            },
            None => stake.finding(true, "")?,
        };
        let site = users_site(evidence, busiest);
        Some(Finding {
            evidence: format!("It makes a {} as a matter of course: {} times while it was profiled.", names.method(exception).simple_class(), count(busiest.count? as usize)),
            advice: "Return a value for the expected case, or check the input first. If it must throw, make the exception without a stack trace.".to_owned(),
            ..finding.in_method(evidence, site.method, site.bci)
        })
    };
    group(calls, |found| (found.caller(), found.call.callee)).into_iter().filter_map(judge).collect()
}

/// Where the JDK throws, as `Integer.parseInt` does, the user's call that leads there most often.
fn users_site<'a>(evidence: &Evidence<'a>, first: WeighedCall<'a>) -> Frame {
    let busiest_call = |inner: &WeighedCall<'a>| {
        evidence
            .refusals
            .iter()
            .copied()
            .filter(|outer| outer.call.callee == inner.code.method)
            .max_by_key(|outer| outer.count)
    };
    let calls = std::iter::successors(Some(first), busiest_call).take(4);
    let mut sites = calls.flat_map(|found| {
        found.code.path_of(found.call).map(move |call| Frame { method: found.code.caller_of(call), bci: call.bci })
    });
    sites
        .find(|site| !MethodName::is_jdks(evidence.scope.names.method(site.method).class))
        .unwrap_or(Frame { method: first.caller(), bci: first.call.bci })
}
