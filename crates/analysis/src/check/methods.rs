//! Limits on what became of a method.

use hashbrown::HashSet;
use jitlens_model::{MethodId, Verdict};

use super::Judgement;
use crate::lifetimes::final_code;
use crate::units::{counted, short};
use crate::{COMPILE_LOG_FLAGS, Pattern, Scope};

/// The methods that the inputs name and the pattern matches, in the order of their names.
fn matching(scope: &Scope<'_>, pattern: &Pattern) -> Result<Vec<MethodId>, String> {
    if !scope.knows_compilations() || !scope.run.jit_gaps.is_empty() {
        return Err(format!("the inputs lack some or all compilations; record them with {COMPILE_LOG_FLAGS}"));
    }
    let all = scope.named_methods();
    let mut found: Vec<MethodId> = all.iter().copied().filter(|&id| pattern.matches(scope.names.method(id))).collect();
    found.sort_by_key(|&id| scope.names.method(id));
    match found
        .is_empty()
        .then(|| scope.note_on_no_match(pattern, "method that was compiled or inlined", all.into_iter()))
        .flatten()
    {
        Some(note) => Err(note),
        None => Ok(found),
    }
}

/// Every method that matches must have code of that tier or a higher one, or be inlined into such code.
pub fn reaches_tier(scope: &Scope<'_>, pattern: &Pattern, tier: u8) -> Judgement {
    let (methods, mut highest) = (matching(scope, pattern)?, hashbrown::HashMap::<MethodId, Option<u8>>::new());
    for row in scope
        .run
        .compilations
        .iter()
        .filter(|row| row.is_compiled() && scope.window.until.is_none_or(|until| row.at() <= Some(until)))
    {
        let inlined = row
            .calls()
            .iter()
            .filter(|call| matches!(call.verdict, Verdict::Inlined | Verdict::Intrinsic))
            .map(|call| call.callee);
        for method in inlined.chain([row.method]) {
            let known = highest.entry(method).or_default();
            *known = row.tier.max(*known);
        }
    }
    if scope.run.compilations.iter().all(|row| row.tier.is_none()) && !scope.run.compilations.is_empty() {
        return Err("the inputs have no tiers".to_owned());
    }
    let reached = |method: &MethodId| highest.get(method).copied().flatten();
    Ok(match methods.iter().find(|method| reached(method) < Some(tier)) {
        Some(method) => {
            let stayed =
                reached(method).map_or("was never compiled".to_owned(), |tier| format!("got only to tier {tier}"));
            (false, format!("{} {stayed}", short(scope.names.method(*method))))
        }
        None => (true, format!("{} did", counted(methods.len(), "method"))),
    })
}

/// In the final top-tier code, wherever the caller is, and also through other inlined methods. A call that has never
/// or hardly run does not count against it.
pub fn is_inlined(scope: &Scope<'_>, callee: &Pattern, caller: &Pattern) -> Judgement {
    let (callees, callers, finals) = (
        HashSet::<_>::from_iter(matching(scope, callee)?),
        HashSet::<_>::from_iter(matching(scope, caller)?),
        final_code(scope),
    );
    if !finals.is_empty()
        && finals.iter().all(|code| code.decisions.as_ref().is_none_or(|decisions| decisions.calls.is_none()))
    {
        return Err(format!("the inputs have no inlining trees; record them with {COMPILE_LOG_FLAGS}"));
    }
    let calls = finals.iter().flat_map(|&code| code.calls().iter().map(move |call| (code, call)));
    let calls: Vec<_> = calls
        .filter(|&(code, call)| {
            callees.contains(&call.callee) && code.path_of(call).any(|outer| callers.contains(&code.caller_of(outer)))
        })
        .collect();
    let busiest = calls.iter().filter_map(|(_, call)| call.count).max().unwrap_or(0);
    let matters = |count: Option<u32>| count.unwrap_or(0) >= busiest / 100;
    Ok(match calls.iter().find(|(_, call)| call.verdict == Verdict::Refused && matters(call.count)) {
        Some(&(code, call)) => {
            let (reason, within) =
                (scope.text(call.reason).unwrap_or("no reason logged"), short(scope.names.method(code.method)));
            (false, format!("it was refused in the code of {within}: {reason}"))
        }
        None if calls.is_empty() => {
            (false, "no top-tier code has that call, or it goes through a call that was not inlined".to_owned())
        }
        None => (true, format!("at {}", counted(calls.len(), "call"))),
    })
}

/// Neither its own bytecode, wherever that is inlined, nor its compiled code.
pub fn never_traps(scope: &Scope<'_>, pattern: &Pattern) -> Judgement {
    let (methods, run) = (HashSet::<_>::from_iter(matching(scope, pattern)?), scope.run);
    let traps = run.traps.known().ok_or(format!("the inputs have no traps; record them with {COMPILE_LOG_FLAGS}"))?;
    let is_its = |trap: &&jitlens_model::Trap| {
        trap.frames
            .iter()
            .map(|frame| frame.method)
            .chain(run.compilation(trap.compilation).map(|code| code.method))
            .any(|method| methods.contains(&method))
    };
    let found: Vec<_> = traps.iter().filter(|trap| scope.window.contains(trap.at)).filter(is_its).collect();
    Ok(match found.first() {
        Some(first) => (
            false,
            format!(
                "{}, the first for {} at {}",
                counted(found.len(), "trap"),
                scope.names.text(first.reason),
                crate::units::uptime(first.at)
            ),
        ),
        None => (true, "no trap".to_owned()),
    })
}
