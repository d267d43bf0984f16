// What changed since the baseline.

import { make, missing, section, table } from "dom.js";
import { methodLink } from "methods.js";
import { findingTitle } from "overview.js";
import { bytes, count, duration, percent, rate } from "units.js";

/** @import { Change, Diff, Run, Side } from "data.js" */

/** @type {Record<string, (value: number | null) => string>} */
const UNITS = { count, ms: duration, share: percent, bytes, bytes_per_s: rate };

/** @param {Side} side */
const describe = (side) =>
  [
    side.label,
    side.runs.length > 1 && `${side.runs.length} runs`,
    side.version && `JDK ${side.version}`,
    ...side.own_flags,
  ]
    .filter(Boolean)
    .join(" · ");

/** @param {Change[]} changes @param {Run} run */
const list = (changes, run) =>
  table(
    ["weight", "<method", "<before", "<after", "<why"],
    changes.map((change) => [
      percent(change.weight),
      make(
        "span",
        {},
        methodLink(run, change.method),
        change.caller && " in ",
        change.caller && methodLink(run, change.caller),
        change.source && make("span", "faint", ` ${change.source}`),
      ),
      change.before,
      change.after,
      make("span", "wraps", change.why, change.may_be_chance && make("span", "faint", " This can be chance.")),
    ]),
  );

/** @param {Diff} diff @param {Run} run */
export function changes(diff, run) {
  const figures = diff.figures.map(({ name, unit, before, after, differs }) => [
    name,
    UNITS[unit](before),
    UNITS[unit](after),
    differs && make("span", "badge warning", Number(after) > Number(before) ? "higher" : "lower"),
  ]);
  const findings = Object.entries({
    "New findings": diff.new_findings,
    "Findings that are gone": diff.gone_findings,
  }).filter(([, found]) => found.length);
  return section(
    "changes",
    "Changes since the baseline",
    make("p", "faint", `Before: ${describe(diff.before)}. After: ${describe(diff.after)}.`),
    diff.notes.map((note) => make("p", "note", note)),
    diff.changes?.length
      ? list(diff.changes, run)
      : missing(
          diff.changes
            ? "No JIT change of any weight in inlining, tiers or traps."
            : "Methods are not compared, since one side lacks compilations.",
        ),
    diff.disagreements.length ? [make("h3", {}, "Runs of one side disagree"), list(diff.disagreements, run)] : [],
    make(
      "div",
      "columns",
      table(["<", "before", "after", "<"], figures),
      make(
        "div",
        {},
        findings.map(([title, found]) =>
          make("div", "card finding", make("p", "faint", title), found.map(findingTitle)),
        ),
      ),
    ),
  );
}
