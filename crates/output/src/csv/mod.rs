//! Each view as one CSV table. The first column is the run's number, and an empty cell is unknown.

mod figures;
pub(crate) mod sheet;

use std::io::{self, Write};

use jitlens_analysis::Answer;
use jitlens_analysis::compiles::{Compile, CompilerTotal, Compiles, PhaseTotal, Totals};
use jitlens_analysis::diff::Diff;
use jitlens_analysis::explain::{Cause, Explanation};
use jitlens_analysis::gc::Collections;
use jitlens_analysis::method::{Step, Stories};
use jitlens_analysis::methods::{MethodRow, Methods, Ranking};
use jitlens_model::{MethodName, Uptime};
use serde::Serialize;
use serde_json::Value;

pub use figures::figures;

#[derive(Default, Serialize)]
struct RunKey {
    run: usize,
}

/// A row for each of `rows` of each run.
pub fn by_run<'v, V, R: Serialize + Default + 'v>(
    out: impl Write,
    runs: &'v [Answer<'_, V>],
    rows: impl Fn(&'v V) -> Vec<&'v R>,
) -> io::Result<()> {
    let keyed =
        runs.iter().flat_map(|answer| rows(&answer.view).into_iter().map(|row| (RunKey { run: answer.run }, row)));
    sheet::write(out, (RunKey::default(), R::default()), keyed)
}

/// For rows that are of no run.
pub fn rows<R: Serialize + Default>(out: impl Write, rows: &[R]) -> io::Result<()> {
    sheet::write(out, R::default(), rows)
}

/// A row for each step in the history of each method.
pub fn histories(out: impl Write, runs: &[Answer<'_, Stories<'_>>]) -> io::Result<()> {
    #[derive(Clone, Copy, Default, Serialize)]
    struct Key<'a> {
        run: usize,
        method: MethodName<'a>,
        signature: Option<&'a str>,
    }
    let stories = runs.iter().flat_map(|answer| answer.view.methods.iter().map(|story| (answer.run, story)));
    let rows = stories.flat_map(|(run, story)| {
        story.history.iter().map(move |step| (Key { run, method: story.method, signature: story.signature }, step))
    });
    sheet::write(out, (Key::default(), Step::default()), rows)
}

pub fn compiles(out: impl Write, runs: &[Answer<'_, Compiles<'_>>]) -> io::Result<()> {
    by_run(out, runs, |view| view.compilations.iter().flatten().map(|compile| &compile.row).collect())
}

pub fn collections(out: impl Write, runs: &[Answer<'_, Collections<'_>>]) -> io::Result<()> {
    by_run(out, runs, |view| view.collections.iter().flatten().collect())
}

/// A row for each call, phase or trap of each compilation, as `part` chooses.
pub fn compile_parts<'v, 'a, R: Serialize + Default + 'v>(
    out: impl Write,
    runs: &'v [Answer<'a, Compiles<'a>>],
    part: impl Fn(&'v Compile<'a>) -> &'v Option<Option<Vec<R>>>,
) -> io::Result<()> {
    #[derive(Clone, Copy, Default, Serialize)]
    struct Key<'a> {
        run: usize,
        id: Option<u32>,
        method: MethodName<'a>,
        signature: Option<&'a str>,
        tier: Option<u8>,
    }
    let compiles =
        runs.iter().flat_map(|answer| answer.view.compilations.iter().flatten().map(|row| (answer.run, row)));
    let rows = compiles.flat_map(|(run, compile)| {
        let row = &compile.row;
        let key = Key { run, id: row.id, method: row.method, signature: row.signature, tier: row.tier };
        part(compile).iter().flatten().flatten().map(move |part| (key, part))
    });
    sheet::write(out, (Key::default(), R::default()), rows)
}

/// A row for each phase, beside its compiler's totals. A compiler without phases has one row.
pub fn totals(out: impl Write, runs: &[Answer<'_, Totals<'_>>]) -> io::Result<()> {
    let no_phase = [PhaseTotal::default()];
    let compilers =
        runs.iter().flat_map(|answer| answer.view.compilers.iter().flatten().map(|total| (answer.run, total)));
    let rows = compilers.flat_map(|(run, total)| {
        let phases = if total.phases.is_empty() { &no_phase } else { &total.phases[..] };
        phases.iter().map(move |phase| (RunKey { run }, total, phase))
    });
    sheet::write(out, (RunKey::default(), CompilerTotal::default(), PhaseTotal::default()), rows)
}

pub fn methods(out: impl Write, runs: &[Answer<'_, Methods<'_>>]) -> io::Result<()> {
    #[derive(Default, Serialize)]
    struct Key {
        run: usize,
        ranking: Ranking,
        rank: usize,
    }
    let rankings = runs.iter().flat_map(|answer| answer.view.rankings.iter().map(|ranked| (answer.run, ranked)));
    let rows = rankings.flat_map(|(run, ranked)| {
        let key = move |rank| Key { run, ranking: ranked.ranking, rank };
        (1..).map(key).zip(ranked.methods.iter().flatten())
    });
    sheet::write(out, (Key::default(), MethodRow::default()), rows)
}

/// A row for each change, and for each figure.
pub fn diffs(out: impl Write, diffs: &[Diff]) -> io::Result<()> {
    #[derive(Clone, Default, Serialize)]
    struct Row<'a> {
        label: &'a str,
        section: &'a str,
        name: &'a str,
        caller: Option<&'a str>,
        source: Option<&'a str>,
        before: Value,
        after: Value,
        why: Option<&'a str>,
        weight: Option<f64>,
    }
    let mut rows = Vec::new();
    for diff in diffs {
        let row = |section, name| Row { label: &diff.after.label, section, name, ..Row::default() };
        let changes = diff.changes.iter().flatten().map(|change| ("change", change));
        rows.extend(changes.chain(diff.disagreements.iter().map(|change| ("disagreement", change))).map(
            |(section, change)| Row {
                caller: change.caller.as_deref(),
                source: change.source.as_deref(),
                before: change.before.clone().into(),
                after: change.after.clone().into(),
                why: change.why.as_deref(),
                weight: Some(change.weight),
                ..row(section, &change.method)
            },
        ));
        for (section, findings) in [("new_finding", &diff.new_findings), ("gone_finding", &diff.gone_findings)] {
            rows.extend(findings.iter().map(|finding| Row {
                why: Some(&finding.evidence),
                weight: Some(finding.weight),
                source: finding.source.as_deref(),
                ..row(section, finding.id)
            }));
        }
        rows.extend(diff.figures.iter().map(|figure| Row {
            before: figure.before.into(),
            after: figure.after.into(),
            ..row("figure", figure.name)
        }));
    }
    sheet::write(out, Row::default(), rows)
}

/// A row for each cause at each moment.
pub fn explanations(out: impl Write, runs: &[Answer<'_, Explanation<'_>>]) -> io::Result<()> {
    #[derive(Clone, Copy, Default, Serialize)]
    struct Key {
        run: usize,
        at_ms: Uptime,
    }
    let moments = runs.iter().flat_map(|answer| {
        answer.view.moments.iter().map(|moment| (Key { run: answer.run, at_ms: moment.at_ms }, moment))
    });
    sheet::write(
        out,
        (Key::default(), Cause::default()),
        moments.flat_map(|(key, moment)| moment.causes.iter().map(move |cause| (key, cause))),
    )
}
