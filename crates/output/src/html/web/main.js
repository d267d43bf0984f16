// Puts the page together, and keeps it in step with the address and the keys.

import { get, go, leadsTo, range } from "address.js";
import { changes } from "changes.js";
import { report } from "data.js";
import { fill, make } from "dom.js";
import { collector } from "gc.js";
import { method } from "method.js";
import { methods } from "methods.js";
import { overview } from "overview.js";
import { move, timeline } from "timeline.js";
import { duration, uptime } from "units.js";

/** @import { Run } from "data.js" */

const [bar, whole, single] = [make("nav"), make("main"), make("main")];
const chosen = make("button", {
  className: "chip on",
  id: "range",
  title: "Show the whole run (0)",
  onclick: () => go({ from: null, to: null }),
});
document.body.append(make("header", {}, bar), whole, single);

const darkness = matchMedia("(prefers-color-scheme: dark)");
/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.classList.toggle("dark", isDark);
  shown?.parts[0].update();
}
const toggleTheme = () => setTheme(!document.documentElement.classList.contains("dark"));

/** @param {Run} run */
function build(run) {
  const { jvm, run: number } = run.summary;
  const diff = report.diffs.find(({ after }) => after.runs.includes(number));
  const parts = /** @type {const} */ ([timeline(run), methods(run), collector(run)]);
  const places = Object.entries({
    findings: "Findings",
    ...(diff && { changes: "Changes" }),
    timeline: "Timeline",
    methods: "Methods",
    gc: "GC",
  });
  const options = report.runs.map(({ summary }) =>
    make(
      "option",
      { value: String(summary.run), selected: summary.run === number },
      `${summary.run}: ${summary.jvm.label}`,
    ),
  );
  const runs = make(
    "select",
    { id: "runs", ariaLabel: "Run", onchange: () => go({ run: runs.value, method: null, from: null, to: null }) },
    options,
  );
  fill(
    bar,
    make("strong", {}, "jitlens"),
    places.map(([at, label]) => make("a", leadsTo({ at, method: null }), label)),
    make("span", "gap"),
    chosen,
    options.length > 1 && runs,
    make(
      "button",
      { className: "chip", id: "theme", title: "Light or dark (t)", ariaLabel: "Light or dark", onclick: toggleTheme },
      "◐",
    ),
  );
  const facts = [
    jvm.release && `JDK ${jvm.release}`,
    jvm.collector,
    jvm.pid && `pid ${jvm.pid}`,
    jvm.uptime_ms && duration(jvm.uptime_ms),
    jvm.started && `started ${jvm.started}`,
  ];
  const tuning = jvm.flags.filter((flag) => !/Log|Print|Xlog|Unlock|FlightRecord/.test(flag));
  const flags = make("p", "code wraps", jvm.command_line ?? tuning.join(" "));
  fill(
    whole,
    make("h1", {}, jvm.label),
    make("p", "faint", facts.filter(Boolean).join(" · ")),
    overview(run),
    diff && changes(diff, run),
    parts.map((part) => part.element),
    make(
      "footer",
      "faint",
      [...report.left_out, ...run.left_out].map((note) => make("p", {}, note)),
      flags,
    ),
  );
  document.title = `${jvm.label} · jitlens`;
  return { run, parts };
}

/** @type {ReturnType<typeof build> | undefined} */
let shown;

function show() {
  const run =
    report.runs.find(({ summary }) => String(summary.run) === get("run")) ??
    report.runs.find(({ summary }) => report.diffs[0]?.after.runs.includes(summary.run)) ??
    report.runs[0];
  if (shown?.run !== run) {
    shown?.parts[0].close();
    shown = build(run);
  }
  const [position, stretch] = [parseInt(get("method") ?? ""), range()];
  const isSingle = position in run.methods;
  [whole.hidden, single.hidden, chosen.hidden] = [isSingle, !isSingle, !stretch];
  chosen.textContent = `${stretch?.map(uptime).join(" to ")}  ✕`;
  fill(single, isSingle ? method(run, position) : []);
  if (isSingle) return scrollTo(0, 0);
  shown.parts.forEach((part) => part.update());
  document.getElementById(get("at") ?? "")?.scrollIntoView();
}

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (!shown || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const { run } = shown;
  /** @type {Record<string, (() => void) | false>} */
  const keys = {
    "/": () => (go({ method: null }, true), document.getElementById("search")?.focus()),
    "+": () => move(run, 0.5, 0),
    "=": () => move(run, 0.5, 0),
    "-": () => move(run, 2, 0),
    ArrowLeft: range() !== null && (() => move(run, 1, -0.25)),
    ArrowRight: range() !== null && (() => move(run, 1, 0.25)),
    0: () => go({ from: null, to: null }),
    Escape: () => go(single.hidden ? { from: null, to: null } : { method: null, at: "methods" }),
    t: toggleTheme,
  };
  const action = keys[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", show);
addEventListener("resize", () => shown?.parts[0].update());
darkness.addEventListener("change", () => setTheme(darkness.matches));
setTheme(darkness.matches);
show();
