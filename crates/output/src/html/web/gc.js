// Pauses by length and by cause, and what each pool gave back. The chosen stretch of time narrows the pauses.

import { range, within } from "address.js";
import { covers } from "data.js";
import { bar, fill, make, missing, section, table, tile } from "dom.js";
import { bytes, count, duration } from "units.js";

/** @import { Durations, Gc, Pause, Run } from "data.js" */

/** With percentiles by nearest rank. @param {string | null} name @param {Pause[]} pauses @returns {Durations} */
function durations(name, pauses) {
  const times = pauses.map((pause) => pause[1]).sort((a, b) => a - b);
  const [p50_ms, p90_ms, p99_ms, max_ms] = [50, 90, 99, 100].map(
    (rank) => times[Math.ceil((times.length * rank) / 100) - 1] ?? null,
  );
  return {
    name,
    count: times.length,
    total_ms: times.reduce((sum, time) => sum + time, 0),
    p50_ms,
    p90_ms,
    p99_ms,
    max_ms,
  };
}

/** @param {Gc} gc @param {Pause[]} all @returns {Gc} */
function narrowed(gc, all) {
  const isWithin = within();
  const pauses = all.filter(([seconds]) => isWithin(seconds));
  /** @param {2 | 3} field */
  const by = (field) =>
    [...Map.groupBy(pauses, (pause) => pause[field])]
      .map(([name, own]) => durations(name, own))
      .sort((a, b) => b.total_ms - a.total_ms);
  const histogram = gc.histogram.map(({ under_ms }, index) => ({
    under_ms,
    count: pauses.filter(([, time]) => time < under_ms && time >= (gc.histogram[index - 1]?.under_ms ?? 0)).length,
  }));
  const sum = durations(null, pauses);
  return {
    ...gc,
    histogram,
    by_kind: by(2),
    by_cause: by(3),
    pauses: sum.count,
    pause_total_ms: sum.total_ms,
    pause_p50_ms: sum.p50_ms,
    pause_p90_ms: sum.p90_ms,
    pause_p99_ms: sum.p99_ms,
    pause_max_ms: sum.max_ms,
  };
}

/** @param {string} heading @param {Durations[]} rows */
const groups = (heading, rows) =>
  rows.length > 0 &&
  table(
    [`<${heading}`, "count", "total", "p50", "p99", "max"],
    rows.map((row) => [
      row.name ?? "not named",
      count(row.count),
      ...[row.total_ms, row.p50_ms, row.p99_ms, row.max_ms].map(duration),
    ]),
  );

/** @param {Run} run @param {Gc} gc */
function details(run, gc) {
  const most = Math.max(1, ...gc.histogram.map((bucket) => bucket.count));
  const histogram = gc.histogram.map((bucket) => [
    `under ${duration(bucket.under_ms)}`,
    make("span", "long", bar(bucket.count / most, count(bucket.count))),
  ]);
  const pools = gc.managers.flatMap((manager) => [
    [
      make("strong", {}, manager.name),
      count(manager.collections),
      `${duration(manager.time_ms)}${manager.concurrent ? ", concurrent" : ""}`,
      "",
    ],
    ...manager.pools.map((pool) => [
      make("span", "within", pool.pool),
      count(pool.collections),
      "",
      bytes(pool.freed_bytes),
    ]),
  ]);
  const ranks = Object.entries({
    p50: gc.pause_p50_ms,
    p90: gc.pause_p90_ms,
    p99: gc.pause_p99_ms,
    Longest: gc.pause_max_ms,
  });
  return [
    range() &&
      !run.has_all_pauses &&
      make("p", "note", "These are of only the longest pauses, since the report does not have all."),
    make(
      "div",
      "tiles",
      tile("Pauses", count(gc.pauses), `took ${duration(gc.pause_total_ms)}`),
      gc.pauses !== 0 && ranks.map(([label, time]) => tile(label, duration(time), "")),
    ),
    make(
      "div",
      "columns",
      make(
        "div",
        {},
        histogram.length > 0 && table(["length", "<pauses"], histogram),
        pools.length > 0 && table(["<manager and pool, whole run", "collections", "time", "freed"], pools),
      ),
      make(
        "div",
        {},
        groups("kind", gc.by_kind),
        groups("cause", gc.by_cause),
        groups("other safepoints, whole run", run.summary.safepoints?.other ?? []),
      ),
    ),
  ];
}

/** @param {Run} run */
export function collector(run) {
  const place = make("div");
  const update = () =>
    fill(
      place,
      !covers(run, "pause", range())
        ? missing("The collector was not recorded in this stretch.")
        : run.gc
          ? details(run, range() && run.pauses ? narrowed(run.gc, run.pauses) : run.gc)
          : missing("The inputs have no collections. Record them with jitlens run, or -Xlog:gc*,safepoint."),
    );
  return { element: section("gc", "Garbage collection", place), update };
}
