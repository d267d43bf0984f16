//! A flag keeps the program from its fastest code.

use super::{Finding, Kind, Needs};
use crate::Scope;
use crate::evidence::Evidence;
use crate::units::percent;

pub const KIND: Kind = Kind {
    id: "jit-restricted",
    needs: Needs::Flags,
    causes: &[],
    find: |evidence| find(evidence).into_iter().collect(),
};

/// A program with this many compiled methods that is soon over is a tool, for which C1 alone is a sound choice.
const METHODS_OF_A_TOOL: usize = 1000;
/// Of CPU time, in the code that the flag leaves it with.
const SLOW_SHARE: f64 = 0.1;

/// The flag, and whether it leaves C1 on.
pub fn restriction(scope: &Scope<'_>) -> Option<(String, bool)> {
    let jvm = &scope.run.jvm;
    let mode = jvm.flags.iter().rfind(|flag| ["-Xint", "-Xmixed", "-Xcomp"].contains(&flag.as_str()));
    let stop = jvm
        .setting("TieredStopAtLevel")
        .filter(|&level| level < "4" && jvm.setting("TieredCompilation") != Some("false"));
    Some(match stop {
        _ if mode.is_some_and(|mode| mode == "-Xint") => ("-Xint".to_owned(), false),
        Some(level) => (format!("-XX:TieredStopAtLevel={level}"), level != "0"),
        None if jvm.setting("UseCompiler") == Some("false") => ("-XX:-UseCompiler".to_owned(), false),
        None if jvm.flag("CompilationMode") == Some("quick-only") => {
            ("-XX:CompilationMode=quick-only".to_owned(), true)
        }
        None if jvm.setting("Inline") == Some("false") => ("-XX:-Inline".to_owned(), true),
        None => return None,
    })
}

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let (scope, (flag, compiles)) = (&evidence.scope, restriction(&evidence.scope)?);
    let shares = evidence.heat.profile.as_ref().map(|profile| profile.totals().share);
    let share = shares.and_then(|share| if compiles { Some(share.c1? + share.c2?) } else { share.interpreter });
    let is_short =
        scope.run.has_exited() && scope.span().is_some_and(|(_, end)| end.0 < super::compiler_backlog::SHORT_LIFE);
    let is_tool = compiles && flag != "-XX:-Inline" && is_short && scope.run.compilations.len() >= METHODS_OF_A_TOOL;
    let is_instant = evidence.length().is_some_and(|length| length.millis() < 500.);
    let effect = if !compiles {
        "all code runs in the interpreter"
    } else if flag == "-XX:-Inline" {
        "no call is inlined"
    } else {
        "C2 is off, so hot code stays as C1 made it"
    };
    Some(Finding {
        evidence: format!("With {flag}, {effect}."),
        cost: share.map_or("Hot code runs several times slower than it could.".to_owned(), |share| {
            format!("{} of CPU time is in that code.", percent(share))
        }),
        advice: format!("Remove {flag}, unless the program is over within seconds."),
        subject: Some(flag),
        ..Finding::new(!is_tool && !is_instant && share.is_none_or(|share| share >= SLOW_SHARE), share.unwrap_or(0.5))
    })
}
