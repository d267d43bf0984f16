//! What changed between two runs, or between two groups of runs of the same thing.

mod changes;
mod figures;
mod portrait;

use jitlens_model::Role;
use serde::Serialize;

pub use changes::{Change, ChangeKind};
pub use figures::{Figure, Unit};

use self::portrait::Portrait;
use crate::findings::{Finding, Severity};
use crate::{Scope, runs};

#[derive(Debug, Serialize)]
pub struct Diff {
    pub before: Side,
    pub after: Side,
    pub figures: Vec<Figure>,
    /// Of `inlining`, `tiers` and `traps`, those that both sides tell.
    pub compared: Vec<&'static str>,
    /// How many changes there are, of which `changes` may be only the top.
    pub matched: Option<usize>,
    pub changes: Option<Vec<Change>>,
    /// Where the runs of one side disagree with each other.
    pub disagreements: Vec<Change>,
    pub new_findings: Vec<Finding>,
    pub gone_findings: Vec<Finding>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Side {
    pub label: String,
    pub runs: Vec<usize>,
    pub version: Option<String>,
    /// The flags that the other side lacks.
    pub own_flags: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "no run before has the label of a run after: before are {before}, and after are {after}; choose with --run, or name one JVM's files on each side"
)]
pub struct NothingToCompare {
    before: String,
    after: String,
}

type Group<'s, 'a> = (String, Vec<&'s Scope<'a>>);

fn is_nameless(scope: &Scope<'_>) -> bool {
    matches!(&scope.run.role, Role::Fork(fork) if fork.benchmark.is_none())
}

fn groups<'s, 'a>(scopes: &'s [Scope<'a>]) -> Vec<Group<'s, 'a>> {
    let mut groups = Vec::<Group<'s, 'a>>::new();
    for scope in scopes.iter().filter(|scope| !is_nameless(scope)) {
        // Runs that are known only by their files' names are all of one program, for all that can be told.
        let label = if scope.run.jvm.program.is_some() { runs::group_label(scope.run) } else { "JVM".to_owned() };
        match groups.iter_mut().find(|group| group.0 == label) {
            Some((_, members)) => members.push(scope),
            None => groups.push((label, vec![scope])),
        }
    }
    groups
}

/// Runs with the same label are compared. Where each side has only one label, the two need not be the same.
pub fn diff<'a>(before: &[Scope<'a>], after: &[Scope<'a>], top: usize) -> Result<Vec<Diff>, NothingToCompare> {
    let nameless = before.iter().chain(after).filter(|scope| is_nameless(scope)).count();
    let (before, after) = (groups(before), groups(after));
    let is_pair = before.len() == 1 && after.len() == 1;
    let partner = |(label, _): &Group<'_, '_>| before.iter().find(|other| is_pair || other.0 == *label);
    let mut diffs: Vec<Diff> = after.iter().filter_map(|group| Some(compare(partner(group)?, group, top))).collect();
    let labels = |groups: &[Group<'_, '_>]| groups.iter().map(|group| group.0.clone()).collect::<Vec<_>>();
    let (of_before, of_after) = (labels(&before), labels(&after));
    let Some(first) = diffs.first_mut() else {
        return Err(NothingToCompare { before: of_before.join(", "), after: of_after.join(", ") });
    };
    first.notes.extend((nameless > 0).then(|| format!("{nameless} forks whose benchmark is unknown are left out.")));
    for (side, own, others) in [("before", &of_before, &of_after), ("after", &of_after, &of_before)] {
        first.notes.extend(
            own.iter()
                .filter(|label| !is_pair && !others.contains(label))
                .map(|label| format!("{label} ran only {side}.")),
        );
    }
    Ok(diffs)
}

fn compare<'s, 'a>(before: &Group<'s, 'a>, after: &Group<'s, 'a>, top: usize) -> Diff {
    let scopes = || before.1.iter().chain(&after.1);
    let has_signatures = scopes().all(|scope| {
        scope.run.compilations.first().is_none_or(|row| scope.names.method(row.method).descriptor.is_some())
    });
    let [old, new] = [before, after]
        .map(|group| group.1.iter().map(|scope| Portrait::of(scope, has_signatures)).collect::<Vec<_>>());
    let mut notes = Vec::new();
    for (side, portraits) in [("Before", &old), ("After", &new)] {
        for note in portraits.iter().flat_map(|portrait| &portrait.notes).map(|note| format!("{side}: {note}")) {
            notes.extend((!notes.contains(&note)).then_some(note));
        }
    }
    let knows_jit = old.iter().chain(&new).all(|portrait| portrait.knows_methods);
    let all = |knows: fn(&Portrait<'_>) -> bool| knows_jit && old.iter().chain(&new).all(knows);
    let topics =
        [("inlining", all(|side| side.knows_trees)), ("tiers", knows_jit), ("traps", all(|side| side.knows_traps))];
    let names = |is_known| topics.iter().filter(|topic| topic.1 == is_known).map(|topic| topic.0).collect::<Vec<_>>();
    if knows_jit && !names(false).is_empty() {
        notes.push(format!("Not compared, for lack of it on one side: {}.", names(false).join(" and ")));
    }
    let (mut changes, mut disagreements) = changes::between(&old, &new);
    let matched = knows_jit.then_some(changes.len());
    changes.truncate(top);
    disagreements.truncate(top);
    Diff {
        before: side(before, after),
        after: side(after, before),
        figures: figures::compare(&old, &new),
        compared: names(true),
        matched,
        changes: knows_jit.then_some(changes),
        disagreements,
        new_findings: only_in(&new, &old),
        gone_findings: only_in(&old, &new),
        notes,
    }
}

fn side((label, scopes): &Group<'_, '_>, (_, others): &Group<'_, '_>) -> Side {
    let (jvm, other) = (&scopes[0].run.jvm, &others[0].run.jvm);
    let is_fork = matches!(scopes[0].run.role, Role::Fork(_));
    // These only say what to record, or where.
    let records = |flag: &str| {
        ["-Xlog", "Log", "PrintGC", "Unlock", "FlightRecord", "IgnoreUnrecognized"]
            .iter()
            .any(|part| flag.contains(part))
            || is_fork && flag.starts_with("-XX:CompileCommandFile")
    };
    let own = jvm.flags.iter().filter(|flag| !other.flags.is_empty() && !other.flags.contains(flag) && !records(flag));
    Side {
        label: label.clone(),
        runs: scopes.iter().map(|scope| scope.number).collect(),
        version: jvm.release(),
        own_flags: own.cloned().collect(),
    }
}

/// Whether two runs have the same finding. Where it is about the whole JVM, its subject is only an example.
pub(crate) fn is_same(a: &Finding, b: &Finding) -> bool {
    a.id == b.id && (a.subject == b.subject || a.method.is_none() || b.method.is_none())
}

/// The warnings of most of `these` that none of `those` has, though they could have. One that sits at its threshold is
/// there at `info` in the other run, with about the same weight.
fn only_in(these: &[Portrait<'_>], those: &[Portrait<'_>]) -> Vec<Finding> {
    let mut found = Vec::<Finding>::new();
    for finding in
        these.iter().flat_map(|portrait| &portrait.findings).filter(|finding| finding.severity > Severity::Info)
    {
        let is_it = |other: &Finding| {
            is_same(finding, other) && (other.severity > Severity::Info || other.weight * 2. > finding.weight)
        };
        let has = |portrait: &&Portrait<'_>| portrait.findings.iter().any(is_it);
        let is_lacking = those.iter().all(|portrait| !has(&portrait) && portrait.checked.contains(&finding.id));
        if is_lacking && these.iter().filter(has).count() * 2 > these.len() && !found.iter().any(is_it) {
            found.push(finding.clone());
        }
    }
    found
}
