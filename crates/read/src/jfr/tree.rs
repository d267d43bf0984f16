//! Builds an inlining tree from verdicts that name their caller but not their depth.

use jitlens_model::{Call, CallIndex, MethodId, Names, Verdict};

use super::contents::InlineVerdict;

/// How far back the call is looked for whose body has come late.
const MOST_LOOKED_BACK: usize = 4096;

/// A verdict belongs to the innermost open body of its caller. Failing that, its caller's body has come out of turn,
/// as the second of two targets and a late inline do. `None` if a verdict has no place.
pub fn build(root: MethodId, verdicts: &[InlineVerdict], names: &Names) -> Option<Vec<Call>> {
    let mut calls = Vec::<Call>::with_capacity(verdicts.len());
    let mut has_body = vec![false; verdicts.len()];
    let mut innermost: Option<CallIndex> = None;
    for (position, verdict) in verdicts.iter().enumerate() {
        let place = |is_caller: &dyn Fn(MethodId) -> bool| {
            let mut open = std::iter::successors(innermost, |call| calls[call.get()].parent).take(MOST_LOOKED_BACK);
            let waits =
                |&at: &usize| calls[at].verdict == Verdict::Inlined && !has_body[at] && is_caller(calls[at].callee);
            open.find(|call| is_caller(calls[call.get()].callee))
                .map(Some)
                .or_else(|| is_caller(root).then_some(None))
                .or_else(|| (0..position).rev().take(MOST_LOOKED_BACK).find(waits).map(|at| Some(CallIndex::new(at))))
        };
        // A callee's hidden class is spelled in another way than a caller's.
        let parent = place(&|method| method == verdict.caller)
            .or_else(|| place(&|method| names.method(method).resembles(names.method(verdict.caller))))?;
        parent.inspect(|parent| has_body[parent.get()] = true);
        let is_intrinsic = verdict.inlined && verdict.reason.is_some_and(|reason| names.text(reason) == "intrinsic");
        let (outcome, reason) = match verdict.inlined {
            true if is_intrinsic => (Verdict::Intrinsic, None),
            true => (Verdict::Inlined, verdict.reason),
            false => (Verdict::Refused, verdict.reason),
        };
        calls.push(Call { parent, reason, ..Call::new(verdict.bci, verdict.callee, outcome) });
        innermost = if outcome == Verdict::Inlined { Some(CallIndex::new(position)) } else { parent };
    }
    Some(calls)
}
