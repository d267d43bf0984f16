//! Finds the segments that continue each other, mostly by their content, and assembles each chain into a run.

use jitlens_model::{Event, Nanos, Run, RunBuilder, Sink, Source, SourceKind, Uptime, differ};

use super::segment::{Bounds, ID_SLACK, STAMP_SLACK, Segment};
use crate::input::rotation::{Files, Succession};

/// The wall clock is set and drifts while uptime is not, so one JVM's lines date its start this far apart.
const DRIFT: Nanos = Nanos::from_millis(5000);

/// How a segment follows a chain, from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Joint {
    Seamless,
    /// Nothing tells whether lines are missing.
    Plausible,
    Gap,
}

struct Chain<'n> {
    segments: Vec<(Joint, Segment<'n>)>,
    /// Of all its segments together.
    bounds: Bounds,
}

pub fn runs(mut segments: Vec<Segment<'_>>, files: &Files) -> Vec<Run> {
    // Of two files that begin in one millisecond, the earlier also ends in it.
    segments.sort_by_cached_key(|Segment { file, bounds: Bounds { has_start, first, last, ids, .. }, .. }| {
        // A file that holds only the tail of one event has no place of its own, and stays behind the file before it.
        let has_no_place = !has_start && first.uptime.is_none() && first.wall.is_none() && ids.is_none();
        let waits = !has_start && files.is_live(file);
        (waits, has_no_place, !has_start, first.uptime, first.wall, last.uptime, last.wall, ids.map(|ids| ids.2))
    });
    let beginnings: Vec<_> = segments.iter().map(|segment| segment.bounds.edges[0]).collect();
    let mut chains: Vec<Chain<'_>> = Vec::new();
    for (index, segment) in segments.into_iter().enumerate() {
        let is_promised = |chain: &Chain<'_>| {
            !chain.touches(segment.bounds.edges[0]) && beginnings[index..].iter().any(|&first| chain.touches(first))
        };
        let joints = chains.iter().enumerate().filter_map(|(at, chain)| {
            let by_names = files.succession(&chain.segments.last()?.1.file, &segment.file);
            let joint = chain.joint(&segment, by_names).filter(|_| !is_promised(chain))?;
            // A file may be lost that had too few collections for the ids to show it.
            Some((if by_names == Succession::AcrossLostFile { Joint::Gap } else { joint }, by_names, at))
        });
        // The logs of a service that was started again look alike, so every hint counts.
        let doubt = |&(joint, by_names, at): &(Joint, Succession, usize)| {
            let (chain, is_far) = (&chains[at], by_names > Succession::Neighbour);
            (!chain.touches(segment.bounds.edges[0]), is_far, joint, by_names, chain.misfit(&segment.bounds))
        };
        match joints.min_by_key(doubt) {
            Some((joint, _, at)) => chains[at].push(joint, segment),
            None => {
                chains.push(Chain { segments: Vec::new(), bounds: Bounds::default() });
                let at = chains.len() - 1;
                chains[at].push(Joint::Seamless, segment);
            }
        }
    }
    let headless =
        chains.iter().filter(|chain| !chain.segments[0].1.bounds.has_start && chain.bounds.last.wall.is_none()).count();
    let several = chains.len() > 1;
    let mut runs: Vec<Run> = chains.into_iter().flat_map(Chain::assemble).collect();
    if several && headless > 0 {
        let advice = "Some of the GC logs lack their start and have no clock time, so it is unclear whether they are \
                      of one JVM. They are kept apart; the `time` decorator would tell, or on JDK 8 \
                      -XX:+PrintGCDateStamps.";
        runs.iter_mut().for_each(|run| run.notes.push(advice.to_owned()));
    }
    runs
}

impl<'n> Chain<'n> {
    fn joint(&self, segment: &Segment<'_>, by_names: Succession) -> Option<Joint> {
        let (ours, next) = (&self.bounds, &segment.bounds);

        let family = |bounds: &Bounds| bounds.collector.map(|collector| collector.family());
        let same_start = ours.last.jvm_start().zip(next.first.jvm_start()).map(|(a, b)| (a - b).abs() <= DRIFT);
        let by_uptime = next.first.uptime.zip(ours.last.uptime).map(|(first, last)| first - last);
        let wait = by_uptime.or(next.first.wall.zip(ours.last.wall).map(|(first, last)| first - last));
        // Lines of one moment may be out of order, but not a stretch as long as the segment itself.
        let length = next.last.uptime.zip(next.first.uptime).map(|(last, first)| last - first);
        let slack = length.map_or(STAMP_SLACK, |length| Nanos(length.0 / 2).clamp(Nanos::from_millis(2), STAMP_SLACK));
        if next.has_start
            || by_names == Succession::Impossible
            || ours.stream != next.stream
            || next.rotated && next.header[0].is_some() && !repeats(&ours.header, &next.header)
            || ours.ids.is_some() != next.ids.is_some() && next.has_pauses && ours.has_pauses
            || differ(ours.pid, next.pid)
            || self.segments.last().is_some_and(|(_, last)| differ(last.bounds.pauser(), next.pauser()))
            || differ(family(ours), family(next))
            || same_start == Some(false)
            || wait.is_some_and(|wait| wait + slack < Nanos::ZERO)
        {
            return None;
        }
        let same_file = self.segments.iter().any(|(_, earlier)| earlier.file == segment.file);
        let may_skip = same_start.is_some() || same_file || by_names == Succession::AcrossLostFile;
        match ours.ids.map(|(_, _, highest)| highest).zip(next.ids) {
            Some((highest, (_, lead, _)))
                if lead.saturating_add(ID_SLACK) < highest
                    && next.events > 0
                    && next.ids.is_some_and(|ids| ids.2 > lead) =>
            {
                None
            }
            Some((highest, (first, _, _))) if first <= highest.saturating_add(ID_SLACK) => Some(Joint::Seamless),
            Some(_) => may_skip.then_some(Joint::Gap),
            None if next.ids.is_some_and(|(first, ..)| first > ID_SLACK) && self.segments[0].1.bounds.has_start => {
                may_skip.then_some(Joint::Gap)
            }
            None => {
                (same_start.is_some() || next.rotated || next.ids.is_some() || next.events == 0 || ours.ids.is_some())
                    .then_some(Joint::Plausible)
            }
        }
    }

    /// Whether a file whose first line has that uptime begins in the moment in which this ends.
    fn touches(&self, first: Option<Nanos>) -> bool {
        let wait = first
            .zip(self.segments.last().and_then(|(_, last)| last.bounds.edges[1]))
            .map(|(first, last)| first - last);
        wait.is_some_and(|wait| (Nanos::ZERO..=Nanos::from_millis(2)).contains(&wait))
    }

    /// Decides between chains that a segment could continue. A JVM may write one log twice, and the last files of a
    /// rotated set then fit the end of the other copy too. They belong to the copy that is behind.
    fn misfit(&self, next: &Bounds) -> impl Ord + use<> {
        let ours = self.bounds.last;
        let adds_nothing = (next.last.uptime, next.last.wall) <= (ours.uptime, ours.wall);
        let distance = next.first.uptime.zip(ours.uptime).map(|(first, last)| (first - last).abs());
        (adds_nothing, distance, self.bounds.events)
    }

    fn push(&mut self, joint: Joint, segment: Segment<'n>) {
        let (ours, next) = (&mut self.bounds, &segment.bounds);
        if next.last.uptime.is_some() || next.last.wall.is_some() {
            ours.last = next.last;
        }
        ours.ids = [ours.ids, next.ids].into_iter().flatten().max_by_key(|&(_, _, highest)| highest);
        (ours.stream, ours.pid, ours.collector) =
            (next.stream, ours.pid.or(next.pid), ours.collector.or(next.collector));
        ours.has_pauses |= next.has_pauses;
        ours.events += next.events;
        if ours.header[0].is_none() {
            ours.header.clone_from(&next.header);
        }
        self.segments.push((joint, segment));
    }

    fn assemble(self) -> Vec<Run> {
        let mut assembler = None;
        let mut sources: Vec<Source> = Vec::new();
        let mut notes = Vec::new();
        for (joint, segment) in self.segments {
            let assembler = assembler.get_or_insert(segment.assembler);
            if joint == Joint::Gap {
                assembler.gc.skip();
                let resumes = segment.bounds.ids.map_or(0, |(first, ..)| first);
                notes.push(format!(
                    "{}: the collections before GC({resumes}) are missing in part. Rates leave that time out.",
                    segment.file
                ));
            }
            segment.waiting.into_iter().for_each(|record| assembler.take(record));
            let first = assembler
                .place(segment.bounds.first)
                .map(|first| if segment.bounds.has_start { Uptime::default() } else { first });
            let span = first.zip(assembler.place(segment.bounds.last));
            notes.extend(segment.unread.note(&segment.file, "unreadable event"));
            match sources.iter_mut().find(|source| source.name == segment.file) {
                Some(source) => {
                    source.span = source.span.into_iter().chain(span).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
                }
                None => sources.push(Source {
                    name: segment.file,
                    kind: SourceKind::TextLog,
                    span,
                    ends_early: false,
                    damaged: segment.unread.any(),
                }),
            }
        }
        let mut builder: RunBuilder = assembler.map(|assembler| assembler.finish(self.bounds.pid)).unwrap_or_default();
        notes
            .into_iter()
            .map(Event::Note)
            .chain(sources.into_iter().map(Event::Source))
            .chain([Event::End])
            .for_each(|event| builder.accept(event));
        builder.into_runs()
    }
}

/// Whether JDK 8's header of a later file can be of the same JVM. The first is written before the JVM has chosen the
/// rest of its flags, and has rounded its sizes up.
fn repeats([version, flags]: &[Option<String>; 2], [later_version, later_flags]: &[Option<String>; 2]) -> bool {
    let size =
        |flag: &str| flag.split_once('=').and_then(|(name, size)| Some((name.to_owned(), size.parse::<u64>().ok()?)));
    let is_rounded = |flag, later| {
        size(flag)
            .zip(size(later))
            .is_some_and(|((name, a), (later, b))| name == later && a.abs_diff(b) <= (a / 8).max(2 << 20))
    };
    let is_kept =
        |flag| later_flags.iter().flat_map(|all| all.split(' ')).any(|later| later == flag || is_rounded(flag, later));
    version == later_version && flags.iter().flat_map(|all| all.split(' ')).all(is_kept)
}
