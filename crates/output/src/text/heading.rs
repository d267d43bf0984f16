//! What stands above every view: which JVM it is about, and what to know before trusting it.

use jitlens_analysis::Answer;

use super::page::{FAINT, Page, STRONG, WARNING};
use super::units::{duration, uptime};

/// Prints each run's heading, notes and view.
pub fn each_run<'a, V>(
    page: &mut Page<'_>,
    runs: &[Answer<'a, V>],
    mut view: impl FnMut(&mut Page<'_>, &Answer<'a, V>),
) {
    for (index, answer) in runs.iter().enumerate() {
        if index > 0 {
            page.end();
        }
        heading(page, answer, runs.len() > 1);
        answer.jvm.command_line.iter().for_each(|line| _ = page.put(FAINT, line).end());
        notes(page, answer);
        view(page, answer);
    }
}

fn heading<V>(page: &mut Page<'_>, answer: &Answer<'_, V>, numbered: bool) {
    let jvm = &answer.jvm;
    if numbered {
        page.put(STRONG, format_args!("Run {}: ", answer.run));
    }
    page.put(STRONG, &jvm.label);
    let facts = [
        jvm.release.as_ref().map(|release| format!("JDK {release}")),
        jvm.collector.map(|collector| collector.name().to_owned()),
        jvm.pid.map(|pid| format!("pid {pid}")),
        jvm.logged_from_ms.zip(jvm.uptime_ms).map(|(first, last)| match first.0 {
            first if first.millis() > 50. => format!("logged from {} to {}", duration(first), duration(last.0)),
            _ => format!("{} {}", if jvm.exited { "ran" } else { "logged until" }, duration(last.0)),
        }),
        answer.window.since.map(|since| {
            format!("{}since {}", if answer.measurement_only { "measurement iterations, " } else { "" }, uptime(since))
        }),
        answer.window.until.map(|until| format!("until {}", uptime(until))),
    ];
    for fact in facts.into_iter().flatten() {
        page.put(FAINT, " · ").text(fact);
    }
    page.end();
}

pub fn notes<V>(page: &mut Page<'_>, answer: &Answer<'_, V>) {
    for note in &answer.notes {
        page.paragraph(WARNING, "note:", 6, note);
    }
}
