//! A method keeps trapping: its code is thrown away again and again, or is kept and left at every turn.

use jitlens_model::{Frame, MethodId, Nanos, Trap};

use super::stake::of_method;
use super::{Finding, Kind, Needs};
use crate::deopts::{Comebacks, fatal_traps, reasons};
use crate::evidence::Evidence;
use crate::statistics::{group, tally};
use crate::units::{count, counted, duration, percent, uptime};

pub const KIND: Kind = Kind { id: "repeated-deopt", needs: Needs::Traps, causes: &["hot-throw"], find };

/// A method that is warming up loses its code a few times.
const LEAST_ROUNDS: usize = 8;
/// One new case discards all the code that the method is inlined into, within about this time.
const ONE_ROUND: Nanos = Nanos::from_millis(20);
const LEAST_TRAPS_OF_STORM: usize = 1000;
/// About the least that a trap takes.
const TRAP: Nanos = Nanos(5000);

pub fn of_storm(evidence: &Evidence<'_>, site: Frame, traps: usize) -> Finding {
    let time = Nanos(TRAP.0.saturating_mul(traps as i64));
    let share = evidence.share_of_run(time).unwrap_or(0.);
    let cost = format!("At some 5 µs a trap, {} ({} of the run) or more.", duration(time), percent(share));
    Finding { cost, ..Finding::new(share >= 0.002, share) }.in_method(evidence, site.method, site.bci)
}

fn find(evidence: &Evidence<'_>) -> Vec<Finding> {
    let (scope, fatal) = (&evidence.scope, std::cell::LazyCell::new(|| fatal_traps(&evidence.scope)));
    let comebacks = std::cell::LazyCell::new(|| Comebacks::of(scope));
    let judge = |(method, traps): (MethodId, Vec<&Trap>)| {
        let (last, reason) = (traps[traps.len() - 1], tally(scope.names, traps.iter().map(|trap| trap.reason))[0].name);
        let why = reasons::explain(reason).map_or(reason.to_owned(), |plain| format!("{plain} ({reason})"));
        let period = format!("from {} to {}", uptime(traps[0].at), uptime(last.at));
        if traps.len() >= LEAST_TRAPS_OF_STORM {
            return Some(Finding {
                evidence: format!("It trapped {} times {period}, and the JVM keeps the code: {why}.", count(traps.len())),
                advice: "Move the code that traps into a method of its own. If the JVM has stopped recompiling it, raise -XX:PerMethodRecompilationCutoff and -XX:PerBytecodeRecompilationCutoff.".to_owned(),
                at_ms: traps[0].at,
                ..of_storm(evidence, last.frames[0], traps.len())
            });
        }
        let discarding: Vec<&Trap> = traps.iter().copied().filter(|&trap| fatal.has(trap)).collect();
        let rounds = discarding.chunk_by(|a, b| a.at.zip(b.at).is_some_and(|(a, b)| b - a < ONE_ROUND)).count();
        (rounds >= LEAST_ROUNDS).then_some(())?;
        let code = || discarding.iter().filter_map(|trap| Some((scope.run.compilation(trap.compilation)?, trap.at)));
        let (cost, hosts) =
            (comebacks.cost(code()), group(code().map(|(code, _)| code.method).chain([method]), |&host| host));
        let finding = of_method(
            evidence,
            hosts.keys().map(|&host| evidence.heat.of_method(host)).sum(),
            method,
            last.frames[0].bci,
        );
        let lost = cost.away_from_top_tier_ms.zip(cost.recompile_ms).filter(|_| cost.discarded > 0);
        Some(Finding {
            severity: if last.at >= evidence.middle() { finding.severity } else { super::Severity::Info },
            evidence: format!("Its traps threw away {} in {rounds} rounds {period}, mostly because {why}.", counted(discarding.len(), "compilation")),
            cost: lost.map_or(finding.cost.clone(), |(away, compiling)| format!("{} away from the top tier, {} of it recompiling.", duration(away), duration(compiling))),
            advice: "Let it meet all of its cases early, in a warm-up, or replace the branches that are taken one after the other by a table.".to_owned(),
            at_ms: traps[0].at,
            ..finding
        })
    };
    let is_other =
        |trap: &&Trap| !super::hot_throw::is_throw(scope.names.text(trap.reason), scope.names.text(trap.action));
    let traps = scope
        .run
        .traps
        .iter()
        .filter(|trap| scope.window.contains(trap.at) && !trap.frames.is_empty())
        .filter(is_other);
    group(traps, |trap| trap.frames[0].method)
        .into_iter()
        .filter(|(_, traps)| traps.len() >= LEAST_ROUNDS)
        .filter_map(judge)
        .collect()
}
