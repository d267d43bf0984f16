//! A method that is called very often is just too big for C2 to inline.

use jitlens_model::{MethodId, MethodName};

use super::stake::Stake;
use super::{Finding, Kind, Needs};
use crate::cpu::WeighedCall;
use crate::evidence::Evidence;
use crate::flags;
use crate::statistics::group;
use crate::units::{count, short};

pub const KIND: Kind = Kind { id: "too-big-to-inline", needs: Needs::Profiles, causes: &[], find };

/// A method that is larger than this many times the limit gains little from being inlined, and so does one that loops.
const MOST_TIMES_THE_LIMIT: u64 = 4;
const MOST_LOOPS_PER_CALL: u64 = 4;
/// Of the samples, for the calling code to count too.
const CALLERS_SHARE: f64 = 0.5;

fn find(evidence: &Evidence<'_>) -> Vec<Finding> {
    let (scope, limit) = (&evidence.scope, flags::value(&evidence.scope.run.jvm, "FreqInlineSize"));
    let judge = |(callee, calls): (MethodId, Vec<WeighedCall<'_>>)| {
        let (bytes, name) = (calls[0].call.callee_bytes.map(u64::from), scope.names.method(callee));
        // JFR often takes a sample where a call returns, and so gives a short callee's time to its caller.
        let of_callers = calls.iter().map(|found| found.samples).fold(0., f64::max);
        let is_dominant = |&samples: &f64| bytes.is_none() && evidence.heat.share(samples) >= Some(CALLERS_SHARE);
        let of_callers = Some(of_callers).filter(is_dominant);
        let stake = Stake::of(evidence, &calls, evidence.heat.of_method(callee) as f64 + of_callers.unwrap_or(0.));
        let loops = || {
            let own = scope.run.compilations.iter().rfind(|row| row.method == callee && row.invocations.is_some());
            own.is_some_and(|row| {
                row.backedges > row.invocations.map(|calls| calls.saturating_mul(MOST_LOOPS_PER_CALL))
            })
        };
        let is_near = bytes.zip(limit).is_none_or(|(bytes, limit)| bytes <= limit.saturating_mul(MOST_TIMES_THE_LIMIT));
        let finding = stake
            .finding(
                is_near && stake.is_hot() && !loops(),
                if of_callers.is_some() { "it, with its caller," } else { "it" },
            )
            .filter(|_| bytes <= Some(super::never_compiled::HUGE))?;
        let caller = scope.names.method(calls.iter().max_by_key(|found| found.count)?.caller());
        let (size, limit) = (
            bytes.map(|bytes| format!("{} bytes of bytecode", count(bytes as usize))),
            count(limit.map(|limit| limit as usize)),
        );
        Some(Finding {
            evidence: format!(
                "It has {}, and C2 inlines at most {limit} (-XX:FreqInlineSize), so the hot call from {} stays a call.",
                size.unwrap_or("too much bytecode".to_owned()),
                short(caller)
            ),
            advice: format!(
                "Move its rare paths into methods of their own until it is within {limit} bytes. To see the gain first, force it with -XX:CompileCommand=inline,{}",
                MethodName { descriptor: None, ..name }
            ),
            ..finding.in_method(evidence, callee, 0)
        })
    };
    group(evidence.refused(jitlens_model::TOO_BIG), |found| found.call.callee).into_iter().filter_map(judge).collect()
}
