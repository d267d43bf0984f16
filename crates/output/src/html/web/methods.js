// The table of methods, which the chosen stretch of time narrows.

import { get, go, leadsTo, range, within } from "address.js";
import { covers, findMethod } from "data.js";
import { bar, fill, make, missing, section, table } from "dom.js";
import { bytes, compileTime, count, percent, short } from "units.js";

/**
 * @import { Maybe, Run } from "data.js"
 * @typedef {{position: number, name: string, cpu: number, tier: Maybe, compiled: number, failed: number, time: Maybe,
 *   size: Maybe, traps: number}} Row
 * @typedef {Exclude<keyof Row, "position">} Key
 */

const ROWS_AT_FIRST = 15;
const MORE_ROWS = 200;

/** A link, if the report has that method. @param {Run} run @param {string} name */
export function methodLink(run, name) {
  const method = findMethod(run, name);
  return method < 0
    ? make("code", { title: name }, short(name))
    : make("a", { ...leadsTo({ method }), className: "code", title: name }, short(name));
}

/** @param {Run} run @param {number} position */
export function fullName(run, position) {
  const [owner, name, parameters] = run.methods[position];
  return `${owner}::${name}${parameters === null ? "" : `(${parameters})`}`;
}

/** @param {Run} run */
function sums(run) {
  const isWithin = within();
  /** @type {Map<number, Row>} */
  const rows = new Map();
  /** @param {number} position */
  const row = (position) => {
    const found = rows.get(position) ?? {
      position,
      name: fullName(run, position),
      cpu: 0,
      tier: null,
      compiled: 0,
      failed: 0,
      time: null,
      size: null,
      traps: 0,
    };
    rows.set(position, found);
    return found;
  };
  for (const [method, seconds, tier, millis, size, failed] of run.compilations ?? []) {
    if (!isWithin(seconds)) continue;
    const own = row(method);
    if (millis !== null) own.time = (own.time ?? 0) + millis;
    if (failed) own.failed++;
    else Object.assign(own, { compiled: own.compiled + 1, tier, size });
  }
  for (const [method, seconds, times] of run.traps ?? []) if (isWithin(seconds)) row(method).traps += times;
  for (const [method, seconds, times] of run.samples ?? []) if (isWithin(seconds)) row(method).cpu += times;
  return [...rows.values()];
}

/** The samples of all threads in the chosen stretch. A step at its end counts with its part. @param {Run} run */
function allSamples({ series, summary }) {
  const chosen = range();
  if (!chosen || !series) return summary.cpu?.samples ?? 0;
  const part = (/** @type {number} */ step) =>
    Math.min(chosen[1], series.from_s + (step + 1) * series.step_s) -
    Math.max(chosen[0], series.from_s + step * series.step_s);
  return (series.values.samples ?? []).reduce(
    (/** @type {number} */ sum, samples, step) => sum + ((samples ?? 0) * Math.max(part(step), 0)) / series.step_s,
    0,
  );
}

/** @param {Run} run */
export function methods(run) {
  const place = make("div");
  const search = make("input", {
    type: "search",
    id: "search",
    placeholder: "Search methods  ( / )",
    ariaLabel: "Search methods",
    oninput: () => go({ search: search.value }, true),
  });
  const hasTimes = run.compilations?.some((row) => row[3] !== null);
  let most = ROWS_AT_FIRST;
  function update() {
    search.value = get("search") ?? "";
    const words = search.value.toLowerCase().split(/[\s*]+/);
    const rows = sums(run).filter((row) =>
      words.every((word) => row.name.toLowerCase().replace("::", ".").includes(word.replace("::", "."))),
    );
    const [hottest, all] = [rows.reduce((top, row) => Math.max(top, row.cpu), 1), allSamples(run)];
    /** @type {(series: string, number: number) => string} */
    const counted = (series, number) => count(number || covers(run, series, range()) ? number : null);
    /** @type {[Key, string, unknown, (row: Row) => Node | string][]} */
    const possible = [
      [
        "name",
        "method",
        true,
        (row) => {
          const owner = run.methods[row.position][0];
          return make(
            "a",
            { ...leadsTo({ method: row.position }), className: "code", title: row.name },
            short(row.name),
            make("span", "faint", owner.includes(".") ? ` ${owner.replace(/\.[^.]*$/, "")}` : ""),
          );
        },
      ],
      [
        "cpu",
        "CPU",
        run.samples?.length,
        (row) => (row.cpu ? bar(row.cpu / hottest, percent(Math.min(row.cpu / all, 1))) : ""),
      ],
      [
        "tier",
        "last tier",
        run.compilations,
        (row) => (row.compiled ? make("span", `badge tier${row.tier}`, count(row.tier)) : ""),
      ],
      ["compiled", "compiled", run.compilations, (row) => counted("busy", row.compiled)],
      ["failed", "failed", run.summary.jit?.failed, (row) => counted("busy", row.failed)],
      ["time", "compile time", hasTimes, (row) => (row.compiled + row.failed ? compileTime(row.time) : "")],
      ["size", "native size", run.compilations?.some((row) => row[4]), (row) => (row.compiled ? bytes(row.size) : "")],
      ["traps", "traps", run.traps, (row) => counted("traps", row.traps)],
    ];
    const columns = possible.filter(([, , isKnown]) => isKnown);
    const asked = get("sort") ?? (run.samples?.length ? "cpu" : hasTimes ? "time" : "compiled");
    const [key, isReversed] = [
      columns.find(([key]) => key === asked.replace(/^-/, ""))?.[0] ?? "name",
      asked.startsWith("-"),
    ];
    rows.sort(
      (a, b) =>
        (isReversed ? -1 : 1) *
          (key === "name" ? short(a.name).localeCompare(short(b.name)) : (b[key] ?? -1) - (a[key] ?? -1)) ||
        a.position - b.position,
    );
    const headings = columns.map(([own, label]) => {
      const order = own !== key ? "none" : isReversed === (own === "name") ? "descending" : "ascending";
      const onclick = () => (
        go({ sort: own === key && !isReversed ? `-${own}` : own }, true),
        document.getElementById(`sort-${own}`)?.focus()
      );
      return make(
        "th",
        { className: own === "name" ? "text wide" : "", ariaSort: order },
        make("button", { id: `sort-${own}`, onclick }, label),
      );
    });
    const more =
      rows.length > most &&
      make("button", { className: "chip", onclick: () => ((most += MORE_ROWS), update()) }, "Show more");
    fill(
      place,
      rows.length
        ? table(
            headings,
            rows.slice(0, most).map((row) => columns.map(([, , , cell]) => cell(row))),
          )
        : missing("No method matches here."),
      make(
        "p",
        { className: "faint", id: "shown" },
        `${count(Math.min(most, rows.length))} of ${count(rows.length)} methods `,
        more,
      ),
    );
  }
  const element = section(
    "methods",
    "Methods",
    run.methods.length
      ? [search, place]
      : missing("The inputs name no methods. Record them with jitlens run, or -XX:+LogCompilation."),
  );
  return { element, update };
}
