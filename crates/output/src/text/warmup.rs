//! Warm-up on one time axis.

use jitlens_analysis::Answer;
use jitlens_analysis::warmup::{Pending, Queue, Tick, Warmup};

use super::charts::{axis, strip};
use super::heading::each_run;
use super::page::{ACCENT, BAD, FAINT, GOOD, Maybe, Page, STRONG, TITLE, WARNING};
use super::summary::facts;
use super::table::table;
use super::units::{count, counted, duration, measured, percent, short, uptime};

pub fn warmup(page: &mut Page<'_>, runs: &[Answer<'_, Warmup<'_>>]) {
    each_run(page, runs, |page, answer| {
        let view = &answer.view;
        page.end().put(TITLE, "Warm-up").spaces(2);
        match (view.settled_ms, view.still_compiling) {
            (Some(at), _) => page.text("compilation settled at ").put(STRONG, uptime(at)),
            (_, Some(true)) => page.put(STRONG, "compilation had not settled by the end"),
            _ => page.text("when compilation settled is unknown"),
        };
        view.compile_time_ms
            .filter(|_| view.still_compiling.is_some())
            .inspect(|&time| _ = page.text(format_args!("; compiling took {}", duration(time))));
        page.end();
        let quota = view.cpu_quota.map(|quota| format!(", with a quota of {quota}")).unwrap_or_default();
        let throttled = view.throttled.map(|throttled| {
            format!("for {}, in {} of the scheduler's periods", duration(throttled.time_ms), percent(throttled.share))
        });
        let classes = view.classes_loaded.map(|loaded| format!("{} loaded", count(loaded as usize)));
        facts(
            page,
            [
                ("Processors", view.processors.map(|processors| format!("{processors}{quota}"))),
                ("Throttled", throttled),
                ("Classes", classes),
            ],
        );
        chart(page, &view.chart);
        if let Some(queues) = view.queues.as_ref().filter(|queues| !queues.is_empty()) {
            let row = |queue: &Queue| {
                let [p50, p90, p99, max] = [queue.wait_p50_ms, queue.wait_p90_ms, queue.wait_p99_ms, queue.wait_max_ms]
                    .map(|wait| measured(wait, None));
                [
                    queue.compiler.to_owned(),
                    count(queue.tasks),
                    count(queue.longest_queue),
                    p50,
                    p90,
                    p99,
                    max,
                    count(queue.stale),
                ]
            };
            table(
                page.end(),
                ["<queue", "tasks", "longest", "wait p50", "p90", "p99", "max", "dropped"],
                queues.iter().map(row),
            );
        }
        if let Some(pending @ 1..) = view.pending {
            page.end().text(format_args!("{} not done at the end", counted(pending, "task"))).end();
            let row = |row: &Pending<'_>| {
                [
                    duration(row.waited_ms),
                    Maybe(row.tier).to_string(),
                    if row.begun { "compiling" } else { "queued" }.to_owned(),
                    short(row.method),
                ]
            };
            table(page, ["waited", "tier", "<state", "<method"], view.pending_methods.iter().map(row));
        }
    });
}

fn chart(page: &mut Page<'_>, ticks: &[Tick]) {
    let [first, second, ..] = ticks else { return };
    let values = |figure: fn(&Tick) -> Option<f64>| ticks.iter().map(figure).collect::<Vec<_>>();
    let most = |values: &[Option<f64>], least: f64| values.iter().flatten().copied().fold(least, f64::max);
    page.end();
    if ticks.iter().any(|tick| tick.samples > Some(0)) {
        page.put(FAINT, "  share of CPU samples, up to 100%").end();
    }
    strip(page, BAD, "interpreter", &values(|tick| tick.cpu.interpreter), 1., "");
    strip(page, WARNING, "C1 code", &values(|tick| tick.cpu.c1), 1., "");
    strip(page, GOOD, "C2 code", &values(|tick| tick.cpu.c2), 1., "");
    if ticks.iter().any(|tick| tick.cpu.unknown_tier > Some(0.)) {
        strip(page, GOOD, "unknown tier", &values(|tick| tick.cpu.unknown_tier), 1., "");
    }
    strip(page, ACCENT, "compilers", &values(|tick| tick.cpu.compiler), 1., "");
    page.end();
    let rows = [
        ("compiling", values(|tick| tick.compilers_busy_percent), 100., "%"),
        ("C1 queue", values(|tick| tick.c1_queue), 1., ""),
        ("C2 queue", values(|tick| tick.c2_queue), 1., ""),
        ("GC pauses", values(|tick| tick.paused_percent), 1., "%"),
        ("throttled", values(|tick| tick.throttled_percent), 100., "%"),
        ("class loading", values(|tick| tick.classes_loaded_per_s), 1., "/s"),
    ];
    for (label, values, least, unit) in rows {
        let top = most(&values, least);
        strip(page, ACCENT, label, &values, top, &format!("to {top:.0}{unit}"));
    }
    axis(page, first.at_ms, ticks[ticks.len() - 1].at_ms + (second.at_ms - first.at_ms), ticks.len());
}
