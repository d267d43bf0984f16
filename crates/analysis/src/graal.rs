//! A run as Graal's compilation statistics would have it.

use jitlens_model::{Compilation, CompileKind, MethodName, Nanos, Outcome};

use crate::axis::Axis;
use crate::{Answer, Scope};

const TICK: Nanos = Nanos::from_millis(100);
/// A hundred days.
const MOST_TICKS: usize = 86_400_000;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(
        "the inputs have no compile times; they are in a compile log, or in JFR with jdk.Compilation#threshold=0ms"
    )]
    NoTimes,
    #[error("the timeline would span over 100 days; choose a part with --since and --until")]
    TooLong,
}

pub struct Statistics<'a> {
    pub rows: Vec<Row<'a>>,
    /// For each 100 ms, how many percent of one thread the compilers took. `None` without time stamps.
    pub timeline: Option<Vec<i64>>,
}

/// The layout has 0 for what is not known, and all zeros for a compilation that had not ended.
pub struct Row<'a> {
    pub bytecode_bytes: u32,
    pub code_bytes: u32,
    pub duration: Nanos,
    pub memory_bytes: u64,
    pub osr: bool,
    pub method: MethodName<'a>,
}

pub fn statistics<'a>(scope: &Scope<'a>) -> Result<Answer<'a, Statistics<'a>>, Refusal> {
    let run = scope.run;
    run.compilations.iter().find(|row| row.duration.is_some()).ok_or(Refusal::NoTimes)?;
    let listed = |row: &&Compilation| row.duration.is_some() || row.outcome == Outcome::Unfinished;
    let rows: Vec<&Compilation> = scope.compilations().filter(listed).collect();

    let mut notes = scope.jit_notes(None);
    let columns = ["bytecodeCount", "codeSize", "memoryUsed"];
    let lacks =
        |row: &Compilation| [row.bytecode_bytes.is_none(), row.native_bytes.is_none(), row.compiler_bytes.is_none()];
    let is_lacking = |&column: &usize| rows.iter().any(|row| row.is_compiled() && lacks(row)[column]);
    let lacking: Vec<&str> = (0..columns.len()).filter(is_lacking).map(|column| columns[column]).collect();
    notes.extend((!lacking.is_empty()).then(|| format!("0 stands for unknown in {}.", lacking.join(", "))));
    let untimed = scope.compilations().filter(|row| row.is_attempt() && row.duration.is_none()).count();
    notes.extend((untimed > 0).then(|| format!("Left out {untimed} compilations whose time is not known.")));

    let timeline = timeline(scope)?;
    notes.extend(timeline.is_none().then(|| "The inputs have no time stamps, so there is no timeline.".to_owned()));
    let row = |row: &Compilation| Row {
        bytecode_bytes: row.bytecode_bytes.unwrap_or(0),
        code_bytes: row.native_bytes.unwrap_or(0),
        duration: row.duration.unwrap_or_default(),
        memory_bytes: row.compiler_bytes.unwrap_or(0),
        osr: row.kind == CompileKind::Osr,
        method: scope.names.method(row.method),
    };
    Ok(scope.answer(Statistics { rows: rows.into_iter().map(row).collect(), timeline }, notes))
}

/// From the start of the window, or else of the inputs, to the last busy tick.
fn timeline(scope: &Scope<'_>) -> Result<Option<Vec<i64>>, Refusal> {
    let rows = || scope.run.compilations.iter();
    let (Some((first, _)), Some(last)) = (scope.run.span(), rows().filter_map(|row| row.end()).max()) else {
        return Ok(None);
    };
    let (from, until) = (scope.window.since.unwrap_or(first), scope.window.until.map_or(last, |until| until.min(last)));
    let axis =
        Some(Axis::over((from, until), TICK, MOST_TICKS)).filter(|axis| axis.step == TICK).ok_or(Refusal::TooLong)?;
    let mut busy = axis.fill(rows().filter_map(|row| Some((row.start?, row.end()?.min(until)))));
    busy.truncate(busy.iter().rposition(|time| time.0 > 0).unwrap_or(0) + 1);
    Ok(Some(busy.into_iter().map(|time| time.0 * 100 / TICK.0).collect()))
}
