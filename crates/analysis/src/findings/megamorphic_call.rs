//! A hot call sees too many classes of receivers for C2 to inline any.

use jitlens_model::MethodName;

use super::stake::Stake;
use super::{Finding, Kind, Needs};
use crate::cpu::WeighedCall;
use crate::evidence::Evidence;
use crate::statistics::group;
use crate::units::{percent, short};

pub const KIND: Kind = Kind { id: "megamorphic-call", needs: Needs::Trees, causes: &[], find };

fn find(evidence: &Evidence<'_>) -> Vec<Finding> {
    let names = evidence.scope.names;
    let judge = |((caller, bci), calls): (_, Vec<WeighedCall<'_>>)| {
        let finding = Stake::of(evidence, &calls, calls.iter().map(|found| found.samples).sum())
            .finding(true, "the calling code")?;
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
