// One method's page.

import { leadsTo } from "address.js";
import { make, missing, section, table } from "dom.js";
import { fullName, methodLink } from "methods.js";
import { bytes, compileTime, count, percent, short, uptime } from "units.js";

/** @import { Call, Instruction, Page, Run, Site, Step } from "data.js" */

/** A tree starts with so many levels open. */
const OPEN_LEVELS = 2;

/** @param {Run} run @param {Site[]} sites */
const path = (run, sites) =>
  make(
    "span",
    "wraps",
    sites.flatMap((site, index) => [
      index > 0 && " < ",
      methodLink(run, site.method),
      make("span", "faint", ` ${site.source ?? `@ ${site.bci}`}`),
    ]),
  );

/** @param {Run} run @param {Step} step */
function stepRow(run, step) {
  const facts = [
    step.count > 1 && `${count(step.count)} times`,
    step.invocations !== null && `after ${count(step.invocations)} ${step.invocations === 1 ? "call" : "calls"}`,
    step.time_ms !== null && `in ${compileTime(step.time_ms)}`,
    step.native_bytes !== null && bytes(step.native_bytes),
    step.reason,
  ];
  return [
    uptime(step.at_ms === null ? null : step.at_ms / 1000),
    count(step.compile_id),
    make("span", `badge tier${step.tier}`, `${count(step.tier)}${step.osr ? " OSR" : ""}`),
    make("span", step.what, step.what),
    make("span", "wraps", facts.filter(Boolean).join(", "), step.path.length > 0 && " in ", path(run, step.path)),
  ];
}

/** @param {Run} run @param {Call} call */
function callLine(run, call) {
  /** @type {[string | null, number | null][]} */
  const receivers = [
    [call.receiver, call.receiver_count],
    [call.receiver2, call.receiver2_count],
  ];
  const profile = receivers.flatMap(([name, seen]) =>
    name ? [`${short(name)}${seen && call.count && seen <= call.count ? ` ${percent(seen / call.count)}` : ""}`] : [],
  );
  const facts = [
    call.source ?? `@ ${call.bci}`,
    call.callee_bytes && `${count(call.callee_bytes)} B`,
    call.count && `${count(call.count)} calls`,
    profile.join(", "),
  ];
  return [
    methodLink(run, call.callee),
    make("span", call.verdict, call.verdict === "intrinsic" ? "intrinsic" : (call.reason ?? call.verdict)),
    make("span", "faint", facts.filter(Boolean).join(" · ")),
  ];
}

/** @param {Run} run @param {Call[]} calls */
function tree(run, calls) {
  const root = make("div", "card tree");
  /** @type {HTMLElement[]} */
  const enclosing = [root];
  calls.forEach((call, index) => {
    const hasBody = calls[index + 1]?.depth > call.depth;
    const node = hasBody
      ? make("details", { open: call.depth < OPEN_LEVELS }, make("summary", {}, callLine(run, call)))
      : make("div", "leaf", callLine(run, call));
    enclosing[call.depth].append(node);
    enclosing[call.depth + 1] = node;
  });
  /** @param {string} label @param {boolean} open */
  const all = (label, open) =>
    make(
      "button",
      { className: "chip", onclick: () => root.querySelectorAll("details").forEach((node) => (node.open = open)) },
      label,
    );
  return [make("p", "links", all("Unfold all", true), all("Fold all", false)), root];
}

/** @param {Instruction[]} instructions */
function listing(instructions) {
  const rows = instructions.flatMap((row) => [
    row.source_text !== null && make("div", "source", make("span", "faint", count(row.line)), row.source_text),
    make(
      "div",
      {},
      make("span", "faint", String(row.bci)),
      row.instruction,
      row.decisions.map((decision) => make("span", decision.adverse ? "refused" : "inlined", decision.text)),
    ),
  ]);
  return make("div", "card listing", rows);
}

/** @param {Run} run @param {Page} page */
function story(run, { history, final_code: code, callers, bytecode, inlined_in, refused_in }) {
  const callerRows = callers.map((caller) => [
    make("span", caller.verdict, caller.reason ?? caller.verdict),
    count(caller.count),
    path(run, caller.path),
  ]);
  return [
    section(
      "history",
      "History and traps",
      history.length
        ? table(
            ["at", "id", "tier", "<what", "<"],
            history.map((step) => stepRow(run, step)),
          )
        : missing("It was not compiled on its own within the inputs."),
    ),
    code &&
      section(
        "inlining",
        `Inlining in its final code (${count(code.id)}, tier ${count(code.tier)})`,
        code.inlining?.length
          ? tree(run, code.inlining)
          : missing(code.inlining ? "It has no calls." : "The inputs have no inlining tree for it."),
      ),
    callers.length > 0 &&
      section(
        "callers",
        `Callers: inlined at ${count(inlined_in)} calls, refused at ${count(refused_in)}`,
        table(["<verdict", "calls", "<from"], callerRows),
      ),
    section(
      "bytecode",
      "Source and bytecode",
      bytecode
        ? listing(bytecode)
        : missing("Its class file was not at hand. Make the report with --classpath and --sources."),
    ),
  ];
}

/** @param {Run} run @param {number} position */
export function method(run, position) {
  const page = run.pages.at(position);
  const facts = [
    run.methods[position][0],
    page?.source,
    page?.cpu?.samples && `${percent(page.cpu.share)} of CPU samples`,
  ];
  const compilations = (run.compilations ?? [])
    .filter(([own]) => own === position)
    .map(([, seconds, tier, millis, size, failed]) => [
      uptime(seconds),
      count(tier),
      compileTime(millis),
      failed ? "failed" : bytes(size),
    ]);
  return [
    make("a", leadsTo({ method: null, at: "methods" }), "← All methods"),
    make("h1", "code", short(fullName(run, position))),
    make("p", "faint", facts.filter(Boolean).join(" · ")),
    ...(page
      ? story(run, page)
      : [
          section(
            "history",
            "Compilations",
            table(["at", "tier", "time", "native size"], compilations),
            missing("Its tree and bytecode were left out to keep the report small. `jitlens method` shows them."),
          ),
        ]),
  ];
}
