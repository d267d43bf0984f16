//! The code cache over time.

use jitlens_analysis::Answer;
use jitlens_analysis::code_cache::{CodeCache, Full, Largest, Point, Tier};

use super::charts::{axis, strip};
use super::heading::each_run;
use super::page::{ACCENT, BAD, GOOD, Maybe, Page, STRONG, TITLE, WARNING};
use super::table::table;
use super::units::{bytes, count, counted, duration, percent, short, size, uptime};

pub fn code_cache(page: &mut Page<'_>, runs: &[Answer<'_, CodeCache<'_>>]) {
    each_run(page, runs, |page, answer| {
        let view = &answer.view;
        if let Some((peak, limit)) = view.peak_used_bytes.zip(view.limit_bytes) {
            page.end().put(TITLE, "Code cache").text("  at most ").put(STRONG, bytes(peak));
            page.text(format_args!(
                " of {} ({}); {} at the end",
                bytes(limit),
                percent(peak as f64 / limit as f64),
                bytes(view.last_used_bytes)
            ))
            .end();
        }
        view.full.iter().for_each(|found| page.end().paragraph(BAD, "FULL", 6, &full(found)));
        chart(page, view);
        let tier = |row: &Tier| {
            [
                Maybe(row.tier).to_string(),
                count(row.compiled),
                bytes(row.compiled_bytes),
                count(row.in_use),
                bytes(row.in_use_bytes),
            ]
        };
        view.tiers.iter().for_each(|tiers| {
            table(page.end(), ["tier", "compiled", "size", "in use", "size"], tiers.iter().map(tier))
        });
        let large = |row: &Largest<'_>| {
            let marks = [
                row.osr.then_some(" (OSR)"),
                (row.in_use == Some(false)).then_some(" (discarded)"),
                row.source.as_ref().map(|_| "  "),
                row.source.as_deref(),
            ];
            [
                bytes(u64::from(row.native_bytes)),
                size(row.bytecode_bytes),
                size(row.inlined_bytes),
                Maybe(row.tier).to_string(),
                short(row.method) + &marks.into_iter().flatten().collect::<String>(),
            ]
        };
        view.largest.iter().for_each(|rows| {
            table(page.end(), ["native", "bytecode", "inlined", "tier", "<largest"], rows.iter().map(large))
        });
    });
}

fn full(full: &Full) -> String {
    let evicted = full.evicted.map(|evicted| format!(", {} were evicted", count(evicted))).unwrap_or_default();
    let stopped = full
        .longest_without_compiling_ms
        .map(|time| format!(" For {} on end nothing was compiled.", duration(time)))
        .unwrap_or_default();
    format!(
        "{}, first at {}. From then on {} failed for lack of room{evicted}, and {} succeeded.{stopped} Raise -XX:ReservedCodeCacheSize.",
        counted(full.times, "time"),
        uptime(full.first_ms),
        counted(full.failed, "compilation"),
        count(full.compiled)
    )
}

fn chart(page: &mut Page<'_>, view: &CodeCache<'_>) {
    let [first, second, ..] = &view.series[..] else { return };
    let values = |figure: fn(&Point) -> Option<u64>| {
        view.series.iter().map(|point| Some(figure(point)? as f64)).collect::<Vec<_>>()
    };
    let rows = [
        (ACCENT, "used", values(|point| point.used_bytes)),
        (WARNING, "C1 in use", values(|point| point.c1_bytes)),
        (GOOD, "C2 in use", values(|point| point.c2_bytes)),
    ];
    let Some(top) = rows.iter().flat_map(|row| row.2.iter().flatten().copied()).reduce(f64::max) else { return };
    view.limit_bytes.inspect(|&limit| {
        strip(page.end(), BAD, "of the limit", &rows[0].2, limit as f64, &format!("to {}", bytes(limit)))
    });
    rows.iter().for_each(|(style, label, values)| {
        strip(page, *style, label, values, top, &format!("to {}", bytes(top as u64)))
    });
    axis(page, first.at_ms - (second.at_ms - first.at_ms), view.series[view.series.len() - 1].at_ms, view.series.len());
}
