//! A method's bytecode, with the JIT's decisions and the source beside it.

use hashbrown::HashMap;
use jitlens_model::{Call, Compilation, Eliminated, MethodId, Verdict};
use serde::Serialize;

use crate::Scope;

#[derive(Debug, Serialize)]
pub struct Instruction {
    pub bci: u32,
    pub instruction: String,
    pub line: Option<u32>,
    /// On the first instruction of each stretch of a line.
    pub source_text: Option<String>,
    pub decisions: Vec<Decision>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Decision {
    /// It kept the code from being as fast as it could be.
    pub adverse: bool,
    pub text: String,
}

fn verdict(scope: &Scope<'_>, call: &Call) -> Option<Decision> {
    let callee = scope.names.method(call.callee);
    let text = match call.verdict {
        Verdict::Inlined => format!("inlined {}::{}", callee.simple_class(), callee.name),
        Verdict::Intrinsic => "intrinsic".to_owned(),
        Verdict::Refused => format!("not inlined: {}", scope.text(call.reason).unwrap_or("no reason logged")),
        Verdict::Unknown => return None,
    };
    Some(Decision { adverse: call.verdict == Verdict::Refused, text })
}

/// The decisions are those of `code`, which is the method's own or has it inlined. The traps are of any code.
pub fn listing(
    scope: &Scope<'_>,
    method: MethodId,
    code: Option<&Compilation>,
    traps: &[&jitlens_model::Trap],
) -> Option<Vec<Instruction>> {
    let locator = scope.locator?;
    let found = locator.look_up(method, true)?;
    let mut decisions = HashMap::<i32, Vec<Decision>>::new();
    let mut add = |bci: i32, decision: Decision| {
        let at_site = decisions.entry(bci).or_default();
        at_site.extend(Some(decision).filter(|decision| !at_site.contains(decision)));
    };
    if let Some(code) = code {
        let own = code
            .calls()
            .iter()
            .filter(|call| if code.method == method { call.parent.is_none() } else { code.caller_of(call) == method });
        own.filter_map(|call| Some((call.bci, verdict(scope, call)?))).for_each(|(bci, decision)| add(bci, decision));
        for gone in code.decisions.iter().flat_map(|decisions| &decisions.eliminations) {
            let text = if gone.what == Eliminated::Lock { "lock removed" } else { "allocation removed" };
            gone.frames
                .iter()
                .find(|frame| frame.method == method)
                .inspect(|frame| add(frame.bci.max(0), Decision { adverse: false, text: text.to_owned() }));
        }
    }
    let traps = traps.iter().filter(|trap| {
        scope.window.contains(trap.at) && trap.frames.first().is_some_and(|frame| frame.method == method)
    });
    let mut by_site: Vec<_> =
        crate::statistics::group(traps, |trap| (trap.frames[0].bci, scope.names.text(trap.reason)))
            .into_iter()
            .collect();
    by_site.sort_by_key(|&(site, _)| site);
    for ((bci, reason), traps) in by_site {
        add(bci, Decision { adverse: true, text: format!("trapped {}×: {reason}", traps.len()) });
    }

    let source =
        found.source_file.as_ref().and_then(|file| locator.classes.source(scope.names.method(method).class, file));
    let (lines, mut shown) = (source.as_ref().map(|text| text.lines().collect::<Vec<_>>()), None);
    let row = |(bci, instruction): &(u32, String)| {
        let line = found.line_at(*bci);
        let text = || Some(lines.as_ref()?.get((line? as usize).checked_sub(1)?)?.trim().to_owned());
        let source_text = (std::mem::replace(&mut shown, line) != line).then(text).flatten();
        Instruction {
            bci: *bci,
            instruction: instruction.clone(),
            line,
            source_text,
            decisions: decisions.remove(&(*bci as i32)).unwrap_or_default(),
        }
    };
    Some(found.instructions.iter().map(row).collect())
}
