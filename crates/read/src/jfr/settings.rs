//! Which events a recording had on, and above which threshold. That can change while it runs.

use jitlens_model::{Nanos, Uptime};

use crate::number;

/// The events whose absence we would otherwise take for "none happened".
const WATCHED: [&str; 10] = [
    "JavaMonitorEnter",
    "Compilation",
    "CompilerInlining",
    "Deoptimization",
    "GarbageCollection",
    "GCPhasePause",
    "ZAllocationStall",
    "SafepointBegin",
    "ExecuteVMOperation",
    "CompilerPhase",
];
/// While a recording starts or stops, its settings are in flux for a moment.
const FLUX: Nanos = Nanos::from_millis(20);

/// Nothing that we read is over this quickly.
const NEGLIGIBLE: Nanos = Nanos(1000);

pub struct Setting {
    at: Uptime,
    event: &'static str,
    change: Change,
}

enum Change {
    Enabled(bool),
    Threshold(Nanos),
}

impl Setting {
    pub fn new(at: Uptime, event: &str, name: &str, value: &str) -> Option<Setting> {
        let event = WATCHED.into_iter().find(|watched| *watched == event)?;
        let change = match name {
            "enabled" => Change::Enabled(value == "true"),
            "threshold" => {
                Change::Threshold(timespan(value).map(|time| if time < NEGLIGIBLE { Nanos::ZERO } else { time })?)
            }
            _ => return None,
        };
        Some(Setting { at, event, change })
    }
}

fn timespan(text: &str) -> Option<Nanos> {
    let (count, unit) = number::leading(text.as_bytes());
    let seconds = |count: i64| count * number::SECOND;
    let unit = match unit.trim_ascii() {
        b"infinity" => return Some(Nanos(i64::MAX)),
        b"ns" | b"" => 1,
        b"us" => 1000,
        b"ms" => number::MILLISECOND,
        b"s" => seconds(1),
        b"m" => seconds(60),
        b"h" => seconds(3600),
        b"d" => seconds(86_400),
        _ => return None,
    };
    number::scaled(count, unit).map(Nanos)
}

/// How an event was recorded over the time of a recording.
#[derive(Clone, Copy, Debug, Default)]
pub struct Level {
    pub ever_on: bool,
    pub ever_off: bool,
    /// The highest, while it was on.
    pub threshold: Nanos,
    /// For some of the time, every such event was recorded.
    pub ever_whole: bool,
}

impl Level {
    pub fn is_whole(&self) -> bool {
        self.ever_on && !self.ever_off && self.threshold == Nanos::ZERO
    }
}

#[derive(Default)]
pub struct Settings(pub Vec<Setting>);

impl Settings {
    /// `None` if the recording does not say.
    pub fn level(&self, event: &str, end: Uptime) -> Option<Level> {
        let mut changes: Vec<&Setting> = self.0.iter().filter(|setting| setting.event == event).collect();
        changes.sort_by_key(|setting| setting.at);
        let (mut level, mut enabled, mut threshold) = (None::<Level>, false, Nanos::ZERO);
        for (index, setting) in changes.iter().enumerate() {
            match setting.change {
                Change::Enabled(on) => enabled = on,
                Change::Threshold(least) => threshold = least,
            }
            let next = changes.get(index + 1);
            if next.map_or(end, |next| next.at) - setting.at > FLUX || next.is_none() && level.is_none() {
                let level = level.get_or_insert_default();
                (level.ever_on, level.ever_off) = (level.ever_on || enabled, level.ever_off || !enabled);
                level.threshold = level.threshold.max(if enabled { threshold } else { Nanos::ZERO });
                level.ever_whole |= enabled && threshold == Nanos::ZERO;
            }
        }
        // A recording that has settings and none for this event did not have it on.
        level.or((!self.0.is_empty()).then(|| Level { ever_off: true, ..Level::default() }))
    }
}
