//! What `trace` prints: a line for each collection, and a report at each interval.

use jitlens_analysis::live::{Collection, GcReport, JitReport, ManagerReport, MethodRow, Report, Share};
use jitlens_model::{Compiler, Nanos, Pool, Way};

use super::page::{BAD, FAINT, Page, STRONG, TITLE, WARNING};
use super::summary::facts;
use super::table::table;
use super::units::{bytes, clock, count, counted, duration, measured, percent, signed_bytes, with_parameters};

pub fn start(page: &mut Page<'_>, way: Way, notes: &[String]) {
    page.put(FAINT, format_args!("jitlens: tracing through {}", way.name())).end();
    notes.iter().for_each(|text| note(page, text));
}

pub fn note(page: &mut Page<'_>, text: &str) {
    page.paragraph(WARNING, "note:", 6, text);
}

/// `with_pid` is for a command with several JVMs.
pub fn collection(page: &mut Page<'_>, row: &Collection, with_pid: bool) {
    page.put(
        FAINT,
        format_args!(
            "{} {:>9}  ",
            clock(row.at),
            row.uptime_ms.map(|time| format!("{:.3} s", time.seconds())).unwrap_or_default()
        ),
    );
    if with_pid {
        page.put(FAINT, format_args!("pid {}  ", row.pid));
    }
    let style = if row.full || row.failure.is_some() {
        BAD
    } else if row.concurrent {
        FAINT
    } else {
        STRONG
    };
    page.put(
        style,
        format_args!(
            "{} {:>8}  {}",
            if row.concurrent { "no pause" } else { "paused  " },
            duration(row.time_ms),
            row.kind
        ),
    );
    row.cause.iter().for_each(|cause| _ = page.text(format_args!(" ({cause})")));
    row.failure.inspect(|&failure| _ = page.spaces(1).put(BAD, super::gc::failure(failure)));
    page.put(FAINT, format_args!("  [{}]", row.manager)).text(sizes(row)).end();
}

pub fn sizes(row: &Collection) -> String {
    let change = |name: &str, before: u64, after: u64| format!("  {name} {} → {}", bytes(before), bytes(after));
    let heap = row.heap_before_bytes.zip(row.heap_after_bytes).map(|(before, after)| change("heap", before, after));
    let telling = |pool: &&_| {
        let jitlens_analysis::live::PoolSizes { pool, before_bytes, after_bytes } = **pool;
        pool != Pool::Heap
            && before_bytes.max(after_bytes) > 0
            && (pool != Pool::Metaspace || before_bytes != after_bytes)
    };
    let pools = row
        .pools
        .iter()
        .filter(telling)
        .map(|pool| change(&format!("{:?}", pool.pool), pool.before_bytes, pool.after_bytes));
    heap.into_iter().chain(pools).collect()
}

pub fn report(page: &mut Page<'_>, report: &Report<'_>) {
    let title = if report.is_final { "final report" } else { "report" };
    page.end().put(STRONG, format_args!("── {} {title}", clock(Some(report.at))));
    let facts = [
        report.program.map(str::to_owned),
        Some(format!("pid {}", report.pid)),
        report.collector.map(|collector| collector.name().to_owned()),
        Some(format!(
            "traced for {}; (+) is the last {}",
            duration(report.traced_ms.total),
            duration(report.traced_ms.interval)
        )),
    ];
    facts.into_iter().flatten().for_each(|fact| _ = page.put(FAINT, " · ").text(fact));
    page.end();
    if report.lost_events > 0 {
        page.paragraph(
            WARNING,
            "note:",
            6,
            &format!("At least {} lost, so the figures are too low.", counted(report.lost_events as usize, "event")),
        );
    }
    report.jit.iter().for_each(|jit| self::jit(page, jit));
    report.gc.iter().for_each(|gc| self::gc(page, gc, report.traced_ms));
    page.end();
}

fn counts<T: Into<u64>>(share: Share<T>) -> String {
    format!("{} (+{})", count(share.total.into() as usize), count(share.interval.into() as usize))
}

fn times(share: Share<Nanos>) -> String {
    format!("{} (+{})", duration(share.total), duration(share.interval))
}

/// The JIT's counts in one line.
pub fn jit_counts(jit: &JitReport<'_>) -> String {
    let figures = [
        ("compiled", jit.compiled),
        ("failed", jit.failed),
        ("loaded", jit.loaded),
        ("unloaded", jit.unloaded),
        ("traps", jit.traps),
    ];
    figures.map(|(name, share)| format!("{} {name}", share.map_or("?".to_owned(), counts))).join(", ")
}

fn jit(page: &mut Page<'_>, jit: &JitReport<'_>) {
    page.end().put(TITLE, "JIT").spaces(2).text(jit_counts(jit)).end();
    let tiers = |tiers: [u64; 4]| {
        (1..).zip(tiers).map(|(tier, number)| format!("{} at tier {tier}", count(number as usize))).collect::<Vec<_>>()
    };
    let compilers = jit.by_compiler.as_ref().map(|all| {
        all.iter().map(|(compiler, &number)| format!("{} by {}", count(number as usize), compiler.name())).collect()
    });
    let own = |own: &jitlens_analysis::live::JvmTotals| {
        format!("{} compiled in {} since it started", count(own.compiled as usize), duration(own.time_ms))
    };
    let other = |row: &MethodRow<'_>| {
        format!("{} compilations of methods past the limit, in {}", counts(row.compiled), duration(row.total_ms))
    };
    facts(
        page,
        [
            ("Time", jit.time_ms.map(times)),
            ("Attempts", jit.by_tier.map(tiers).or(compilers).filter(|all| !all.is_empty()).map(|all| all.join(", "))),
            ("JVM's count", jit.jvm_totals.as_ref().map(own)),
            ("Not listed", jit.other_methods.as_ref().map(other)),
        ],
    );
    let lists = [
        ("<slowest to compile", &jit.slowest),
        ("<fastest to compile", &jit.fastest),
        ("<most often compiled", &jit.most_compiled),
    ];
    for (heading, rows) in
        lists.iter().filter_map(|(heading, rows)| Some((heading, rows.as_ref().filter(|rows| !rows.is_empty())?)))
    {
        let cells = |row: &MethodRow<'_>| {
            let [average, longest] = [row.average_ms, row.max_ms].map(|time| measured(time, None));
            [
                average,
                longest,
                counts(row.compiled),
                row.compiler.map_or("?", Compiler::name).to_owned(),
                with_parameters(row.method),
            ]
        };
        table(page.end(), [" average", " longest", "compiled", "by", heading], rows.iter().map(cells));
    }
    if let Some(rows) = jit.failed_methods.as_ref().filter(|rows| !rows.is_empty()) {
        let cells = |row: &MethodRow<'_>| {
            [counts(row.failed), row.failure.unwrap_or("?").to_owned(), with_parameters(row.method)]
        };
        table(page.end(), ["  failed", "<reason", "<failed to compile"], rows.iter().map(cells));
    }
}

/// The collector's counts in one line.
pub fn gc_counts(gc: &GcReport, traced: Share<Nanos>) -> String {
    let share = percent(gc.paused_ms.total.seconds() / traced.total.seconds().max(1e-9));
    format!(
        "{} pauses, {} full, took {}, {share} of the time",
        counts(gc.pauses),
        gc.full_collections.map_or("?".to_owned(), counts),
        times(gc.paused_ms)
    )
}

fn gc(page: &mut Page<'_>, gc: &GcReport, traced: Share<Nanos>) {
    page.end().put(TITLE, "GC").spaces(2).text(gc_counts(gc, traced)).end();
    let longest = |share: Share<Option<Nanos>>, what: &str| {
        let recent = share.interval.map(|time| format!(" ({} in the interval)", duration(time))).unwrap_or_default();
        share.total.map(|time| format!("{what} {}{recent}", duration(time)))
    };
    let both = [longest(gc.pause_max_ms, "pause"), gc.stop_max_ms.and_then(|share| longest(share, "stop"))];
    facts(
        page,
        [
            ("Longest", both.into_iter().flatten().reduce(|a, b| format!("{a}; {b}"))),
            (
                "Stalls",
                gc.stalls
                    .zip(gc.stalled_ms)
                    .filter(|(stalls, _)| stalls.total > 0)
                    .map(|(stalls, time)| format!("{} held threads for {}", counts(stalls), times(time))),
            ),
        ],
    );
    if !gc.managers.is_empty() {
        table(page.end(), ["<manager and pool", "collections", "time", "freed"], gc.managers.iter().flat_map(manager));
    }
}

fn manager(ManagerReport { total, interval }: &ManagerReport) -> impl Iterator<Item = [String; 4]> {
    let number = |total: usize, interval: Option<usize>| {
        counts(Share { total: total as u64, interval: interval.unwrap_or(0) as u64 })
    };
    let recent_time = interval.as_ref().and_then(|recent| recent.time_ms).unwrap_or_default();
    let time = total.time_ms.map_or("?".to_owned(), |total| times(Share { total, interval: recent_time }));
    let name = format!("{}{}", total.name, if total.concurrent { " (no pause)" } else { "" });
    let own = [
        name,
        number(total.collections, interval.as_ref().map(|recent| recent.collections)),
        time,
        signed_bytes(total.freed_bytes),
    ];
    std::iter::once(own).chain(total.pools.iter().map(move |pool| {
        let recent = interval.iter().flat_map(|recent| &recent.pools).find(|recent| recent.pool == pool.pool);
        [
            format!("  {:?}", pool.pool),
            number(pool.collections, recent.map(|recent| recent.collections)),
            String::new(),
            signed_bytes(Some(pool.freed_bytes)),
        ]
    }))
}
