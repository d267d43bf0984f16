//! One JVM's life.

use hashbrown::hash_map::Entry;
use hashbrown::{HashMap, HashSet};

use crate::{
    ClassCount, CodeCacheLevel, Compilation, CompileId, CpuSample, GcTables, GivenUp, Invalidation, InvalidationCause,
    JitTotals, Jvm, MethodId, Names, Nanos, Outcome, QueueLevel, ResidentCode, Role, Source, SourceKind, Table,
    Throttling, Topic, Trap, Unload, Uptime, Wait, WallTime,
};

/// Two sources of one JVM begin and end about this far apart.
pub const SOURCE_SLACK: Nanos = Nanos::from_millis(250);

/// Everything that a set of inputs holds.
#[derive(Debug, Default)]
pub struct Recording {
    pub names: Names,
    /// In the order in which the JVMs started.
    pub runs: Vec<Run>,
}

/// What the inputs tell of one JVM. After [`merge`](crate::merge), each table is in time order.
#[derive(Debug, Default)]
pub struct Run {
    pub jvm: Jvm,
    pub role: Role,
    pub sources: Vec<Source>,
    /// What was skipped, lost or assumed.
    pub notes: Vec<String>,
    pub compilations: Table<Compilation>,
    pub traps: Table<Trap>,
    pub invalidations: Table<Invalidation>,
    /// The methods that the JVM was told not to compile, as far as it wanted to.
    pub excluded: HashSet<MethodId>,
    pub unloads: Table<Unload>,
    pub code_cache: Table<CodeCacheLevel>,
    pub queue_levels: Table<QueueLevel>,
    pub jit_totals: Table<JitTotals>,
    pub cpu_samples: Table<CpuSample>,
    pub sample_period: Option<Nanos>,
    pub resident_code: Table<ResidentCode>,
    pub throttling: Table<Throttling>,
    pub class_counts: Table<ClassCount>,
    pub waits: Table<Wait>,
    /// Known where some source records waits.
    pub wait_threshold: Option<Nanos>,
    pub given_up: Vec<(GivenUp, Uptime)>,
    pub lost_events: u64,
    pub gc: GcTables,
    /// No source has uptimes, so times count from the first line of a log, and `jvm.started` is that line's time.
    pub clock_starts_late: bool,
    /// The kinds of compilations that the sources record, as far as `jit_gaps` does not say otherwise.
    pub topics: HashSet<Topic>,
    /// Why compilations are missing, in words for the user. Empty when none are known to be.
    pub jit_gaps: Vec<String>,
    /// When compilations were recorded, where that began late or ended early: by JFR, or by a trace.
    pub jit_covered: Option<(Uptime, Uptime)>,
    /// jitlens did not finish recording it, so what it measured or followed may end before the JVM did.
    pub is_unfinished: bool,
    /// A trace ended then, while the JVM went on.
    pub traced_until: Option<Uptime>,
    /// The user did not name this part; it was found by its file name, and counts only as part of another run.
    pub found_unasked: bool,
    positions: HashMap<CompileId, usize>,
}

impl Run {
    pub fn compilation(&self, id: CompileId) -> Option<&Compilation> {
        self.positions.get(&id).map(|&position| &self.compilations[position])
    }

    pub(crate) fn compilation_mut(&mut self, id: CompileId) -> Option<&mut Compilation> {
        self.positions.get(&id).map(|&position| &mut self.compilations[position])
    }

    pub fn has_source(&self, kind: SourceKind) -> bool {
        self.sources.iter().any(|source| source.kind == kind)
    }

    /// The first and the last moment that any source tells of.
    pub fn span(&self) -> Option<(Uptime, Uptime)> {
        self.sources.iter().filter_map(|source| source.span).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// Some source saw the JVM's end. Otherwise it may have lived longer.
    pub fn has_exited(&self) -> bool {
        let sees_exit =
            |kind: SourceKind| kind.is_hotspot_log() || matches!(kind, SourceKind::Jfr | SourceKind::Journal);
        self.sources.iter().any(|source| sees_exit(source.kind) && !source.ends_early)
    }

    /// When a trace ended, if logs go on after that.
    pub fn outlived_trace(&self) -> Option<Uptime> {
        self.traced_until.filter(|&end| self.span().is_some_and(|(_, last)| last - end > SOURCE_SLACK))
    }

    pub fn knows(&self, topic: Topic) -> bool {
        self.topics.contains(&topic)
    }

    /// The step of the clock that timed the compilations, if it is coarse enough to matter.
    pub fn compile_clock_step(&self) -> Option<Nanos> {
        let step = Nanos::from_millis(1);
        self.compilations.iter().filter_map(|row| row.duration).all(|time| time.0 % step.0 == 0).then_some(step)
    }

    /// For the part of one source, before it is merged with others.
    pub(crate) fn note_coverage(&mut self) {
        let has_bounds = self.has_source(SourceKind::Jfr) || self.has_source(SourceKind::Journal);
        self.jit_covered = self.span().filter(|_| has_bounds && self.compilations.known().is_some());
        self.gc.by_log = self.has_source(SourceKind::TextLog);
        self.gc.safepoints_covered = self.gc.safepoints.known().map_or(Nanos::ZERO, |_| self.gc.covered_time());
    }

    pub(crate) fn add_compilations(&mut self, rows: Vec<Compilation>) {
        self.positions.reserve(rows.len());
        // The first rows can stay where they are, unless some are parts of one compilation.
        if self.compilations.is_empty() && !rows.is_empty() {
            let mut ids = rows.iter().enumerate().filter_map(|(at, row)| Some((row.id?, at)));
            if ids.all(|(id, at)| self.positions.insert(id, at).is_none()) {
                return self.compilations.adopt(rows);
            }
            self.positions.clear();
        }
        self.compilations.reserve(rows.len());
        rows.into_iter().for_each(|row| self.add_compilation(row));
    }

    pub(crate) fn add_compilation(&mut self, row: Compilation) {
        match row.id.map(|id| self.positions.entry(id)) {
            Some(Entry::Occupied(position)) => self.compilations[*position.get()].absorb(row),
            Some(Entry::Vacant(position)) => {
                position.insert(self.compilations.len());
                self.compilations.push(row);
            }
            None => self.compilations.push(row),
        }
    }

    /// Counts the run's times from another moment.
    pub fn move_clock_to(&mut self, zero: WallTime) {
        let earlier = self.jvm.started.replace(zero).map_or(Nanos::ZERO, |started| started - zero);
        self.gc.shift(earlier);
        self.traced_until = self.traced_until.map(|end| end + earlier);
        self.jit_covered = self.jit_covered.map(|(from, to)| (from + earlier, to + earlier));
        let shift = |at: &mut Option<Uptime>| *at = at.map(|at| at + earlier);
        for row in self.compilations.iter_mut() {
            shift(&mut row.start);
            row.nmethod.iter_mut().for_each(|nmethod| shift(&mut nmethod.installed));
        }
        self.resident_code.iter_mut().for_each(|row| row.seen = row.seen + earlier);
        self.traps.iter_mut().for_each(|row| shift(&mut row.at));
        self.invalidations.iter_mut().for_each(|row| shift(&mut row.at));
        self.unloads.iter_mut().for_each(|row| shift(&mut row.at));
        self.code_cache.iter_mut().for_each(|row| row.at = row.at + earlier);
        self.queue_levels.iter_mut().for_each(|row| row.at = row.at + earlier);
        self.jit_totals.iter_mut().for_each(|row| row.at = row.at + earlier);
        self.cpu_samples.iter_mut().for_each(|row| row.at = row.at + earlier);
        self.throttling.iter_mut().for_each(|row| row.at = row.at + earlier);
        self.class_counts.iter_mut().for_each(|row| row.at = row.at + earlier);
        self.waits.iter_mut().for_each(|row| row.start = row.start + earlier);
        self.given_up.iter_mut().for_each(|(_, at)| *at = *at + earlier);
        for source in &mut self.sources {
            source.span = source.span.map(|(first, last)| (first + earlier, last + earlier));
        }
    }

    /// A reader that has threads may do this ahead of [`merge`](crate::merge), which has none.
    pub fn sort_compilations(&mut self) {
        if !self.compilations.is_sorted_by_key(|row| (row.at(), row.id)) {
            self.compilations.sort_by_cached_key(|row| (row.at(), row.id));
            self.positions.clear();
            self.positions.extend(self.compilations.iter().enumerate().filter_map(|(at, row)| Some((row.id?, at))));
        }
    }

    /// Puts the tables in time order and draws the conclusions that need all of them.
    pub(crate) fn settle(&mut self) {
        self.sort_compilations();
        self.traps.sort_by_key(|row| row.at);
        self.invalidations.sort_by_key(|row| row.at);
        self.unloads.sort_by_key(|row| row.at);
        self.code_cache.sort_by_key(|row| row.at);
        self.queue_levels.sort_by_key(|row| row.at);
        self.jit_totals.sort_by_key(|row| row.at);
        self.cpu_samples.sort_by_key(|row| row.at);
        self.throttling.sort_by_key(|row| row.at);
        self.class_counts.sort_by_key(|row| row.at);
        self.waits.sort_by_key(|row| row.start);
        self.given_up.sort_by_key(|&(what, at)| (what, std::cmp::Reverse(at)));
        self.given_up.dedup_by_key(|(what, _)| *what);
        self.gc.settle();
        self.complete_traps();
        if let Some(((from, to), (first, last))) = self.jit_covered.zip(self.span())
            && (from - first).max(last - to) > SOURCE_SLACK
        {
            self.jit_gaps.push(format!(
                "Compilations were recorded only from {:.3} s to {:.3} s.",
                from.0.seconds(),
                to.0.seconds()
            ));
        }
        if let Some(end) = self.outlived_trace().map(|end| end.0.seconds()) {
            self.notes.extend(self.sample_period.map(|_| format!("CPU samples end with the trace, at {end:.3} s.")));
            let by_probes = self.knows(Topic::Ends) && !self.knows(Topic::Queue) && self.jit_covered.is_none();
            self.jit_gaps.extend(
                by_probes.then(|| format!("Compilations are counted only until the trace ended, at {end:.3} s.")),
            );
        }
        // Text has no line for a success. Where no other source knows better, what began and did not fail is one.
        if self.knows(Topic::Starts) && !self.knows(Topic::Ends) {
            let begun = self.compilations.iter_mut().filter(|row| row.outcome == Outcome::Unfinished);
            begun.for_each(|row| row.outcome = Outcome::Compiled);
        }
        self.find_replacements();
    }

    /// JFR does not say whether the code that trapped was for OSR.
    fn complete_traps(&mut self) {
        for trap in self.traps.iter_mut().filter(|trap| !self.positions.contains_key(&trap.compilation)) {
            let osr = CompileId { osr: true, ..trap.compilation };
            if self.positions.contains_key(&osr) {
                trap.compilation = osr;
            }
        }
    }

    /// Before JDK 25 no reason is logged. Code counts as replaced if a later compilation of its method, which
    /// succeeded, had begun by then.
    fn find_replacements(&mut self) {
        if self.invalidations.iter().all(|row| row.cause.is_some()) {
            return;
        }
        let mut invalidations = std::mem::take(&mut self.invalidations);
        let began = |row: &Compilation| row.start.or(row.queued).or(row.installed());
        let mut successes = self.compilations.iter().filter(|row| row.outcome == Outcome::Compiled).collect::<Vec<_>>();
        successes.sort_by_key(|row| began(row));
        let mut successes = successes.into_iter().peekable();
        let mut newest = HashMap::<(MethodId, bool), &Compilation>::new();
        for invalidation in invalidations.iter_mut().filter(|row| row.cause.is_none()) {
            while let Some(row) = successes.next_if(|row| began(row) <= invalidation.at) {
                newest.insert((row.method, row.id.is_some_and(|id| id.osr)), row);
            }
            let Some(old) = self.compilation(invalidation.compilation) else { continue };
            // Code of a lower tier also gives way to a higher tier's OSR code.
            let mut successors = [false, true].into_iter().filter_map(|osr| newest.get(&(old.method, osr)));
            if successors.any(|new| {
                new.id != old.id && began(new) >= began(old) && (new.kind == old.kind || new.tier > old.tier)
            }) {
                invalidation.cause = Some(InvalidationCause::Replaced);
            }
        }
        self.invalidations = invalidations;
    }
}
