//! Judges whether two sources tell of the same JVM.

use crate::{Nanos, Pause, Run, SourceKind};

/// Two sources date a JVM's start this far apart at most.
const START_TOLERANCE: Nanos = Nanos::from_millis(1000);

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// They are of different kinds, and nothing speaks against it.
    NoneAgainst,
    /// They are of different kinds, and started at the same time: the nearer, the stronger.
    SameStart(std::cmp::Reverse<Nanos>),
    /// They name the same pid, or hold the same events.
    Certain,
}

/// `None` if they are, or may well be, different JVMs.
pub fn evidence(run: &Run, part: &Run) -> Option<Evidence> {
    let (ours, theirs) = (&run.jvm, &part.jvm);
    fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
        a.zip(b).is_some_and(|(a, b)| a != b)
    }
    let families = [ours, theirs].map(|jvm| jvm.collector.map(|collector| collector.family()));
    if differ(ours.pid, theirs.pid) || differ(ours.major(), theirs.major()) || differ(families[0], families[1]) {
        return None;
    }
    let same_kind = part.sources.iter().any(|source| run.has_source(source.kind));
    let same_pid = ours.pid.is_some() && theirs.pid.is_some();
    let starts_apart = ours.started.zip(theirs.started).map(|(ours, theirs)| theirs - ours);
    let on_one_clock = !run.clock_starts_late && !part.clock_starts_late;
    let starts_differ = starts_apart.is_some_and(|apart| match (run.clock_starts_late, part.clock_starts_late) {
        // Two compile logs date the start by the same clock, and JVMs in containers often share a pid.
        (false, false) if same_kind && run.has_source(SourceKind::CompileLog) => {
            apart != Nanos::ZERO && part.has_source(SourceKind::CompileLog) || apart.abs() > START_TOLERANCE
        }
        (false, false) => apart.abs() > START_TOLERANCE,
        (false, true) => apart + START_TOLERANCE < Nanos::ZERO,
        (true, false) => apart > START_TOLERANCE,
        (true, true) => false,
    });
    let late = starts_apart.filter(|_| !on_one_clock).unwrap_or_default();
    if starts_differ
        || outlives(part, run, late)
        || outlives(run, part, Nanos::ZERO - late)
        || compilations_differ(run, part)
    {
        return None;
    }
    match pauses_agree(run, part) {
        Some(agree) => agree.then_some(Evidence::Certain),
        None if same_pid => Some(Evidence::Certain),
        None if part.found_unasked || !complement(run, part) => None,
        None => Some(
            starts_apart
                .filter(|_| on_one_clock)
                .map_or(Evidence::NoneAgainst, |apart| Evidence::SameStart(std::cmp::Reverse(apart.abs()))),
        ),
    }
}

/// One has what the other lacks, and no kind of event is in both.
fn complement(a: &Run, b: &Run) -> bool {
    let topics =
        |run: &Run| [run.compilations.known().is_some(), run.gc.knows_collector(), run.gc.safepoints.known().is_some()];
    topics(a).into_iter().zip(topics(b)).all(|(in_a, in_b)| !(in_a && in_b))
}

/// Whether `part`, whose clock starts `late`, goes on after a compile log of `run` has seen its JVM exit.
fn outlives(part: &Run, run: &Run, late: Nanos) -> bool {
    let exit = run.sources.iter().find(|source| source.kind == SourceKind::CompileLog && !source.ends_early);
    exit.and_then(|log| log.span)
        .zip(part.span())
        .is_some_and(|((_, exit), (_, last))| last + late > exit + START_TOLERANCE)
}

/// Whether the two give one compile id to different methods, or to tasks at different times.
fn compilations_differ(run: &Run, part: &Run) -> bool {
    part.compilations.iter().any(|theirs| {
        let Some(ours) = theirs.id.and_then(|id| run.compilation(id)) else { return false };
        let begun_before_queued = ours.queued.zip(theirs.start).is_some_and(|(queued, start)| start < queued);
        let begun_after_installed = ours.installed().zip(theirs.start).is_some_and(|(done, start)| done < start);
        ours.method != theirs.method || begun_before_queued || begun_after_installed
    })
}

/// Whether the first pause that both logs should have lasted the same to the microsecond, and the next few too.
/// `None` if they have no stretch in common.
fn pauses_agree(a: &Run, b: &Run) -> Option<bool> {
    let (a, b) = (&a.gc.pauses, &b.gc.pauses);
    let numbered = a.first()?.gc_id.is_some() && b.first()?.gc_id.is_some();
    let place = |pause: &Pause| if numbered { pause.gc_id.map(i64::from) } else { pause.start.map(|at| at.0.0) };
    let (earlier, later) = if place(a.first()?) <= place(b.first()?) { (a, b) } else { (b, a) };
    let first = later.first()?;
    if place(earlier.last()?) < place(first) {
        return None;
    }
    let mut starts = (0..earlier.len()).filter(|&at| place(&earlier[at]) == place(first));
    Some(starts.any(|at| earlier[at..].iter().zip(later.iter()).take(8).all(|(a, b)| a.duration == b.duration)))
}
