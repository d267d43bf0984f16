//! A hot call sees too many classes of receivers for C2 to inline any.

use hashbrown::HashMap;
use jitlens_model::MethodName;

use super::stake::Stake;
use super::{Finding, Kind, Needs};
use crate::cpu::WeighedCall;
use crate::evidence::Evidence;
use crate::statistics::group;
use crate::units::{percent, short};

pub const KIND: Kind = Kind { id: "megamorphic-call", needs: Needs::Profiles, causes: &[], find };

const SMALL_BYTES: u32 = 35;

fn find(evidence: &Evidence<'_>) -> Vec<Finding> {
    let names = evidence.scope.names;
    // Much of such a call's time is seen at its target's first instructions. A small target does nothing else.
    let targets = evidence
        .scope
        .run
        .compilations
        .iter()
        .filter(|row| row.bytecode_bytes <= Some(SMALL_BYTES) && evidence.heat.of_code(row) > 0);
    let selector = |method| (names.method(method).name, names.method(method).descriptor);
    let (mut in_targets, mut in_callers) = (HashMap::<_, f64>::new(), HashMap::<_, f64>::new());
    targets.for_each(|row| *in_targets.entry(selector(row.method)).or_default() += evidence.heat.of_code(row) as f64);
    for found in evidence.refused("virtual call").filter(|found| found.samples > 0.) {
        *in_callers.entry(selector(found.call.callee)).or_default() += found.samples;
    }
    let samples = |found: &WeighedCall<'_>| {
        let selector = selector(found.call.callee);
        let of_targets = in_targets.get(&selector).zip(in_callers.get(&selector));
        found.samples * (1. + of_targets.map_or(0., |(targets, callers)| targets / callers))
    };
    let judge = |((caller, bci), calls): (_, Vec<WeighedCall<'_>>)| {
        let finding = Stake::of(evidence, &calls, calls.iter().map(samples).sum())
            .finding(true, "the calling code, with the call's small targets,")?;
        let call = calls.iter().max_by_key(|found| found.count)?.call;
        let callee = names.method(call.callee);
        let receivers = call.receivers.iter().flatten().filter_map(|receiver| {
            let share = f64::from(receiver.count) / f64::from(call.count.filter(|&all| all >= receiver.count.max(1))?);
            Some(format!(
                "{} {}",
                MethodName { class: names.text(receiver.class), ..callee }.simple_class(),
                percent(share)
            ))
        });
        let receivers = receivers.collect::<Vec<_>>().join(", ");
        let seen = if receivers.is_empty() { String::new() } else { format!(" ({receivers}, and others)") };
        Some(Finding {
            evidence: format!("Its call of {} has more than two classes of receiver{seen}, so C2 inlines none of them.", short(callee)),
            advice: "Give the call at most two classes: test for the common ones with instanceof and call each on a line of its own, or keep objects of one class together and handle each group with its own code.".to_owned(),
            ..finding.in_method(evidence, caller, bci)
        })
    };
    group(evidence.refused("virtual call"), |found| (found.caller(), found.call.bci))
        .into_iter()
        .filter_map(judge)
        .collect()
}
