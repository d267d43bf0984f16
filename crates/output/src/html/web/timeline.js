// The charts, on one time axis. Dragging over one chooses a stretch of time for the whole report.

import { go, range } from "address.js";
import { make, missing, section } from "dom.js";
import { bytes, count, duration, percent, uptime } from "units.js";

/**
 * @import { Maybe, Run, Series } from "data.js"
 * @typedef {[key: string, label: string, colour: string]} Line
 * @typedef {{title: string, unit: (value: Maybe) => string, kind: "stack" | "area" | "bars", lines: Line[], lack?: string}} Chart
 */

/** @type {Chart[]} */
const CHARTS = [
  {
    title: "CPU by tier",
    unit: percent,
    kind: "stack",
    lack: "CPU samples (jitlens run, or JFR)",
    lines: [
      ["c2", "C2 code", "green"],
      ["unknown_tier", "unknown tier", "teal"],
      ["c1", "C1 code", "amber"],
      ["interpreter", "interpreter", "red"],
      ["compiler", "compilers", "blue"],
      ["gc", "GC threads", "violet"],
      ["other", "all else", "grey"],
    ],
  },
  {
    title: "Compilers busy, of one thread",
    unit: percent,
    kind: "area",
    lack: "compile times (the compile log, or JFR)",
    lines: [["busy", "busy", "blue"]],
  },
  {
    title: "Compile queues",
    unit: count,
    kind: "area",
    lack: "queues (the compile log)",
    lines: [
      ["c2_queue", "C2", "green"],
      ["c1_queue", "C1", "amber"],
    ],
  },
  { title: "Compilations", unit: count, kind: "bars", lines: [["begun", "begun", "blue"]] },
  { title: "CPU throttling", unit: percent, kind: "area", lines: [["throttled", "periods throttled", "red"]] },
  {
    title: "Traps",
    unit: count,
    kind: "bars",
    lack: "traps (the compile log, or JFR)",
    lines: [["traps", "fired", "red"]],
  },
  {
    title: "Code cache",
    unit: bytes,
    kind: "area",
    lack: "the code cache (the compile log)",
    lines: [["code_cache", "in use", "teal"]],
  },
  {
    title: "Heap",
    unit: bytes,
    kind: "area",
    lack: "heap sizes (a GC log with a collection)",
    lines: [
      ["heap_before", "before GC", "grey"],
      ["heap_after", "after GC", "violet"],
    ],
  },
  {
    title: "Longest pause",
    unit: duration,
    kind: "bars",
    lack: "pauses (a GC log)",
    lines: [
      ["stop", "whole stop", "amber"],
      ["pause", "GC pause", "violet"],
    ],
  },
];

/** @param {string} name */
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** @param {Series} series @returns {[number, number]} */
const whole = (series) => [series.from_s, series.from_s + series.steps * series.step_s];

/** @param {Chart} chart @param {Series} series @param {boolean} isLast */
function draw({ title, unit, kind, lines: all }, series, isLast) {
  const lines = all.filter(([key]) => series.values[key] && (kind !== "stack" || series.values[key].some(Boolean)));
  // A step holds until its end, so the last one is there twice.
  const raw = lines
    .map(([key]) => series.values[key] ?? [])
    .map((values) => [...values, kind === "bars" ? null : values[values.length - 1]]);
  const heights =
    kind !== "stack"
      ? raw
      : raw.map((values, top) =>
          values.map((value, step) =>
            value === null ? null : raw.slice(0, top + 1).reduce((sum, below) => sum + (below[step] ?? 0), 0),
          ),
        );
  const order = lines.map((_, index) => (kind === "stack" ? lines.length - 1 - index : index));
  const readings = lines.map(() => make("b"));
  const legend = lines.map(([, label, name], index) => make("span", `key ${name}`, label, readings[index]));
  const [moment, place] = [make("span", "faint moment"), make("div")];
  /** @type {uPlot.Axis} */
  const axis = {
    stroke: () => colour("faint"),
    grid: { stroke: () => colour("line"), width: 1 },
    ticks: { show: false },
    font: "11px system-ui, sans-serif",
  };
  const paths = {
    stack: uPlot.paths.stepped?.({ align: 1 }),
    bars: uPlot.paths.bars?.({ align: 1, size: [0.9, 30, 2] }),
    area: undefined,
  }[kind];
  const isBytes = unit === bytes;
  const plot = new uPlot(
    {
      width: 600,
      height: (kind === "stack" ? 150 : 84) + (isLast ? 24 : 0),
      padding: [8, 24, isLast ? 0 : 8, 0],
      legend: { show: false },
      cursor: {
        y: false,
        points: { show: false },
        sync: { key: "time", filters: { sub: (type) => type === "mousemove" || type === "mouseleave" } },
        drag: { setScale: false },
        bind: { dblclick: () => () => (go({ from: null, to: null }), null) },
      },
      scales: { x: { time: false }, y: { range: (_, __, most) => [0, kind === "stack" ? 1 : most * 1.08 || 1] } },
      axes: [
        {
          ...axis,
          size: isLast ? 28 : 0,
          values: (_, marks) => marks.map((seconds) => (isLast ? `${Number(seconds.toFixed(3))} s` : "")),
        },
        {
          ...axis,
          size: 68,
          space: 22,
          values: (_, marks) => marks.map((mark) => (unit === count && mark % 1 ? "" : unit(mark))),
          ...(isBytes && { incrs: Array.from({ length: 44 }, (_, power) => 2 ** power) }),
        },
      ],
      series: [
        {},
        ...order.map((index) => ({
          stroke: () => colour(lines[index][2]),
          fill: () => colour(lines[index][2]) + (kind === "area" ? "30" : ""),
          width: kind === "area" ? 1.5 : 0,
          spanGaps: isBytes,
          points: { show: isBytes && raw[index].filter(Boolean).length < 20, size: 4 },
          ...(paths && { paths }),
        })),
      ],
      hooks: {
        setSelect: [
          (self) => {
            const { left, width } = self.select;
            self.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
            if (width > 3) go({ from: self.posToVal(left, "x"), to: self.posToVal(left + width, "x") });
          },
        ],
        setCursor: [
          (self) => {
            const seconds = Number(self.cursor.left) >= 0 ? self.posToVal(Number(self.cursor.left), "x") : null;
            const step = Math.floor((Number(seconds) - series.from_s) / series.step_s);
            moment.textContent = seconds === null ? "" : uptime(seconds);
            readings.forEach(
              (reading, index) =>
                (reading.textContent =
                  seconds === null
                    ? ""
                    : unit(isBytes ? (raw[index].slice(0, step + 1).findLast(Boolean) ?? null) : raw[index][step])),
            );
          },
        ],
      },
    },
    [
      Array.from({ length: series.steps + 1 }, (_, step) => series.from_s + step * series.step_s),
      ...order.map((index) => heights[index]),
    ],
    place,
  );
  return {
    plot,
    element: make("figure", {}, make("figcaption", {}, make("strong", {}, title), legend, moment), place),
  };
}

/** Zooms by a factor and moves by a share of what is shown. @param {Run} run @param {number} factor @param {number} shift */
export function move({ series }, factor, shift) {
  if (!series) return;
  const [[first, last], [from, to]] = [whole(series), range() ?? whole(series)];
  const length = Math.max((to - from) * factor, series.step_s * 2);
  const start = Math.min(Math.max((from + to - length) / 2 + shift * length, first), last - length);
  go(length >= last - first ? { from: null, to: null } : { from: start, to: start + length }, true);
}

/** @param {Run} run */
export function timeline({ series }) {
  const shown = CHARTS.filter((chart) => chart.lines.some(([key]) => series?.values[key]));
  const lacks = CHARTS.filter((chart) => !shown.includes(chart) && chart.lack).map((chart) => chart.lack);
  const charts = series ? shown.map((chart, index) => draw(chart, series, index === shown.length - 1)) : [];
  const card = make(
    "div",
    "card charts",
    charts.map((chart) => chart.element),
  );
  const update = () => {
    for (const { plot, element } of charts) {
      const [min, max] = range() ?? (series ? whole(series) : [0, 1]);
      plot.batch(() => {
        if (element.clientWidth) plot.setSize({ width: element.clientWidth, height: plot.height });
        plot.setScale("x", { min, max });
      });
      plot.redraw();
    }
  };
  const element = section(
    "timeline",
    "Timeline",
    charts.length
      ? [
          make(
            "p",
            "faint",
            "Drag over a chart to narrow the whole report, and double-click to see all again. Keys: + − ← → 0.",
          ),
          card,
        ]
      : [],
    !series
      ? missing("The inputs have no time stamps.")
      : lacks.length > 0 && missing(`Not recorded: ${lacks.join("; ")}.`),
  );
  return { element, update, close: () => charts.forEach(({ plot }) => plot.destroy()) };
}
