//! The collector in a few lines, for the summary and the top of the `gc` view.

use jitlens_analysis::gc::{Concurrent, Failures, Heap, Memory, PauseTotals, Safepoints, Stalls, Totals};
use jitlens_model::Nanos;

use super::page::{FAINT, Page, STRONG, TITLE};
use super::summary::facts;
use super::units::{bytes, count, counted, duration, percent, rate, uptime};

/// The longest time that the application stood still. `flags` would record safepoints.
pub fn longest_stop(page: &mut Page<'_>, gc: Option<&Totals<'_>>, safepoints: Option<&Safepoints<'_>>, flags: &str) {
    let at = |moment: Option<_>| moment.map(|moment| format!(" at {}", uptime(moment))).unwrap_or_default();
    let pause = gc.and_then(|gc| gc.pauses.pause_max_ms.zip(gc.pauses.longest_pause.as_ref()));
    let stop = safepoints.and_then(|stops| stops.max_ms.zip(stops.longest.as_ref()));
    let (time, what, caveat) = match (stop, pause) {
        (Some((time, stop)), _) if pause.is_none_or(|(longest, _)| time >= longest) => {
            let operation =
                stop.operation.unwrap_or(if stop.for_gc { "a collection" } else { "an operation other than GC" });
            let reaching =
                stop.reaching_ms.map(|time| format!(", {} of it waiting for threads to stop", duration(time)));
            let pause = pause
                .filter(|&(longest, _)| longest + longest < time)
                .map(|(longest, _)| format!("The longest GC pause was only {}.", duration(longest)));
            (time, format!("{} for {operation}{}", at(stop.at_ms), reaching.unwrap_or_default()), pause)
        }
        (_, Some((time, pause))) => {
            let cause = pause.cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
            let caveat = safepoints
                .is_none()
                .then(|| format!("Safepoints were not logged, so the real stops may be longer. Use {flags}."));
            (time, format!("{} for a pause: {}{cause}", at(pause.at_ms), pause.kind), caveat)
        }
        _ => return,
    };
    page.end().put(TITLE, "Longest stop").spaces(2).put(STRONG, duration(time)).text(what).end();
    caveat.inspect(|caveat| page.paragraph(FAINT, "", 2, caveat));
}

pub fn gc(page: &mut Page<'_>, gc: &Totals<'_>, safepoints: Option<&Safepoints<'_>>) {
    let pauses = &gc.pauses;
    page.end().put(TITLE, "GC").spaces(2);
    match pauses.pauses {
        None if pauses.pause_total_ms.is_some() => {
            page.text("pauses took ").put(STRONG, duration(pauses.pause_total_ms))
        }
        None => page.text("pauses are unknown"),
        Some(0) => page.put(STRONG, "no pauses"),
        Some(number) => {
            page.put(STRONG, counted(number, "pause")).text(" took ").put(STRONG, duration(pauses.pause_total_ms))
        }
    };
    if let Some((share, covered)) = pauses.paused_share.zip(pauses.covered_ms).filter(|_| pauses.pauses > Some(0)) {
        page.text(format_args!(", {} of {}", percent(share), duration(covered)));
    }
    page.end();
    facts(
        page,
        [
            ("Pauses", percentiles(pauses)),
            ("Worst", worst(pauses)),
            ("Trouble", pauses.failures.as_ref().and_then(|failures| trouble(pauses.full_collections, failures))),
            ("Stalls", gc.stalls.as_ref().map(stalls)),
            ("Concurrent", gc.concurrent.as_ref().filter(|concurrent| concurrent.cycles > 0).map(concurrent)),
            ("Allocation", allocation(&gc.memory)),
            ("Heap", gc.memory.heap.as_ref().map(|heap| heap_after(heap, pauses.covered_ms))),
            ("Safepoints", safepoints.map(all_stops)),
        ],
    );
}

fn percentiles(pauses: &PauseTotals<'_>) -> Option<String> {
    let ranks = [
        ("p50", pauses.pause_p50_ms),
        ("p90", pauses.pause_p90_ms),
        ("p99", pauses.pause_p99_ms),
        ("p99.9", pauses.pause_p999_ms),
        ("max", pauses.pause_max_ms),
    ];
    pauses.pause_max_ms.map(|_| ranks.map(|(name, time)| format!("{name} {}", duration(time))).join(", "))
}

fn worst(pauses: &PauseTotals<'_>) -> Option<String> {
    let stretches = pauses.worst_stretches.iter();
    let parts: Vec<_> = stretches
        .map(|worst| {
            format!(
                "{} of the {} from {}",
                percent(worst.paused_share),
                duration(worst.length_ms),
                uptime(worst.start_ms)
            )
        })
        .collect();
    (!parts.is_empty()).then(|| format!("paused for {}", parts.join(", ")))
}

fn trouble(full: Option<usize>, failures: &Failures) -> Option<String> {
    let kinds = [
        (full, "full collection"),
        (Some(failures.degenerated), "degenerated collection"),
        (failures.evacuation, "evacuation failure"),
        (failures.promotion, "promotion failure"),
        (failures.concurrent_mode, "concurrent mode failure"),
    ];
    let parts: Vec<_> = kinds
        .into_iter()
        .filter_map(|(number, kind)| Some(counted(number.filter(|&number| number > 0)?, kind)))
        .collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn stalls(stalls: &Stalls<'_>) -> String {
    if stalls.max_ms.is_none() {
        return "no thread had to wait for memory".to_owned();
    }
    let lost = if stalls.out_of_memory > Some(0) {
        format!("; {} ran out of memory", count(stalls.out_of_memory))
    } else {
        String::new()
    };
    let (allocation, relocation, thread) =
        (count(stalls.allocation), count(stalls.relocation), stalls.longest_thread.unwrap_or("?"));
    let (total, longest) = (duration(stalls.total_ms), duration(stalls.max_ms));
    format!(
        "{allocation} for allocation and {relocation} for relocation held threads for {total}, at most {longest} ({thread}){lost}"
    )
}

fn concurrent(concurrent: &Concurrent<'_>) -> String {
    let time = concurrent.time_ms.map(|time| format!(" for {}", duration(time))).unwrap_or_default();
    format!("{} ran beside the application{time}", counted(concurrent.cycles, "cycle"))
}

fn allocation(memory: &Memory) -> Option<String> {
    let amount = |per_second: Option<f64>, total| per_second.map(rate).unwrap_or_else(|| bytes(total));
    let promoted =
        memory.promoted_bytes.map(|total| format!("; {} promoted", amount(memory.promotion_bytes_per_s, total)));
    memory.allocated_bytes.map(|total| amount(memory.allocation_bytes_per_s, total) + &promoted.unwrap_or_default())
}

fn heap_after(heap: &Heap, covered: Option<Nanos>) -> String {
    let capacity = heap.max_capacity_bytes.map(|capacity| format!(" of {}", bytes(capacity))).unwrap_or_default();
    let trend = heap.trend_bytes_per_s.zip(covered).map(|(slope, covered)| {
        let basis =
            if heap.trend_is_of_old_collections { "after old collections" } else { "with uncollected old objects" };
        // Under a twentieth of the heap over the whole log is noise.
        match slope * covered.seconds() / heap.max_after_bytes as f64 {
            change if change >= 0.05 => format!("; rising by {} {basis}", rate(slope)),
            change if change <= -0.05 => format!("; falling by {}", rate(-slope)),
            _ => "; steady".to_owned(),
        }
    });
    // A unified log rounds down to megabytes.
    let size = |size| if size == 0 { "<1 MiB".to_owned() } else { bytes(size) };
    format!(
        "{} after the last collection, at most {}{capacity}{}",
        size(heap.last_after_bytes),
        size(heap.max_after_bytes),
        trend.unwrap_or_default()
    )
}

pub fn all_stops(stops: &Safepoints<'_>) -> String {
    if let Some(threshold) = stops.threshold_ms {
        return format!("recorded only from {}; JFR's `profile` settings have them all", duration(threshold));
    }
    let (number, time) =
        stops.other.iter().fold((0, Nanos::ZERO), |(number, time), row| (number + row.count, time + row.total_ms));
    let other =
        if number > 0 { format!("; {} not for GC took {}", count(number), duration(time)) } else { String::new() };
    format!(
        "{} took {}, {} of it to reach them{other}",
        count(stops.count),
        duration(stops.total_ms),
        duration(stops.reaching_total_ms)
    )
}
