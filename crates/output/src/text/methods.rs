//! The rankings of methods.

use jitlens_analysis::Answer;
use jitlens_analysis::methods::{MethodRow, Methods, Ranked, Ranking};
use jitlens_model::Nanos;

use super::heading::each_run;
use super::page::{FAINT, Maybe, Page, TITLE};
use super::table::table;
use super::units::{count, counted, leading, measured, size, with_parameters};

pub fn methods(page: &mut Page<'_>, runs: &[Answer<'_, Methods<'_>>]) {
    each_run(page, runs, |page, answer| {
        let view = &answer.view;
        let Some((methods, compiled)) = view.methods.zip(view.compiled) else { return };
        let unloaded = view
            .unloaded
            .map_or("unloading is not logged".to_owned(), |unloaded| format!("{} unloaded", count(unloaded)));
        page.end().text(format_args!(
            "{} compiled in {}; ",
            counted(methods, "method"),
            counted(compiled, "compilation")
        ));
        page.text(format_args!("{} failed; {} nmethods loaded, {unloaded}", count(view.failed), count(view.loaded)))
            .end();
        view.rankings.iter().for_each(|ranked| ranking(page, ranked, view.clock_step));
    });
}

fn ranking(page: &mut Page<'_>, ranked: &Ranked<'_>, step: Option<Nanos>) {
    let title = match ranked.ranking {
        Ranking::Slowest => "Slowest to compile",
        Ranking::Fastest => "Fastest to compile",
        Ranking::Largest => "Largest native code",
        Ranking::Recompiled => "Most recompiled at the same tier",
        Ranking::Failed => "Failed to compile",
    };
    page.end().put(TITLE, title);
    let rows = match (ranked.methods.as_deref(), ranked.of) {
        (Some(rows), Some(of @ 1..)) => {
            page.put(FAINT, format_args!("  {} of {}", count(rows.len()), count(of))).end();
            rows.iter()
        }
        (rows, _) => {
            page.text(if rows.is_some() { "  none" } else { "  unknown: the inputs do not record it" }).end();
            return;
        }
    };
    let name = |row: &MethodRow<'_>| with_parameters(row.method);
    let tier = |row: &MethodRow<'_>| if row.compiled == 0 { "-".to_owned() } else { Maybe(row.top_tier).to_string() };
    let time = |time| measured(time, step);
    match ranked.ranking {
        Ranking::Slowest | Ranking::Fastest => table(
            page,
            ["average", "longest", "total", "compiled", "top tier", "bytecode", "<method"],
            rows.map(|row| {
                let [average, longest, total] = [row.average_ms, row.max_ms, row.total_ms].map(time);
                [average, longest, total, count(row.compiled), tier(row), size(row.bytecode_bytes), name(row)]
            }),
        ),
        Ranking::Largest => table(
            page,
            ["native", "bytecode", "inlined", "top tier", "<method"],
            rows.map(|row| {
                [size(row.native_bytes), size(row.bytecode_bytes), size(row.inlined_bytes), tier(row), name(row)]
            }),
        ),
        Ranking::Recompiled => table(
            page,
            ["recompiled", "compiled", "total", "top tier", "<method"],
            rows.map(|row| [count(row.recompiled), count(row.compiled), time(row.total_ms), tier(row), name(row)]),
        ),
        Ranking::Failed => table(
            page,
            ["failed", "compiled", "top tier", "<reasons", "<method"],
            rows.map(|row| {
                [count(row.failed), count(row.compiled), tier(row), leading(&row.failure_reasons, 3), name(row)]
            }),
        ),
    }
}
