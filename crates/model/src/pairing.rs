//! Judges whether two sources tell of the same JVM.

use crate::{Compiler, Names, Nanos, Pause, Run, SourceKind, Topic};

/// Two sources date a JVM's start this far apart at most.
const START_TOLERANCE: Nanos = Nanos::from_millis(1000);

/// Two kinds of sources stamp one event this far apart at most.
const CLOCK_SLACK: Nanos = Nanos::from_millis(100);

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
pub fn evidence(run: &Run, part: &Run, names: &Names) -> Option<Evidence> {
    let (ours, theirs) = (&run.jvm, &part.jvm);
    let families = [ours, theirs].map(|jvm| jvm.collector.map(|collector| collector.family()));
    if differ(ours.pid, theirs.pid) || differ(ours.major(), theirs.major()) || differ(families[0], families[1]) {
        return None;
    }
    let apart = ours.started.zip(theirs.started).map(|(ours, theirs)| theirs - ours);
    let on_one_clock = !run.clock_starts_late && !part.clock_starts_late;
    let late = apart.filter(|_| !on_one_clock).unwrap_or_default();
    let contradict = apart.is_some_and(|apart| starts_differ(run, part, apart))
        || outlives(part, run, late)
        || outlives(run, part, Nanos::ZERO - late)
        || compilations_differ(run, part, names)
        || compilations_differ(part, run, names);
    let same_kind = part.sources.iter().any(|source| run.has_source(source.kind));
    // Only two GC logs give one pause the very same length.
    let timed_apart =
        [SourceKind::Jfr, SourceKind::Journal].into_iter().any(|kind| run.has_source(kind) || part.has_source(kind));
    match if timed_apart { None } else { pauses_agree(run, part) } {
        _ if contradict => None,
        Some(agree) => agree.then_some(Evidence::Certain),
        None if ours.pid.is_some() && theirs.pid.is_some() || hold_the_same(run, part) => Some(Evidence::Certain),
        None if part.found_unasked || same_kind && !complement(run, part) => None,
        None if timed_apart && on_one_clock && (has_strange_pause(run, part) || has_strange_pause(part, run)) => None,
        None => Some(match apart.filter(|_| on_one_clock) {
            Some(apart) => Evidence::SameStart(std::cmp::Reverse(apart.abs())),
            None => Evidence::NoneAgainst,
        }),
    }
}

/// Both are known, and they are not the same.
pub fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a != b)
}

/// `part` dates its JVM's start later by `apart`. A clock that starts late dates only its own first line.
fn starts_differ(run: &Run, part: &Run, apart: Nanos) -> bool {
    match (run.clock_starts_late, part.clock_starts_late) {
        // Two compile logs date the start by the same clock, and JVMs in containers often share a pid.
        _ if [run, part].iter().all(|run| run.sources.iter().any(|source| source.kind.is_hotspot_log())) => {
            apart != Nanos::ZERO
        }
        (false, false) => apart.abs() > START_TOLERANCE,
        (false, true) => apart + START_TOLERANCE < Nanos::ZERO,
        (true, false) => apart > START_TOLERANCE,
        (true, true) => false,
    }
}

/// One has what the other lacks, and no kind of event is in the sources of one kind in both.
fn complement(a: &Run, b: &Run) -> bool {
    let share_only_text =
        b.sources.iter().all(|source| source.kind == SourceKind::TextLog || !a.has_source(source.kind));
    let topics = |run: &Run| {
        let is_theirs = |kinds: &[SourceKind]| share_only_text && kinds.iter().any(|&kind| run.has_source(kind));
        let is_all_text = !share_only_text || run.sources.iter().all(|source| source.kind == SourceKind::TextLog);
        [
            run.compilations.known().is_some() && (is_all_text || run.knows(Topic::Starts)),
            run.traps.known().is_some() && is_all_text,
            run.gc.knows_collector() && (is_all_text || run.gc.by_log),
            run.gc.safepoints.known().is_some() && !is_theirs(&[SourceKind::Jfr, SourceKind::Journal]),
        ]
    };
    topics(a).into_iter().zip(topics(b)).all(|(in_a, in_b)| !(in_a && in_b))
}

/// Whether `part`, whose clock starts `late`, goes on after a compile log of `run` has seen its JVM exit.
fn outlives(part: &Run, run: &Run, late: Nanos) -> bool {
    let exit = run.sources.iter().find(|source| source.kind.is_hotspot_log() && !source.ends_early);
    exit.and_then(|log| log.span)
        .zip(part.span())
        .is_some_and(|((_, exit), (_, last))| last + late > exit + START_TOLERANCE)
}

/// Whether the two give one compile id to different methods, or to tasks at different times.
fn compilations_differ(run: &Run, part: &Run, names: &Names) -> bool {
    let of_threads = part.sources.iter().all(|source| source.kind == SourceKind::CompilerThreadLog);
    let slack = if of_threads { Nanos::ZERO } else { CLOCK_SLACK };
    let on_one_clock = !run.clock_starts_late && !part.clock_starts_late;
    // Threads that print at once can put one's id before another's method.
    let by_text = run.knows(Topic::Starts) || part.knows(Topic::Starts);
    let torn = if by_text { run.compilations.len().min(part.compilations.len()) / 50 } else { 0 };
    let by_graal = part.has_source(SourceKind::GraalStatistics);
    by_graal
        && run
            .compilations
            .iter()
            .chain(part.compilations.iter())
            .any(|row| row.compiler == Some(Compiler::C2) || row.tier.is_none())
        || part
            .compilations
            .iter()
            .filter(|theirs| {
                let Some(ours) = theirs.id.and_then(|id| run.compilation(id)) else { return false };
                let start = theirs.start.filter(|_| on_one_clock);
                let begun_before_queued = ours.queued.zip(start).is_some_and(|(queued, start)| start + slack < queued);
                let begun_after_installed =
                    ours.installed().zip(start).is_some_and(|(done, start)| done + slack < start);
                let same =
                    ours.method == theirs.method || names.method(ours.method).resembles(names.method(theirs.method));
                !same || begun_before_queued || begun_after_installed
            })
            .count()
            > torn
}

/// Whether one of the first pauses of `part` lies well within the time that `run` covers, and `run` has none near it.
fn has_strange_pause(part: &Run, run: &Run) -> bool {
    let is_covered = |pause: &&Pause| {
        let within =
            |&(from, to): &(_, _)| Some(from + CLOCK_SLACK) < pause.start && pause.end() < Some(to - CLOCK_SLACK);
        run.gc.pauses.known().is_some() && !run.gc.pauses_are_sums && run.gc.covered.iter().any(within)
    };
    let are_near = |a: &Pause, b: &Pause| a.start.zip(b.end()).is_some_and(|(start, end)| start <= end + CLOCK_SLACK);
    // A full collection within a young one has the next id, and a source may name the pause by either.
    let is_alike = |a: &Pause, b: &Pause| a.gc_id.zip(b.gc_id).is_none_or(|(a, b)| a.abs_diff(b) <= 2);
    let mut first = part.gc.pauses.iter().filter(|pause| pause.kind.is_collection()).filter(is_covered).take(8);
    first.any(|a| !run.gc.pauses.iter().any(|b| is_alike(a, b) && are_near(a, b) && are_near(b, a)))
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

/// Whether many compilations began in the same millisecond in both, or the first cycles found the heap the same.
fn hold_the_same(a: &Run, b: &Run) -> bool {
    let starts = b.compilations.iter().filter_map(|theirs| a.compilation(theirs.id?)?.start.zip(theirs.start));
    let (all, near) = starts
        .fold((0, 0), |(all, near), (a, b)| (all + 1, near + usize::from((a - b).abs() <= Nanos::from_millis(2))));
    let sizes = |run: &Run| {
        run.gc
            .cycles
            .iter()
            .filter_map(|cycle| Some((cycle.gc_id?, cycle.heap?.before, cycle.heap?.after)))
            .take(8)
            .collect::<Vec<_>>()
    };
    all >= 30 && near * 10 >= all * 9 || sizes(a).len() >= 4 && sizes(a) == sizes(b)
}
