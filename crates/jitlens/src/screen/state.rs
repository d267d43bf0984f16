//! What the screen shows, and what the keys do to it.

use std::collections::VecDeque;

use jitlens_analysis::live::{Collection, MethodRow, Order, Query, Statistics};
use jitlens_live::Trace;
use jitlens_model::{Compiler, Names, Nanos, RunningJvm};
use jitlens_output::text::units::{bytes, clock, count, duration, measured, with_parameters};
use jitlens_output::text::{harmless, live};
use ratatui::crossterm::event::KeyCode;

use crate::watching::Happening;

/// More than any terminal has room for.
const KEPT: usize = 400;
const ORDERS: [(Order, &str); 5] = [
    (Order::Costliest, "total time"),
    (Order::Slowest, "slowest"),
    (Order::Fastest, "fastest"),
    (Order::MostCompiled, "most compiled"),
    (Order::Failed, "failed"),
];

/// A figure for each second, the newest first.
#[derive(Clone, Default)]
pub struct Series {
    pub title: String,
    pub values: VecDeque<u64>,
}

/// It stands still while the screen is paused.
#[derive(Default)]
pub struct Shown {
    pub heading: String,
    pub counts: [String; 2],
    pub series: [Series; 3],
    pub events: VecDeque<[String; 4]>,
    pub methods_title: String,
    pub methods: Vec<[String; 5]>,
}

pub struct State {
    pub shown: Shown,
    pub note: String,
    pub has_ended: bool,
    pub is_paused: bool,
    pub is_typing: bool,
    pub filter: String,
    way: &'static str,
    order: usize,
    series: [Series; 3],
    events: VecDeque<[String; 4]>,
    has_news: bool,
    status: RunningJvm,
}

impl State {
    pub fn new(trace: &Trace) -> State {
        let (shown, filter, series, events, status) = Default::default();
        let (note, way) = (trace.notes.join(" "), trace.way.name());
        State {
            shown,
            note,
            has_ended: false,
            is_paused: false,
            is_typing: false,
            filter,
            way,
            order: 0,
            series,
            events,
            has_news: false,
            status,
        }
    }

    pub fn add(&mut self, happening: Happening) {
        let row = |row: Collection| {
            let time = format!("{}{}", if row.concurrent { "no pause " } else { "" }, duration(row.time_ms));
            let cause = row.cause.as_ref().map(|cause| format!(" ({cause})")).unwrap_or_default();
            [
                clock(row.at),
                time,
                harmless(&format!("{}{cause}", row.kind)).into_owned(),
                live::sizes(&row).trim_start().to_owned(),
            ]
        };
        match happening {
            Happening::Collection(collection) => self.events.push_front(row(collection)),
            Happening::Note(note) => self.note = note,
        }
        self.events.truncate(KEPT);
        self.has_news = true;
    }

    pub fn has_news(&self) -> bool {
        self.has_news && !self.is_paused
    }

    /// Says whether to go on.
    pub fn press(&mut self, key: KeyCode) -> bool {
        match (self.is_typing, key) {
            (true, KeyCode::Char(letter)) => self.filter.push(letter),
            (true, KeyCode::Backspace) => _ = self.filter.pop(),
            (true, KeyCode::Enter) => self.is_typing = false,
            (_, KeyCode::Esc) => (self.is_typing, self.filter) = (false, String::new()),
            (_, KeyCode::Char('q')) => return false,
            (_, KeyCode::Char('/' | 'f')) => (self.is_typing, self.is_paused) = (true, false),
            (_, KeyCode::Char('s')) => (self.order, self.is_paused) = ((self.order + 1) % ORDERS.len(), false),
            (_, KeyCode::Char('p' | ' ')) => self.is_paused = !self.is_paused,
            _ => {}
        }
        true
    }

    /// Ends a second.
    pub fn sample(&mut self, jvm: &mut Statistics, names: &Names, status: Option<RunningJvm>) {
        let Some(status) = status else { return };
        let (now, query) = (jitlens_live::now(), Query { top: 0, jit: true, gc: true, method: None });
        let report = jvm.report(now, false, &query, names);
        let seconds = report.traced_ms.interval.seconds().max(1.);
        let compiled =
            report.jit.and_then(|jit| jit.compiled).map(|share| (share.interval as f64 / seconds).round() as u64);
        let paused = report.gc.map(|gc| Nanos((gc.paused_ms.interval.0 as f64 / seconds) as i64));
        let figures = [
            (format!("compilations: {}/s", count(compiled.map(|number| number as usize))), compiled),
            (
                format!("heap: {}, {} committed", bytes(status.heap_used_bytes), bytes(status.heap_committed_bytes)),
                status.heap_used_bytes,
            ),
            (format!("paused: {}/s", duration(paused)), paused.map(|time| time.0 as u64 / 1000)),
        ];
        for (series, (title, value)) in self.series.iter_mut().zip(figures) {
            series.title = title;
            series.values.push_front(value.unwrap_or(0));
            series.values.truncate(KEPT);
        }
        self.status = status;
        jvm.begin_interval(now);
    }

    pub fn refresh(&mut self, jvm: &Statistics, names: &Names) {
        if self.is_paused {
            return;
        }
        let query = Query {
            top: 100,
            jit: true,
            gc: true,
            method: format!("*{}*", self.filter).parse().ok().filter(|_| !self.filter.is_empty()),
        };
        let report = jvm.report(jitlens_live::now(), false, &Query { top: 0, method: None, ..query }, names);
        let RunningJvm { pid, program, version, collector, uptime_ms, .. } = &self.status;
        let (program, version, collector) =
            (program.as_deref().unwrap_or("JVM"), version.as_deref().unwrap_or("?"), collector.or(report.collector));
        let lost =
            if report.lost_events > 0 { format!(" · {} events lost", report.lost_events) } else { String::new() };
        let heading = format!(
            "{program} · pid {pid} · JDK {version} · {} · up {} · through {}{lost}",
            collector.map_or("?", |collector| collector.name()),
            duration(*uptime_ms),
            self.way
        );
        let ((order, name), most_compiled) = (ORDERS[self.order], ORDERS[3]);
        let ranked = jvm
            .methods(order, &query, names)
            .map(|rows| (rows, name))
            .or_else(|| Some((jvm.methods(most_compiled.0, &query, names)?, most_compiled.1)));
        let cells = |row: &MethodRow<'_>| {
            let [total, average] = [row.total_ms, row.average_ms].map(|time| measured(time, None));
            let number = if order == Order::Failed { row.failed.total } else { row.compiled.total };
            [
                total,
                average,
                count(number as usize),
                row.compiler.map_or("?", Compiler::name).to_owned(),
                harmless(&with_parameters(row.method)).into_owned(),
            ]
        };
        self.shown = Shown {
            heading: harmless(&heading).into_owned(),
            counts: [
                report.jit.as_ref().map(live::jit_counts),
                report.gc.as_ref().map(|gc| live::gc_counts(gc, report.traced_ms)),
            ]
            .map(|line| line.unwrap_or("?".to_owned())),
            series: self.series.clone(),
            events: self.events.clone(),
            methods_title: ranked
                .as_ref()
                .map_or("methods are unknown".to_owned(), |(_, name)| format!("methods by {name}")),
            methods: ranked.iter().flat_map(|(rows, _)| rows).map(cells).collect(),
        };
        self.has_news = false;
    }
}
