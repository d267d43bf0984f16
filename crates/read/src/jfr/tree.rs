//! Builds an inlining tree from verdicts that name their caller but not their depth.

use std::sync::Mutex;

use jitlens_model::{Call, CallIndex, MethodId, Names, Symbol, Verdict};

use super::contents::InlineVerdict;
use crate::lock;

pub const INTRINSIC: &str = "intrinsic";

/// How far back the call is looked for whose body has come late.
const MOST_LOOKED_BACK: usize = 4096;

/// A verdict belongs to the innermost open body of its caller. Failing that, its caller's body has come out of turn,
/// as the second of two targets and a late inline do, or the verdict itself is late. `None` if a verdict
/// has no place.
pub fn build(root: MethodId, verdicts: &[InlineVerdict], names: &Mutex<Names>) -> Option<Vec<Call>> {
    let mut calls = Vec::<Call>::with_capacity(verdicts.len());
    let intrinsic = lock(names).intern(INTRINSIC);
    let mut has_body = vec![false; verdicts.len()];
    let mut innermost: Option<CallIndex> = None;
    for (position, verdict) in verdicts.iter().enumerate() {
        let place = |is_caller: &dyn Fn(MethodId) -> bool| {
            let mut open = std::iter::successors(innermost, |call| calls[call.get()].parent).take(MOST_LOOKED_BACK);
            let inlined = (0..position).rev().take(MOST_LOOKED_BACK);
            let mut inlined =
                inlined.filter(|&at| calls[at].verdict == Verdict::Inlined && is_caller(calls[at].callee));
            open.find(|call| is_caller(calls[call.get()].callee))
                .map(Some)
                .or_else(|| is_caller(root).then_some(None))
                .or_else(|| {
                    inlined
                        .clone()
                        .find(|&at| !has_body[at])
                        .or_else(|| inlined.next())
                        .map(|at| Some(CallIndex::new(at)))
                })
        };
        // A callee's hidden class is spelled in another way than a caller's.
        let parent = place(&|method| method == verdict.caller).or_else(|| {
            let names = lock(names);
            place(&|method| names.method(method).resembles(names.method(verdict.caller)))
        })?;
        parent.inspect(|parent| has_body[parent.get()] = true);
        let (outcome, reason) = outcome(verdict.inlined, verdict.reason, intrinsic);
        calls.push(Call { parent, reason, ..Call::new(verdict.bci, verdict.callee, outcome) });
        innermost = if outcome == Verdict::Inlined { Some(CallIndex::new(position)) } else { parent };
    }
    Some(calls)
}

/// Each refusal under a call that stands for its caller.
pub fn pruned(refusals: &[InlineVerdict]) -> Vec<Call> {
    let pair = |(index, refusal): (usize, &InlineVerdict)| {
        let (parent, reason) = (Some(CallIndex::new(2 * index)), refusal.reason);
        let refused = Call { parent, reason, ..Call::new(refusal.bci, refusal.callee, Verdict::Refused) };
        [Call::new(-1, refusal.caller, Verdict::Inlined), refused]
    };
    refusals.iter().enumerate().flat_map(pair).collect()
}

#[inline]
pub fn outcome(inlined: bool, reason: Option<Symbol>, intrinsic: Symbol) -> (Verdict, Option<Symbol>) {
    match inlined {
        true if reason == Some(intrinsic) => (Verdict::Intrinsic, None),
        true => (Verdict::Inlined, reason),
        false => (Verdict::Refused, reason),
    }
}
