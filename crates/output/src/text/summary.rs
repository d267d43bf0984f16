//! One screen on each run.

use jitlens_analysis::summary::Summary;
use jitlens_analysis::{Answer, COMPILE_LOG_FLAGS};

use super::heading::each_run;
use super::page::{FAINT, Page, TITLE};
use super::{gc_summary, jit_summary};

const MOST_IN_FULL: usize = 3;

/// `inputs` is what to type to ask about the same inputs again, if they can be read again.
pub fn summary(page: &mut Page<'_>, runs: &[Answer<'_, Summary<'_>>], inputs: Option<&str>) {
    if runs.len() > MOST_IN_FULL {
        super::runs::summaries(page, runs);
    } else {
        in_full(page, runs);
    }
    inputs.inspect(|inputs| next_steps(page, runs, inputs));
}

fn in_full(page: &mut Page<'_>, runs: &[Answer<'_, Summary<'_>>]) {
    each_run(page, runs, |page, answer| {
        let Summary { jit, gc, safepoints, cpu, findings, clock_step, gc_flags } = &answer.view;
        let absent = |page: &mut Page<'_>, topic: &str, flags: &str| {
            if answer.window.is_whole() {
                page.end().put(TITLE, topic).put(FAINT, format_args!("  not recorded; use {flags}")).end();
            }
        };
        super::findings::brief(page, findings);
        gc_summary::longest_stop(page, gc.as_ref(), safepoints.as_ref(), gc_flags);
        match gc {
            Some(gc) => gc_summary::gc(page, gc, safepoints.as_ref()),
            None => facts(page, [("Safepoints", safepoints.as_ref().map(gc_summary::all_stops))]),
        }
        match jit {
            Some(jit) => jit_summary::jit(page, jit, *clock_step),
            None => absent(page, "JIT", COMPILE_LOG_FLAGS),
        }
        cpu.iter().filter(|cpu| cpu.samples > 0).for_each(|cpu| super::hot::brief(page, cpu));
        if gc.is_none() && jit.is_some() {
            absent(page, "GC", gc_flags);
        }
    });
}

fn next_steps(page: &mut Page<'_>, runs: &[Answer<'_, Summary<'_>>], inputs: &str) {
    let any = |has: fn(&Summary<'_>) -> bool| runs.iter().any(|answer| has(&answer.view));
    let compiled = any(|view| view.jit.as_ref().is_some_and(|jit| jit.compiled > Some(0)));
    let collected =
        any(|view| view.gc.as_ref().is_some_and(|gc| gc.memory.heap.is_some() || gc.pauses.pauses > Some(0)));
    let steps = [
        (any(|view| !view.findings.is_empty()), "advise", "what to change"),
        (collected, "gc", "pauses by cause, the heap over time"),
        (any(|view| view.cpu.as_ref().is_some_and(|cpu| cpu.samples > 0)), "hot", "where CPU time went"),
        (compiled, "warmup", "when compilation settled"),
        (
            any(|view| view.jit.as_ref().is_some_and(|jit| jit.inlining.is_some())),
            "inlining",
            "the calls that were not inlined",
        ),
        (any(|view| view.jit.as_ref().is_some_and(|jit| jit.traps > Some(0))), "deopts", "traps, and what they cost"),
        (compiled, "method NAME", "what became of one method"),
    ];
    let commands: Vec<_> =
        steps.iter().filter(|step| step.0).map(|(_, verb, what)| (format!("jitlens {verb} {inputs}"), what)).collect();
    if !commands.is_empty() {
        page.end().put(TITLE, "Next").end();
    }
    let width = commands.iter().map(|(command, _)| command.chars().count()).max().unwrap_or(0);
    let comments_fit = commands.iter().all(|(_, what)| width + what.len() + 6 <= page.width());
    for (command, what) in commands {
        page.text(format_args!("  {command:width$}"));
        if comments_fit {
            page.put(FAINT, format_args!("  # {what}"));
        }
        page.end();
    }
}

/// Labelled lines within a section. One without text is left out.
pub(super) fn facts<const N: usize>(page: &mut Page<'_>, facts: [(&str, Option<String>); N]) {
    for (label, text) in facts {
        text.inspect(|text| page.paragraph(FAINT, &format!("  {label}"), 14, text));
    }
}
