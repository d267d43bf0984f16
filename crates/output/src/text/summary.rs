//! One screen on each run.

use jitlens_analysis::Answer;
use jitlens_analysis::summary::Summary;

use super::heading::each_run;
use super::jit_summary;
use super::page::{FAINT, Page, TITLE};

/// `inputs` is what to type to ask about the same inputs again, if they can be read again.
pub fn summary(page: &mut Page<'_>, runs: &[Answer<'_, Summary<'_>>], inputs: Option<&str>) {
    each_run(page, runs, |page, answer| {
        if let Some(jit) = &answer.view.jit {
            jit_summary::jit(page, jit, answer.view.clock_step);
        }
    });
    let Some(inputs) = inputs else { return };
    let any_compiled = runs.iter().any(|answer| answer.view.jit.as_ref().is_some_and(|jit| jit.compiled > 0));
    let steps = [
        (any_compiled, "methods", "", "slowest, largest and most recompiled"),
        (any_compiled, "compiles", " --method NAME --inlining --traps", "what became of one method"),
    ];
    let commands: Vec<_> = steps
        .iter()
        .filter(|step| step.0)
        .map(|(_, verb, options, what)| (format!("jitlens {verb} {inputs}{options}"), what))
        .collect();
    if !commands.is_empty() {
        page.end().put(TITLE, "Next").end();
    }
    let width = commands.iter().map(|(command, _)| command.chars().count()).max().unwrap_or(0);
    for (command, what) in commands {
        page.text(format_args!("  {command:width$}  ")).put(FAINT, format_args!("# {what}")).end();
    }
}

/// A labelled line within a section.
pub(super) fn fact(page: &mut Page<'_>, label: &str, text: &str) {
    page.paragraph(FAINT, &format!("  {label}"), 15, text);
}
