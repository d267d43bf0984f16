//! The `gc` view, and its list of collections.

use jitlens_analysis::Answer;
use jitlens_analysis::gc::{Collection, Collections, Details, Durations, Gc, Manager};
use jitlens_model::GcFailure;

use super::heading::each_run;
use super::page::{BAD, FAINT, Page, TITLE};
use super::summary::facts;
use super::table::table;
use super::units::{bytes, count, duration, signed_bytes, uptime};
use super::{charts, gc_summary};

/// The tables of phases list only the most costly.
const MOST_PHASES: usize = 6;

pub fn gc(page: &mut Page<'_>, runs: &[Answer<'_, Gc<'_>>]) {
    each_run(page, runs, |page, answer| {
        let Gc { gc, safepoints, flags } = &answer.view;
        gc_summary::longest_stop(page, gc.as_ref().map(|gc| &gc.totals), safepoints.as_ref(), flags);
        match gc {
            Some(gc) => {
                gc_summary::gc(page, &gc.totals, safepoints.as_ref());
                details(page, gc);
            }
            None => facts(page, [("Safepoints", safepoints.as_ref().map(gc_summary::all_stops))]),
        }
        safepoints.iter().for_each(|stops| durations(page, "<safepoints not for GC", &stops.other, "not logged"));
    });
}

fn details(page: &mut Page<'_>, gc: &Details<'_>) {
    let pauses = &gc.totals.pauses;
    let cpu = pauses
        .cpu_user_ms
        .map(|user| format!("{} user and {} system during the pauses", duration(user), duration(pauses.cpu_system_ms)));
    facts(page, [("CPU", cpu)]);
    durations(page, "<pauses by kind", &gc.by_kind, "");
    let has_cycles = gc.totals.concurrent.as_ref().is_some_and(|concurrent| concurrent.cycles > 0);
    durations(page, "<pauses by cause", &gc.by_cause, if has_cycles { "a concurrent cycle" } else { "not recorded" });
    if !gc.histogram.is_empty() {
        charts::histogram(page.end().put(TITLE, "Pause lengths").end(), &gc.histogram);
    }
    if gc.heap_series.len() > 1 {
        charts::heap(page.end().put(TITLE, "Heap").put(FAINT, "  █ after collection, ░ before").end(), &gc.heap_series);
    }
    if !gc.managers.is_empty() {
        table(page.end(), ["<manager and pool", "collections", "time", "freed"], gc.managers.iter().flat_map(manager));
    }
    for (heading, phases) in
        [("<costliest pause phases", &gc.phases), ("<costliest concurrent phases", &gc.concurrent_phases)]
    {
        durations(page, heading, &phases[..phases.len().min(MOST_PHASES)], "");
    }
}

fn durations(page: &mut Page<'_>, heading: &str, rows: &[Durations<'_>], unnamed: &str) {
    let cells = |row: &Durations<'_>| {
        let [p50, p90, p99, p999, max] = [row.p50_ms, row.p90_ms, row.p99_ms, row.p999_ms, row.max_ms].map(duration);
        [
            row.name.as_deref().unwrap_or(unnamed).to_owned(),
            count(row.count),
            duration(row.total_ms),
            p50,
            p90,
            p99,
            p999,
            max,
        ]
    };
    if !rows.is_empty() {
        table(
            page.end(),
            [&format!("{heading:<27}"), "count", "  total", "    p50", "    p90", "    p99", "  p99.9", "    max"],
            rows.iter().map(cells),
        );
    }
}

fn manager(manager: &Manager) -> impl Iterator<Item = [String; 4]> {
    let name = format!("{}{}", manager.name, if manager.concurrent { " (no pause)" } else { "" });
    let pools = manager.pools.iter().map(|pool| {
        [format!("  {:?}", pool.pool), count(pool.collections), String::new(), signed_bytes(Some(pool.freed_bytes))]
    });
    std::iter::once([name, count(manager.collections), duration(manager.time_ms), signed_bytes(manager.freed_bytes)])
        .chain(pools)
}

pub fn collections(page: &mut Page<'_>, runs: &[Answer<'_, Collections<'_>>]) {
    each_run(page, runs, |page, answer| {
        let Some(rows) = &answer.view.collections else { return };
        if rows.is_empty() {
            page.text("No collections to list.").end();
        } else {
            page.put(
                FAINT,
                "       start      id    paused  concurrent     before      after   capacity  kind and cause",
            )
            .end();
        }
        rows.iter().for_each(|row| collection(page, row));
        page.rest(answer.view.matched, rows.len());
    });
}

fn collection(page: &mut Page<'_>, row: &Collection<'_>) {
    let concurrent = if row.is_cycle { duration(row.concurrent_ms) } else { "-".to_owned() };
    // JDK 8 numbers no collection, and a marking cycle has no sizes of its own.
    let id = row.gc_id.map_or("-".to_owned(), |id| id.to_string());
    let size = |size: Option<u64>| if size.is_none() && row.is_cycle { "-".to_owned() } else { bytes(size) };
    let [before, after, capacity] = [row.heap_before_bytes, row.heap_after_bytes, row.heap_capacity_bytes].map(size);
    page.put(FAINT, format_args!("{:>12} {:>7} ", uptime(row.start_ms), id));
    page.text(format_args!(
        "{:>9} {concurrent:>11} {before:>10} {after:>10} {capacity:>10}  {}",
        duration(row.paused_ms),
        row.kind
    ));
    if let Some(cause) = row.cause {
        page.put(FAINT, format_args!(" ({cause})"));
    }
    if let Some(failure) = row.failure {
        page.spaces(2).put(BAD, self::failure(failure));
    }
    page.end();
}

pub(super) fn failure(failure: GcFailure) -> &'static str {
    match failure {
        GcFailure::Evacuation => "evacuation failure",
        GcFailure::Promotion => "promotion failure",
        GcFailure::ConcurrentMode => "concurrent mode failure",
        GcFailure::PromotionAndConcurrentMode => "promotion and concurrent mode failure",
    }
}
