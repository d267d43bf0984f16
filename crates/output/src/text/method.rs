//! One method's story.

use jitlens_analysis::Answer;
use jitlens_analysis::method::{Caller, Instruction, Step, Stories, Story, What};
use jitlens_model::{Nanos, Verdict};

use super::heading::each_run;
use super::page::{ACCENT, BAD, FAINT, GOOD, Maybe, PLAIN, Page, STRONG, TITLE, WARNING};
use super::sites::path;
use super::table::table;
use super::units::{count, counted, measured, percent, size, uptime, with_parameters};

pub fn stories(page: &mut Page<'_>, runs: &[Answer<'_, Stories<'_>>]) {
    each_run(page, runs, |page, answer| {
        let view = &answer.view;
        view.methods.iter().for_each(|found| story(page, found, view.clock_step));
        if view.matched > view.methods.len() {
            page.end()
                .put(
                    FAINT,
                    format_args!(
                        "{} more methods match; narrow the pattern, or raise --top.",
                        count(view.matched - view.methods.len())
                    ),
                )
                .end();
        }
    });
}

fn story(page: &mut Page<'_>, story: &Story<'_>, step: Option<Nanos>) {
    page.end()
        .put(STRONG, with_parameters(story.method))
        .put(FAINT, format_args!("  {}", story.source.as_deref().unwrap_or_default()))
        .end();
    if let Some(cpu) = story.cpu.as_ref().filter(|cpu| cpu.samples > 0) {
        page.text(format_args!("  its own code has {} of CPU samples: {}", percent(cpu.share), super::hot::tiers(cpu)))
            .end();
    }
    page.end()
        .put(TITLE, "History")
        .text(if story.history.is_empty() { "  not compiled on its own within the inputs" } else { "" })
        .end();
    story.history.iter().for_each(|found| history(page, found, step));
    if let Some(code) = story.final_code.as_ref().filter(|code| code.inlining.iter().flatten().next().is_some()) {
        let is_empty = code.inlining.iter().flatten().all(Vec::is_empty);
        page.end()
            .put(TITLE, "Final code")
            .text(format_args!(
                "  {}, tier {}{}",
                Maybe(code.row.id),
                Maybe(code.row.tier),
                if is_empty { ": no calls" } else { "" }
            ))
            .end();
        super::compiles::tree(page, code);
    }
    if !story.callers.is_empty() {
        page.end()
            .put(TITLE, "Callers")
            .text(format_args!(
                "  inlined at {} in final top-tier code, and refused at {}",
                counted(story.inlined_in, "site"),
                count(story.refused_in)
            ))
            .end();
        let row = |caller: &Caller<'_>| {
            let verdict = match caller.verdict {
                Verdict::Refused => caller.reason.unwrap_or("refused"),
                Verdict::Intrinsic => "intrinsic",
                _ => "inlined",
            };
            [
                percent(caller.cpu_share),
                count(caller.count.map(|calls| calls as usize)),
                verdict.to_owned(),
                path(&caller.path),
            ]
        };
        table(page, ["CPU of code", "calls", "<verdict", "<from"], story.callers.iter().map(row));
    }
    match &story.bytecode {
        Some(instructions) => {
            page.end().put(TITLE, "Bytecode").end();
            instructions.iter().for_each(|found| instruction(page, found));
        }
        None => {
            _ = page
                .end()
                .put(FAINT, "With --classpath its bytecode is listed, and with --sources its source lines.")
                .end()
        }
    }
}

fn history(page: &mut Page<'_>, found: &Step<'_>, step: Option<Nanos>) {
    let number =
        |value: Option<u64>, noun: &str| value.filter(|&value| value > 0).map(|value| counted(value as usize, noun));
    let (style, word, details) = match found.what {
        What::Queued => (
            FAINT,
            "queued".to_owned(),
            vec![number(found.invocations, "invocation"), number(found.backedges, "backedge")],
        ),
        What::Dropped => (FAINT, "dropped".to_owned(), vec![Some("it had gone cold in the queue".to_owned())]),
        What::Failed => (BAD, "failed".to_owned(), vec![found.reason.clone()]),
        What::Compiled => (
            GOOD,
            "compiled".to_owned(),
            vec![
                found.time_ms.map(|time| format!("in {}", measured(time, step))),
                found.native_bytes.map(|bytes| size(Some(bytes))),
            ],
        ),
        What::Trapped => {
            let word = if found.count > 1 { format!("trapped {}×", count(found.count)) } else { "trapped".to_owned() };
            (WARNING, word, vec![found.reason.clone(), Some(format!("in {}", path(&found.path)))])
        }
        What::Discarded => (PLAIN, "discarded".to_owned(), vec![found.reason.clone()]),
    };
    page.put(FAINT, format_args!("  {:>10} {:>6}  ", uptime(found.at_ms), Maybe(found.compile_id)));
    page.text(format_args!("tier {}{}  ", Maybe(found.tier), if found.osr { " OSR" } else { "    " }))
        .put(style, format_args!("{word:<11}"));
    page.text(details.into_iter().flatten().collect::<Vec<_>>().join(", ")).end();
}

fn instruction(page: &mut Page<'_>, found: &Instruction) {
    found.source_text.iter().for_each(|text| {
        _ = page.put(ACCENT, format_args!("  {:>5}  {}", Maybe(found.line), text.replace('\t', " "))).end()
    });
    let line = found.line.map(|line| format!("{line}:")).unwrap_or_default();
    page.put(FAINT, format_args!("  {line:>6} {:>4}  ", found.bci)).text(format_args!("{:<44}", found.instruction));
    found
        .decisions
        .iter()
        .for_each(|decision| _ = page.spaces(2).put(if decision.adverse { WARNING } else { GOOD }, &decision.text));
    page.end();
}
