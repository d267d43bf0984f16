//! The JVMs in the inputs, with the labels that pick them.

use jitlens_model::{Nanos, Role, Run, Uptime};
use serde::Serialize;

use crate::{Answer, Scope};

#[derive(Debug, Default, Serialize)]
pub struct RunLine<'a> {
    pub label: String,
    pub role: &'static str,
    pub benchmark: Option<&'a str>,
    pub mode: Option<&'a str>,
    pub parameters: Option<&'a str>,
    pub fork: Option<usize>,
    pub pid: Option<u32>,
    pub version: Option<&'a str>,
    pub major: Option<u32>,
    pub started: Option<String>,
    pub uptime_ms: Option<Uptime>,
    pub measured_from_ms: Option<Uptime>,
    pub compiled: Option<usize>,
    pub pause_total_ms: Option<Nanos>,
}

/// What runs of the same thing have in common: `Sum.loop avgt size=10`, or the program.
pub fn group_label(run: &Run) -> String {
    let program =
        || run.jvm.program.clone().or(run.sources.first().map(|source| source.name.clone())).unwrap_or_default();
    match &run.role {
        Role::Fork(fork) => {
            let parts =
                [fork.benchmark.as_deref().or(Some("benchmark")), fork.mode.as_deref(), fork.parameters.as_deref()];
            let warmup = fork.is_warmup.then_some("warm-up");
            parts.into_iter().chain([warmup]).flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
        }
        Role::Harness => "harness".to_owned(),
        Role::Helper => "helper".to_owned(),
        Role::Program => program(),
    }
}

pub fn label(run: &Run) -> String {
    if let Role::Fork(fork) = &run.role {
        format!("{} fork={}", group_label(run), fork.number)
    } else {
        group_label(run)
    }
}

/// Each word must be part of the label, and one with `=` a whole parameter.
pub(crate) fn is_called(run: &Run, wanted: &str) -> bool {
    let label = label(run);
    let has = |word: &str| match word.contains('=') {
        true => word.split(',').all(|wanted| label.split([' ', ',']).any(|part| part == wanted)),
        false => label.contains(word) || run.jvm.program.as_ref().is_some_and(|program| program.contains(word)),
    };
    wanted.split_whitespace().all(has)
}

/// JMH's own JVMs, and the forks whose results it throws away.
pub(crate) fn is_scaffolding(run: &Run) -> bool {
    matches!(&run.role, Role::Harness | Role::Helper) || matches!(&run.role, Role::Fork(fork) if fork.is_warmup)
}

/// No log tells when they began. That was by their length before the exit, and by the length of the warm-up after the
/// benchmark's loop was first compiled.
pub(crate) fn measured_from(scope: &Scope<'_>) -> Option<Uptime> {
    let (run, Role::Fork(fork)) = (scope.run, &scope.run.role) else { return None };
    let (first, last) = run.span()?;
    let stub = run.compilations.iter().find(|row| scope.names.method(row.method).name.ends_with("_jmhStub"));
    let by_start = stub.and_then(|row| Some(row.queued.or(row.at())? + fork.warming?));
    Some(by_start.into_iter().fold(last - fork.measured?, Uptime::min)).filter(|&from| from > first && run.has_exited())
}

pub(crate) fn note_on_parameters(run: &Run) -> Option<String> {
    let note = "The parameters of some forks are unknown, so forks with different ones may count as one group. They are known from `jitlens run` on JMH's own main class, if every fork has finished.";
    matches!(&run.role, Role::Fork(fork) if fork.parameters.is_none()).then(|| note.to_owned())
}

pub fn runs<'a>(scope: &Scope<'a>) -> Answer<'a, RunLine<'a>> {
    let run = scope.run;
    let (role, fork) = match &run.role {
        Role::Program => ("program", None),
        Role::Harness => ("harness", None),
        Role::Helper => ("helper", None),
        Role::Fork(fork) => (if fork.is_warmup { "warm-up fork" } else { "fork" }, Some(fork)),
    };
    let view = RunLine {
        label: label(run),
        role,
        benchmark: fork.and_then(|fork| fork.benchmark.as_deref()),
        mode: fork.and_then(|fork| fork.mode.as_deref()),
        parameters: fork.and_then(|fork| fork.parameters.as_deref()),
        fork: fork.map(|fork| fork.number),
        pid: run.jvm.pid,
        version: run.jvm.version.as_deref(),
        major: run.jvm.major(),
        started: run.jvm.started.and_then(crate::timestamp).map(|at| format!("{at:.3}")),
        uptime_ms: run.span().map(|(_, last)| last),
        measured_from_ms: measured_from(scope),
        compiled: scope.count_compiled().filter(|_| run.jit_gaps.is_empty()),
        pause_total_ms: crate::gc::Events::of(scope).and_then(|events| events.totals().pauses.pause_total_ms),
    };
    scope.answer(view, note_on_parameters(run).into_iter().collect())
}
