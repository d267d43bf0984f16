// The report's data, and its types. The fields are those of the views' JSON.

/**
 * @typedef {number | null} Maybe
 * @typedef {{method: string, bci: number, source: string | null}} Site
 * @typedef {{id: string, severity: string, subject: string | null, source: string | null, evidence: string, cost: string,
 *   advice: string, at_ms: Maybe, caused_by: string | null, similar: number}} Finding
 * @typedef {{name: string | null, count: number, total_ms: number, p50_ms: Maybe, p90_ms: Maybe, p99_ms: Maybe,
 *   max_ms: Maybe}} Durations
 * @typedef {{name: string, collections: number, time_ms: Maybe, concurrent: boolean,
 *   pools: {pool: string, collections: number, freed_bytes: number}[]}} Manager
 * @typedef {{pauses: Maybe, pause_total_ms: Maybe, pause_p50_ms: Maybe, pause_p90_ms: Maybe, pause_p99_ms: Maybe,
 *   pause_max_ms: Maybe, paused_share: Maybe, allocation_bytes_per_s: Maybe, by_kind: Durations[], by_cause: Durations[],
 *   histogram: {under_ms: number, count: number}[], managers: Manager[],
 *   heap: {last_after_bytes: number, max_capacity_bytes: Maybe} | null}} Gc
 * @typedef {{run: number, notes: string[], findings: Finding[],
 *   jvm: {label: string, release: string | null, pid: Maybe, collector: string | null, started: string | null,
 *     uptime_ms: Maybe, flags: string[], command_line?: string},
 *   jit: {compiled: Maybe, failed: Maybe, traps: Maybe, time_ms: Maybe, complete: boolean,
 *     jvm_totals: {compiled: number, time_ms: number} | null} | null,
 *   safepoints: {max_ms: Maybe, longest: {at_ms: Maybe, operation: string | null} | null, other: Durations[]} | null,
 *   cpu: {samples: number, time_ms: Maybe, share: Record<string, Maybe>} | null}} Summary
 * @typedef {{depth: number, bci: number, source: string | null, callee: string, callee_bytes: Maybe, verdict: string,
 *   reason: string | null, count: Maybe, receiver: string | null, receiver_count: Maybe, receiver2: string | null,
 *   receiver2_count: Maybe}} Call
 * @typedef {{at_ms: Maybe, what: string, compile_id: Maybe, tier: Maybe, osr: boolean, count: number, time_ms: Maybe,
 *   native_bytes: Maybe, invocations: Maybe, reason: string | null, path: Site[]}} Step
 * @typedef {{bci: number, instruction: string, line: Maybe, source_text: string | null,
 *   decisions: {adverse: boolean, text: string}[]}} Instruction
 * @typedef {{source: string | null, cpu: {share: number, samples: number} | null, history: Step[],
 *   final_code: {id: Maybe, tier: Maybe, inlining: Call[] | null} | null, inlined_in: number, refused_in: number,
 *   callers: {verdict: string, reason: string | null, count: Maybe, path: Site[]}[], bytecode: Instruction[] | null}} Page
 * @typedef {{from_s: number, step_s: number, steps: number, values: Record<string, Maybe[] | undefined>}} Series
 * @typedef {[method: number, seconds: Maybe, count: number]} Occurrences
 * @typedef {[method: number, seconds: Maybe, tier: Maybe, millis: Maybe, bytes: Maybe, failed: boolean]} Compilation
 * @typedef {[seconds: Maybe, millis: number, kind: string, cause: string | null]} Pause
 * @typedef {{summary: Summary, measured_from_ms: Maybe, gc: Gc | null, series: Series | null, methods: [string, string, string | null][],
 *   compilations: Compilation[] | null, traps: Occurrences[] | null, samples: Occurrences[] | null,
 *   pauses: Pause[] | null, has_all_pauses: boolean, pages: Page[], left_out: string[]}} Run
 * @typedef {{method: string, caller: string | null, source: string | null, before: string, after: string,
 *   why: string | null, weight: number, may_be_chance: boolean}} Change
 * @typedef {{label: string, runs: number[], version: string | null, own_flags: string[]}} Side
 * @typedef {{before: Side, after: Side, changes: Change[] | null, disagreements: Change[], notes: string[],
 *   new_findings: Finding[], gone_findings: Finding[],
 *   figures: {name: string, unit: string, before: Maybe, after: Maybe, differs: boolean}[]}} Diff
 * @typedef {{runs: Run[], diffs: Diff[], left_out: string[]}} Report
 */

const [texts, packed] = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** Undoes pack.rs. @param {any} value @returns {any} */
function unpack(value) {
  if (typeof value === "string") return texts[parseInt(value, 36)];
  if (!Array.isArray(value)) return value;
  const last = value[value.length - 1];
  if (typeof last !== "string" || last[0] !== "$") return value.map(unpack);
  /** @type {[string, number][]} */
  const shape = texts[parseInt(last.slice(1), 36)];
  let cell = 0;
  return Object.fromEntries(shape.map(([key, hasValue]) => [key, hasValue ? unpack(value[cell++]) : null]));
}

/** @type {Report} */
export const report = unpack(packed);

/** The position of a method that is named as `pkg.Class::name`, or -1. @param {Run} run @param {string | null} name */
export function findMethod(run, name) {
  const [owner, own] = (name ?? "").split("::");
  return run.methods.findIndex(
    (method) => method[1] === own && (method[0] === owner || method[0].startsWith(`${owner}/`)),
  );
}

/**
 * Whether the inputs cover some of a stretch of time, going by one of the series.
 * @param {Run} run @param {string} name @param {number[] | null} stretch
 */
export function covers({ series }, name, stretch) {
  const values = series?.values[name];
  if (!series || !values || !stretch) return true;
  const [first, last] = stretch.map((seconds) => (seconds - series.from_s) / series.step_s);
  return values.some((value, step) => value !== null && step + 1 > first && step < last);
}
