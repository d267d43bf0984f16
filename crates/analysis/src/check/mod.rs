//! Holds a run against limits. What the inputs cannot judge is an error, and never a pass.

mod figures;
mod methods;
mod rule;

use jitlens_model::Topic;
use serde::Serialize;

pub use rule::Rule;

use self::rule::{Demand, Which};
use crate::evidence::Evidence;
use crate::findings::{Finding, KINDS, Kind, Needs, Severity};
use crate::summary::{self, Summary};
use crate::units::uptime;
use crate::{Answer, Scope, diff, gc, runs};

#[derive(Debug, Serialize)]
pub struct Checks {
    pub checks: Vec<Check>,
}

#[derive(Debug, Default, Serialize)]
pub struct Check {
    pub rule: String,
    pub origin: Option<String>,
    pub result: Verdict,
    pub detail: String,
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    #[default]
    Passed,
    Failed,
    Error,
}

/// Whether the rule holds and what was found; or why that cannot be told.
type Judgement = Result<(bool, String), String>;

struct Subject<'a> {
    scope: Scope<'a>,
    summary: Answer<'a, Summary<'a>>,
    /// The findings that the inputs cannot rule out.
    unchecked: Vec<&'static Kind>,
}

impl<'a> Subject<'a> {
    fn of(scope: &Scope<'a>) -> Subject<'a> {
        let evidence = Evidence::of(scope);
        let unchecked = KINDS.iter().filter(|kind| !kind.needs.are_met(&evidence)).collect();
        Subject { scope: *scope, summary: summary::from_evidence(evidence), unchecked }
    }

    fn findings(&self, which: Which) -> impl Iterator<Item = &Finding> {
        self.summary.view.findings.iter().filter(move |finding| match which {
            Which::Id(id) => finding.id == id && finding.severity > Severity::Info,
            Which::AtLeast(severity) => finding.severity >= severity,
        })
    }

    /// For a severity, every finding must be ruled out that is on a topic of the inputs: the JIT, the collector, or both.
    fn can_rule_out(&self, which: Which) -> Result<(), String> {
        let (scope, view) = (&self.scope, &self.summary.view);
        let is_meant = |kind: &&Kind| match (which, kind.needs.topic()) {
            (Which::Id(id), _) => kind.id == id,
            (_, Some(Topic::Compilations)) => view.jit.is_some() || view.gc.is_none(),
            (_, topic) => topic.is_some() && view.gc.is_some(),
        };
        let is_of_collector =
            |kind: &Kind| kind.needs.topic() != Some(Topic::Compilations) && !matches!(kind.needs, Needs::Cgroup);
        match self.unchecked.iter().copied().find(is_meant) {
            _ if scope.is_outside() => Err("the chosen time lies outside the inputs".to_owned()),
            Some(kind) => Err(format!("{} needs {}", kind.id, kind.needs.remedy())),
            None if KINDS.iter().filter(is_meant).any(is_of_collector) && !gc::is_whole(scope, false) => {
                Err("the inputs are incomplete: some collections are missing".to_owned())
            }
            None => Ok(()),
        }
    }
}

/// Each run is held against the runs of the baseline that have its label, or against all if there is only one label.
pub fn check<'a>(scope: &Scope<'a>, rules: &[Rule], baseline: &[Scope<'a>]) -> Answer<'a, Checks> {
    let subject = Subject::of(scope);
    let is_alone = baseline.iter().all(|other| {
        runs::group_label(other.run) == runs::group_label(baseline[0].run)
            && other.run.role == jitlens_model::Role::Program
    });
    let peers =
        baseline.iter().filter(|other| is_alone || runs::group_label(other.run) == runs::group_label(scope.run));
    let peers: Vec<Subject<'a>> = peers.map(Subject::of).collect();
    let judge = |rule: &Rule| match &rule.demand {
        _ if rule.needs_baseline() && peers.is_empty() => {
            Err(format!("the baseline has no run called {}", runs::group_label(scope.run)))
        }
        Demand::Figure { path, comparison, bound } => figures::judge(&subject, &peers, path, *comparison, *bound),
        Demand::NoFinding { which, only_new } => no_finding(&subject, if *only_new { &peers } else { &[] }, *which),
        Demand::ReachesTier(method, tier) => methods::reaches_tier(scope, method, *tier),
        Demand::IsInlined { callee, caller } => methods::is_inlined(scope, callee, caller),
        Demand::NeverTraps(method) => methods::never_traps(scope, method),
    };
    let check = |rule: &Rule| {
        let (result, detail) = judge(rule).map_or_else(
            |why| (Verdict::Error, why),
            |(holds, found)| (if holds { Verdict::Passed } else { Verdict::Failed }, found),
        );
        Check { rule: rule.text.clone(), origin: rule.origin.clone(), result, detail }
    };
    let late = scope
        .run
        .span()
        .map(|(first, _)| first)
        .filter(|&first| scope.window.since.unwrap_or_default() < first && scope.starts_late());
    let late = late
        .map(|first| format!("The inputs begin at {}, so the rules say nothing of the time before.", uptime(first)));
    scope.answer(
        Checks { checks: rules.iter().map(check).collect() },
        [Vec::from_iter(late), scope.run.jit_gaps.clone(), gc::notes(scope, false)].concat(),
    )
}

fn no_finding(subject: &Subject<'_>, baseline: &[Subject<'_>], which: Which) -> Judgement {
    let is_new =
        |finding: &&Finding| !baseline.iter().any(|peer| peer.findings(which).any(|old| diff::is_same(finding, old)));
    let name = |finding: &Finding| {
        format!("{}{}", finding.id, finding.subject.as_ref().map(|subject| format!(" ({subject})")).unwrap_or_default())
    };
    let found: Vec<String> = subject.findings(which).filter(is_new).map(name).collect();
    if !found.is_empty() {
        return Ok((false, format!("found {}", found.join(", "))));
    }
    subject.can_rule_out(which)?;
    Ok((
        true,
        match which {
            Which::AtLeast(_) if !subject.unchecked.is_empty() => {
                format!("none of the {} that the inputs can show", KINDS.len() - subject.unchecked.len())
            }
            _ => "none".to_owned(),
        },
    ))
}
