//! A class that is loaded late throws away much of the top-tier code.

use jitlens_model::{Compilation, Invalidation, MethodName, Nanos, Symbol};

use super::{Finding, Kind, Needs};
use crate::deopts::Comebacks;
use crate::evidence::Evidence;
use crate::statistics::group;
use crate::units::{counted, duration, uptime};

pub const KIND: Kind = Kind { id: "class-load-invalidation", needs: Needs::CompileLog, causes: &[], find };

const LEAST_DISCARDED: usize = 10;
/// A program counts as warm if the compilers took under a tenth of this time before.
const CALM: Nanos = Nanos::from_millis(500);

fn find(evidence: &Evidence<'_>) -> Vec<Finding> {
    let (scope, run) = (&evidence.scope, evidence.scope.run);
    let comebacks = std::cell::LazyCell::new(|| Comebacks::of(scope));
    let judge = |(class, lost): (Option<Symbol>, Vec<(&Invalidation, &Compilation)>)| {
        let (class, at, context) = (scope.text(class)?, lost[0].0.at?, scope.text(lost[0].0.dependency?.context)?);
        let before =
            run.compilations.iter().filter(|row| row.start.is_some_and(|start| at - CALM <= start && start < at));
        let was_warm = at.0 >= CALM && before.filter_map(|row| row.duration).sum::<Nanos>().0 < CALM.0 / 10;
        let cost = comebacks.cost(lost.iter().map(|(invalidation, code)| (*code, invalidation.at)));
        let (away, compiling) = (duration(cost.away_from_top_tier_ms), duration(cost.recompile_ms));
        // The JVM names an interface in place of its second implementation.
        let (what, load) = match class == context {
            true => (format!("another implementation of {context}"), "Load its implementations".to_owned()),
            false => (format!("this subclass of {context}"), format!("Call Class.forName(\"{class}\")")),
        };
        let weight = cost.recompile_ms.and_then(|time| evidence.share_of_run(time)).unwrap_or(0.);
        Some(Finding {
            subject: Some(class.to_owned()),
            evidence: format!(
                "Loading {what} at {} threw away {}.",
                uptime(at),
                counted(lost.len(), "top-tier compilation")
            ),
            cost: format!(
                "Those methods were away from the top tier for {away} in all, {compiling} of it recompiling."
            ),
            advice: format!("{load} at start-up, before the code gets hot."),
            at_ms: Some(at),
            ..Finding::new(was_warm && !MethodName::is_jdks(class) && cost.never_back * 2 <= lost.len(), weight)
        })
    };
    let by_loading = run.invalidations.iter().filter(|row| row.dependency.is_some() && scope.window.contains(row.at));
    let lost =
        by_loading.filter_map(|row| Some((row, run.compilation(row.compilation).filter(|code| code.tier == Some(4))?)));
    group(lost, |(row, _)| row.dependency?.witness)
        .into_iter()
        .filter(|(_, lost)| lost.len() >= LEAST_DISCARDED)
        .filter_map(judge)
        .collect()
}
