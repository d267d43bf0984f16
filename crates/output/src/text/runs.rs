//! A line for each JVM.

use jitlens_analysis::Answer;
use jitlens_analysis::findings::Severity;
use jitlens_analysis::runs::RunLine;
use jitlens_analysis::summary::Summary;

use super::page::{FAINT, Maybe, Page, WARNING};
use super::table::table;
use super::units::{count, duration, percent, uptime};

/// Each once, with the runs that it is about unless it is about all.
fn notes<V>(page: &mut Page<'_>, runs: &[Answer<'_, V>]) {
    let mut seen = Vec::new();
    for note in runs.iter().flat_map(|answer| &answer.notes) {
        if !seen.contains(&note) {
            let numbers: Vec<String> =
                runs.iter().filter(|answer| answer.notes.contains(note)).map(|answer| answer.run.to_string()).collect();
            let whose =
                if numbers.len() == runs.len() { String::new() } else { format!("Run {}: ", numbers.join(", ")) };
            page.paragraph(WARNING, "note:", 6, &format!("{whose}{note}"));
            seen.push(note);
        }
    }
}

pub fn runs(page: &mut Page<'_>, runs: &[Answer<'_, RunLine<'_>>]) {
    notes(page, runs);
    let row = |Answer { run, view, .. }: &Answer<'_, RunLine<'_>>| {
        let measured = view.measured_from_ms.map_or_else(
            || {
                if runs.iter().any(|other| other.view.measured_from_ms.is_some()) {
                    String::new()
                } else {
                    "?".to_owned()
                }
            },
            uptime,
        );
        [
            run.to_string(),
            Maybe(view.pid).to_string(),
            view.role.to_owned(),
            // Up to JDK 8, the JVM's own version does not show the JDK's.
            view.major.filter(|&major| major <= 8).map_or(Maybe(view.version).to_string(), |major| major.to_string()),
            duration(view.uptime_ms.map(|at| at.0)),
            measured,
            count(view.compiled),
            duration(view.pause_total_ms),
            view.label.clone(),
        ]
    };
    table(
        page,
        ["run", "pid", "<role", "<JDK", "lived", "measured from", "compiled", "paused", "<label"],
        runs.iter().map(row),
    );
}

/// In place of a screen for each.
pub(super) fn summaries(page: &mut Page<'_>, runs: &[Answer<'_, Summary<'_>>]) {
    notes(page, runs);
    let row = |Answer { run, jvm, view, .. }: &Answer<'_, Summary<'_>>| {
        let (jit, gc) = (view.jit.as_ref(), view.gc.as_ref());
        let worst = view.findings.first().filter(|finding| finding.severity > Severity::Info);
        [
            run.to_string(),
            duration(jvm.uptime_ms.map(|at| at.0)),
            count(jit.and_then(|jit| jit.compiled)),
            count(jit.and_then(|jit| jit.traps)),
            percent(view.cpu.as_ref().and_then(|cpu| cpu.share.c2)),
            duration(gc.and_then(|gc| gc.pauses.pause_total_ms)),
            jvm.label.clone(),
            worst.map_or("", |finding| finding.id).to_owned(),
        ]
    };
    table(
        page,
        ["run", "lived", "compiled", "traps", "CPU in C2", "paused", "<label", "<worst finding"],
        runs.iter().map(row),
    );
    let window = if runs.iter().any(|answer| answer.measurement_only) {
        "The figures are of the measurement iterations, where those are known. "
    } else {
        ""
    };
    page.put(FAINT, format_args!("{window}--run NUMBER shows one run in full.")).end();
}
