//! The totals that are compared.

use jitlens_model::Topic;
use serde::Serialize;

use super::portrait::Portrait;
use crate::summary::Summary;
use crate::{Scope, gc, units, warmup};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    #[default]
    Count,
    Ms,
    Share,
    Bytes,
    BytesPerS,
}

/// Each side's is the mean of its runs.
#[derive(Debug, Default, Serialize)]
pub struct Figure {
    pub name: &'static str,
    pub unit: Unit,
    pub before: Option<f64>,
    pub after: Option<f64>,
    /// By more than runs of one program usually do.
    pub differs: bool,
}

impl Unit {
    pub fn show(self, value: Option<f64>) -> String {
        match self {
            Unit::Count => units::count(value.map(|value| value.round() as usize)),
            Unit::Ms => units::duration(value.map(|millis| jitlens_model::Nanos((millis * 1e6) as i64))),
            Unit::Share => units::percent(value),
            Unit::Bytes => units::bytes(value.map(|bytes| bytes as u64)),
            Unit::BytesPerS => value.map_or("?".to_owned(), units::rate),
        }
    }
}

impl Figure {
    pub fn trend(&self) -> &'static str {
        match self.differs {
            true if self.after > self.before => "higher",
            true => "lower",
            false => "",
        }
    }
}

const LEAST_RATIO: f64 = 1.5;

type Reader = fn(&Scope<'_>, &Summary<'_>) -> Option<f64>;

/// Each with the least difference that is worth a look.
const FIGURES: [(&str, Unit, f64, Reader); 19] = {
    use Unit::*;
    fn all_of<'s, 'a>(scope: &Scope<'_>, summary: &'s Summary<'a>) -> Option<&'s gc::Totals<'a>> {
        summary.gc.as_ref().filter(|_| gc::is_whole(scope, false))
    }
    fn whole<'s, 'a>(summary: &'s Summary<'a>) -> Option<&'s crate::summary::Jit<'a>> {
        summary.jit.as_ref().filter(|jit| jit.complete)
    }
    fn by_tier<'s>(summary: &'s Summary<'_>) -> Option<&'s crate::cpu::Shares> {
        Some(&summary.cpu.as_ref()?.share).filter(|share| share.unknown_tier < Some(0.05))
    }
    [
        ("length", Ms, 200., |scope, _| scope.span().map(|(from, to)| (to - from).millis())),
        ("compilations", Count, 100., |_, s| Some(whole(s)?.compiled? as f64)),
        ("failed compilations", Count, 5., |_, s| Some(whole(s)?.failed? as f64)),
        ("compile time", Ms, 200., |_, s| Some(whole(s)?.time_ms?.millis())),
        ("compilation settled at", Ms, 500., |scope, _| {
            Some(warmup::settling(scope).filter(|_| scope.window.is_whole())?.0?.0.millis())
        }),
        ("traps", Count, 20., |scope, s| {
            // Unlike JFR's threshold, what cuts a compile log short also costs traps.
            let is_cut = scope.run.knows(Topic::Queue) && whole(s).is_none();
            Some(s.jit.as_ref()?.traps.filter(|_| !is_cut)? as f64)
        }),
        ("pauses", Count, 10., |scope, s| Some(all_of(scope, s)?.pauses.pauses? as f64)),
        ("time paused", Ms, 100., |scope, s| Some(all_of(scope, s)?.pauses.pause_total_ms?.millis())),
        ("pause p50", Ms, 5., |scope, s| Some(all_of(scope, s)?.pauses.pause_p50_ms?.millis())),
        ("pause p99", Ms, 25., |scope, s| Some(all_of(scope, s)?.pauses.pause_p99_ms?.millis())),
        ("longest stop", Ms, 25., |scope, s| {
            Some(s.safepoints.as_ref().filter(|_| gc::is_whole(scope, true))?.max_ms?.millis())
        }),
        ("allocation", BytesPerS, 10e6, |_, s| s.gc.as_ref()?.memory.allocation_bytes_per_s),
        ("heap after collection", Bytes, 20e6, |_, s| {
            Some(s.gc.as_ref()?.memory.heap.as_ref()?.max_after_bytes as f64)
        }),
        ("CPU time", Ms, 200., |_, s| Some(s.cpu.as_ref()?.time_ms?.millis())),
        ("CPU in the interpreter", Share, 0.05, |_, s| s.cpu.as_ref()?.share.interpreter),
        ("CPU in C1 code", Share, 0.05, |_, s| by_tier(s)?.c1),
        ("CPU in C2 code", Share, 0.05, |_, s| by_tier(s)?.c2),
        ("CPU in compiler threads", Share, 0.05, |_, s| s.cpu.as_ref()?.share.compiler),
        ("CPU in GC threads", Share, 0.05, |_, s| s.cpu.as_ref()?.share.gc),
    ]
};

pub fn of(scope: &Scope<'_>, summary: &Summary<'_>) -> Vec<Option<f64>> {
    FIGURES.iter().map(|(.., read)| read(scope, summary)).collect()
}

pub fn compare<'a>(old: &[Portrait<'a>], new: &[Portrait<'a>]) -> Vec<Figure> {
    // JFR samples only Java code, so its shares are of another whole.
    let is_jfrs = |portrait: &Portrait<'_>| portrait.scope.run.sample_period.is_none();
    let samples_agree = old.iter().chain(new).all(|portrait| is_jfrs(portrait) == is_jfrs(&old[0]));
    let figure = |(index, &(name, unit, least, _)): (usize, &(&'static str, Unit, f64, Reader))| {
        let mean = |side: &[Portrait<'_>]| {
            Some(side.iter().map(|portrait| portrait.figures[index]).sum::<Option<f64>>()? / side.len() as f64)
        };
        let (before, after) = (mean(old), mean(new));
        let differs =
            before.zip(after).is_some_and(|(a, b)| (a - b).abs() >= least && a.max(b) >= LEAST_RATIO * a.min(b));
        (before.or(after).is_some() && (unit != Unit::Share || samples_agree)).then_some(Figure {
            name,
            unit,
            before,
            after,
            differs,
        })
    };
    FIGURES.iter().enumerate().filter_map(figure).collect()
}
