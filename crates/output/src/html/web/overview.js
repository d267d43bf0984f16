// The headline figures and the findings.

import { leadsTo, link } from "address.js";
import { findMethod } from "data.js";
import { make, missing, section, tile } from "dom.js";
import { bytes, count, duration, percent, rate, uptime } from "units.js";

/** @import { Finding, Run, Summary } from "data.js" */

/** @param {number | null | undefined} millis @param {Run} run */
function around(millis, run) {
  const reach = run.series ? Math.max((run.series.steps * run.series.step_s) / 20, run.series.step_s * 5) : 1;
  return millis == null ? {} : { from: Math.max(millis / 1000 - reach, 0), to: millis / 1000 + reach };
}

/** @param {string} label */
const lacking = (label) => tile(label, "?", "not recorded");

/** @param {Summary["jit"]} jit */
function jitTile(jit) {
  const traps = jit?.traps == null ? "" : `, ${count(jit.traps)} ${jit.traps === 1 ? "trap" : "traps"}`;
  const [own, at] = [jit?.complete ? null : jit?.jvm_totals, link({ at: "methods" })];
  if (own) return tile("Compilations", count(own.compiled), `took ${duration(own.time_ms)}, by the JVM's count`, at);
  if (jit?.compiled == null) return lacking("Compilations");
  const least = jit.complete ? "" : "≥ ";
  return tile(
    "Compilations",
    least + count(jit.compiled),
    `${jit.time_ms === null ? "untimed" : `took ${least}${duration(jit.time_ms)}`}${traps}`,
    at,
  );
}

/** @param {Run} run */
function tiles(run) {
  const { gc, summary } = run;
  const { jit, safepoints, cpu } = summary;
  const stop = safepoints?.longest;
  return make("div", "tiles", [
    stop
      ? tile(
          "Longest stop",
          duration(safepoints.max_ms),
          `at ${uptime(stop.at_ms === null ? null : stop.at_ms / 1000)}`,
          link({ ...around(stop.at_ms, run), at: "timeline" }),
        )
      : safepoints
        ? tile("Longest stop", "none", "no safepoint")
        : gc?.pause_max_ms
          ? tile("Longest stop", `≥ ${duration(gc.pause_max_ms)}`, "a GC pause; no safepoints logged")
          : lacking("Longest stop"),
    gc?.pause_total_ms == null
      ? lacking("GC pauses")
      : tile(
          "GC pauses",
          duration(gc.pause_total_ms),
          `${count(gc.pauses)} pauses, ${percent(gc.paused_share)} of the run`,
          link({ at: "gc" }),
        ),
    gc?.heap
      ? tile(
          "Heap after GC",
          bytes(gc.heap.last_after_bytes),
          `allocating ${rate(gc.allocation_bytes_per_s)}`,
          link({ at: "gc" }),
        )
      : gc?.pauses === 0
        ? tile("Heap after GC", "?", "no collection yet")
        : lacking("Heap after GC"),
    jitTile(jit),
    cpu
      ? tile(
          "CPU in C2 code",
          percent(cpu.share.c2),
          `of ${cpu.time_ms === null ? `${count(cpu.samples)} samples` : duration(cpu.time_ms)}`,
          link({ at: "timeline" }),
        )
      : lacking("CPU in C2 code"),
  ]);
}

/** @param {Finding} finding */
export const findingTitle = (finding) =>
  make(
    "h3",
    {},
    make("span", `badge ${finding.severity}`, finding.severity),
    finding.id,
    finding.subject && make("code", {}, finding.subject),
    finding.source && make("span", "faint", finding.source),
  );

/** @param {Finding} finding @param {Run} run */
function card(finding, run) {
  const method = findMethod(run, finding.subject);
  const cause = finding.caused_by ? ` It may follow from ${finding.caused_by}.` : "";
  const more = finding.similar ? ` ${count(finding.similar)} more of this kind, none worse.` : "";
  const links = [
    method >= 0 && make("a", leadsTo({ method }), "Open the method"),
    run.series &&
      (method < 0 || finding.at_ms !== null) &&
      make(
        "a",
        leadsTo({ from: null, to: null, ...around(finding.at_ms, run), at: "timeline" }),
        "Show on the timeline",
      ),
    !run.series && method < 0 && make("a", leadsTo({ at: "gc" }), "Show the pauses"),
  ];
  const facts = [
    ["Cost", finding.cost],
    ["Change", finding.advice],
  ].flatMap(([label, text]) => [make("dt", {}, label), make("dd", {}, text)]);
  return make(
    "article",
    `card finding ${finding.severity}`,
    findingTitle(finding),
    make("p", {}, finding.evidence + cause + more),
    make("dl", {}, facts),
    make("p", "links", links),
  );
}

/** @param {Run} run */
export function overview(run) {
  const { findings, notes } = run.summary;
  const [serious, minor] = [true, false].map((is) =>
    findings.filter((finding) => (finding.severity !== "info") === is).map((finding) => card(finding, run)),
  );
  return [
    ...notes.map((note) => make("p", "note", note)),
    run.measured_from_ms !== null &&
      make(
        "p",
        {},
        "These figures are of the whole fork. ",
        make(
          "a",
          leadsTo({ from: run.measured_from_ms / 1000, to: (run.summary.jvm.uptime_ms ?? 0) / 1000, at: "timeline" }),
          "Narrow it to the measurement iterations",
        ),
      ),
    tiles(run),
    section(
      "findings",
      "Findings",
      serious.length ? serious : missing("No warnings in what was recorded."),
      minor.length > 0 && make("details", "minor", make("summary", {}, `${minor.length} more, for information`), minor),
    ),
  ];
}
