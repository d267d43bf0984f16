//! One of the JVM's own checks fails again and again, so an exception is part of the normal flow.

use jitlens_model::{Compilation, Frame, Symbol};

use super::stake::of_method;
use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::statistics::group;
use crate::units::count;

pub const KIND: Kind = Kind { id: "hot-throw", needs: Needs::CompileLog, causes: &[], find };

/// While the method was profiled, or as traps afterwards.
const LEAST_PROFILED: u32 = 50;
const LEAST_TRAPS: usize = 500;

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
    profiled.chain(trapped).collect()
}
