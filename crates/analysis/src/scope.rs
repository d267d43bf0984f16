//! Which runs and which stretch of time a question is about.

use hashbrown::HashSet;
use jitlens_model::{
    Collector, Compilation, Frame, GivenUp, JitTotals, MethodId, Names, Nanos, Recording, Run, Symbol, Table, Uptime,
    Window,
};
use serde::Serialize;

use crate::compiles::Site;
use crate::moment::timestamp;
use crate::{Locator, Moment, Pattern, runs};

pub const COMPILE_LOG_FLAGS: &str = "-XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation -XX:LogFile=jit.log";

#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// A run's number, its pid, or part of its label.
    pub run: Option<String>,
    pub since: Option<Moment>,
    pub until: Option<Moment>,
    pub focus: Focus,
}

/// What a view takes of a JMH run where the user does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Focus {
    /// The forks' measurement iterations.
    #[default]
    Measurement,
    /// The forks from their start.
    Forks,
    AllJvms,
}

#[derive(Debug, thiserror::Error)]
pub enum SelectionError {
    #[error("no run is called '{wanted}'; the inputs hold {runs}")]
    NoSuchRun { wanted: String, runs: String },
    #[error("{0} has no wall clock; give --since and --until as uptimes, such as 93.5s")]
    NoClock(String),
    #[error("{0} has no time stamps, so --since and --until cannot apply")]
    NoStamps(String),
    #[error("--since is later than --until")]
    Backwards,
}

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub run: &'a Run,
    pub names: &'a Names,
    /// Counted from 1, in the order in which the JVMs started.
    pub number: usize,
    pub window: Window,
    pub locator: Option<&'a Locator<'a>>,
    /// The user has asked for properties and arguments.
    pub shows_arguments: bool,
}

/// A view of one run, with what a reader needs to judge it.
#[derive(Debug, Serialize)]
pub struct Answer<'a, V> {
    pub run: usize,
    pub jvm: JvmFacts<'a>,
    #[serde(skip_serializing_if = "Window::is_whole")]
    pub window: Window,
    /// The window is that of JMH's measurement iterations.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub measurement_only: bool,
    #[serde(flatten)]
    pub view: V,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct JvmFacts<'a> {
    /// What `--run` takes.
    pub label: String,
    pub program: Option<&'a str>,
    pub version: Option<&'a str>,
    pub major: Option<u32>,
    pub release: Option<String>,
    pub pid: Option<u32>,
    pub collector: Option<Collector>,
    pub started: Option<String>,
    /// The first moment that the inputs tell of, and the last.
    pub logged_from_ms: Option<Uptime>,
    pub uptime_ms: Option<Uptime>,
    /// The inputs saw the JVM exit. Otherwise it may have lived longer.
    pub exited: bool,
    pub processors: Option<u32>,
    pub cpu_quota: Option<f64>,
    pub flags: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command_line: Option<String>,
    pub sources: Vec<&'a str>,
}

impl Selection {
    pub fn scopes<'a>(&self, recording: &'a Recording) -> Result<Vec<Scope<'a>>, SelectionError> {
        let names = &recording.names;
        let all = (1..).zip(&recording.runs).map(|(number, run)| Scope {
            run,
            names,
            number,
            window: Window::default(),
            locator: None,
            shows_arguments: false,
        });
        let mut scopes: Vec<Scope<'a>> = all.collect();
        if let Some(wanted) = &self.run {
            let ways: [&dyn Fn(&Scope<'_>) -> bool; 3] = [
                &|scope| wanted.parse() == Ok(scope.number),
                &|scope| scope.run.jvm.pid.is_some_and(|pid| wanted.parse() == Ok(pid)),
                &|scope| runs::is_called(scope.run, wanted),
            ];
            let Some(way) = ways.iter().find(|way| scopes.iter().any(way)) else {
                let runs = scopes.iter().map(Scope::label).collect::<Vec<_>>().join(", ");
                return Err(SelectionError::NoSuchRun { wanted: wanted.clone(), runs });
            };
            scopes.retain(way);
        }
        if self.focus != Focus::AllJvms && !scopes.iter().all(|scope| runs::is_scaffolding(scope.run)) {
            scopes.retain(|scope| !runs::is_scaffolding(scope.run));
        }
        scopes.into_iter().map(|scope| Ok(Scope { window: self.window(&scope)?, ..scope })).collect()
    }

    fn window(&self, scope: &Scope<'_>) -> Result<Window, SelectionError> {
        let place = |moment: Moment| moment.in_run(scope.run).ok_or_else(|| SelectionError::NoClock(scope.label()));
        match (self.since.map(place).transpose()?, self.until.map(place).transpose()?) {
            (None, None) if self.focus == Focus::Measurement => Ok(scope.measured().window),
            (None, None) => Ok(Window::default()),
            _ if scope.run.span().is_none() => Err(SelectionError::NoStamps(scope.label())),
            (Some(since), Some(until)) if since > until => Err(SelectionError::Backwards),
            (since, until) => Ok(Window { since, until }),
        }
    }
}

impl<'a> Scope<'a> {
    pub fn label(&self) -> String {
        let pid = self.run.jvm.pid.map(|pid| format!(", pid {pid}")).unwrap_or_default();
        format!("run {} ({}{pid})", self.number, runs::label(self.run))
    }

    /// Narrowed to JMH's measurement iterations, unless it is narrowed already.
    pub fn measured(&self) -> Scope<'a> {
        let since = if self.window.is_whole() { runs::measured_from(self) } else { self.window.since };
        Scope { window: Window { since, ..self.window }, ..*self }
    }

    /// What the inputs are known to lack, for an output that has no place to say it.
    pub fn lacks(&self) -> Vec<String> {
        self.answer((), [self.run.jit_gaps.clone(), crate::gc::notes(self, false)].concat()).notes
    }

    /// The window misses all that the inputs cover, so nothing is known of it.
    pub(crate) fn is_outside(&self) -> bool {
        self.run.span().is_some_and(|span| self.misses(span))
    }

    pub(crate) fn misses(&self, (first, last): (Uptime, Uptime)) -> bool {
        self.window.since.is_some_and(|since| since > last) || self.window.until.is_some_and(|until| until < first)
    }

    pub(crate) fn knows_compilations(&self) -> bool {
        self.run.compilations.known().is_some()
            && !self.is_outside()
            && !self.run.jit_covered.is_some_and(|span| self.misses(span))
    }

    /// The inputs lack the JVM's start, so there may be compiled code that they do not list.
    pub(crate) fn starts_late(&self) -> bool {
        self.run.span().is_some_and(|(first, _)| first.0 > jitlens_model::SOURCE_SLACK)
    }

    pub(crate) fn knows_traps(&self) -> bool {
        self.run.traps.known().is_some()
            && !self.is_outside()
            && !self.run.jit_covered.is_some_and(|span| self.misses(span))
    }

    /// The collector was recorded in some of the window, if at all.
    pub(crate) fn sees_gc(&self) -> bool {
        let window = (self.window.since.unwrap_or_default(), self.window.until.unwrap_or(Uptime(Nanos(i64::MAX))));
        !self.is_outside() && (self.run.gc.covered.is_empty() || self.covers_gc(window))
    }

    /// Those that began within the window.
    pub(crate) fn compilations(&self) -> impl Iterator<Item = &'a Compilation> + Clone + use<'a> {
        let window = self.window;
        self.run.compilations.iter().filter(move |row| window.contains(row.at()))
    }

    /// Whether the invalidations by traps, and those by class loading, can be told from the rest.
    pub(crate) fn tells_invalidations(&self) -> (bool, bool) {
        let all =
            self.run.knows(jitlens_model::Topic::Queue) || self.run.invalidations.iter().all(|row| row.cause.is_some());
        (all || self.run.traps.known().is_some(), all)
    }

    pub(crate) fn text(&self, symbol: Option<Symbol>) -> Option<&'a str> {
        symbol.map(|symbol| self.names.text(symbol))
    }

    /// The file and the line of a place in bytecode, where the class file is at hand.
    pub(crate) fn source(&self, method: MethodId, bci: i32) -> Option<String> {
        self.locator?.locate(method, bci)
    }

    pub(crate) fn site(&self, Frame { method, bci }: Frame) -> Site<'a> {
        Site { method: self.names.method(method), bci, source: self.source(method, bci) }
    }

    /// The part of the window that the inputs cover.
    pub fn span(&self) -> Option<(Uptime, Uptime)> {
        let ((first, last), Window { since, until }) = (self.run.span()?, self.window);
        Some((since.map_or(first, |since| since.max(first)), until.map_or(last, |until| until.min(last))))
            .filter(|(from, to)| from < to)
    }

    /// Those that were compiled, that compiled code calls, or that trapped.
    pub(crate) fn named_methods(&self) -> HashSet<MethodId> {
        let in_code =
            self.run.compilations.iter().flat_map(|row| row.calls().iter().map(|call| call.callee).chain([row.method]));
        in_code.chain(self.run.traps.iter().filter_map(|trap| Some(trap.frames.first()?.method))).collect()
    }

    /// How many of a table's rows lie within the window.
    pub(crate) fn count<T>(&self, table: &Table<T>, at: impl Fn(&T) -> Option<Uptime>) -> Option<usize> {
        Some(table.known()?.iter().filter(|row| self.window.contains(at(row))).count())
    }

    pub(crate) fn count_compiled(&self) -> Option<usize> {
        self.knows_compilations().then(|| self.compilations().filter(|row| row.is_compiled()).count())
    }

    /// Whether a pause in that stretch would be in the inputs. A log that has fallen silent has had no more.
    pub(crate) fn covers_gc(&self, (from, to): (Uptime, Uptime)) -> bool {
        let (tables, next) = (&self.run.gc, self.run.gc.covered.partition_point(|&(_, end)| end < from));
        let is_kept = self.given_up(GivenUp::Everything).is_none_or(|at| from < at);
        is_kept && tables.covered.get(next).map_or(tables.by_log && next > 0, |&(start, _)| start <= to)
    }

    /// From when the recording lacks that, to stay within its size.
    pub(crate) fn given_up(&self, what: GivenUp) -> Option<Uptime> {
        self.run.given_up.iter().find(|step| step.0 == what).map(|step| step.1)
    }

    /// Says so if the pattern matches none of the methods, with the nearest of their names.
    pub(crate) fn note_on_no_match(
        &self,
        pattern: &Pattern,
        what: &str,
        methods: impl Iterator<Item = MethodId>,
    ) -> Option<String> {
        let methods: HashSet<MethodId> = methods.collect();
        let names = || methods.iter().map(|&id| self.names.method(id));
        names().all(|method| !pattern.matches(method)).then(|| {
            let near = pattern.near(names());
            let hint = if near.is_empty() { String::new() } else { format!(" Near names: {}.", near.join(", ")) };
            format!("No {what} matches '{pattern}'.{hint}")
        })
    }

    /// The last that the JVM reported within the window.
    pub(crate) fn jvm_totals(&self) -> Option<&'a JitTotals> {
        self.run.jit_totals.iter().rfind(|totals| self.window.contains(Some(totals.at)))
    }

    /// What every view of the JIT must say first.
    pub(crate) fn jit_notes(&self, pattern: Option<&Pattern>) -> Vec<String> {
        let mut notes = self.run.jit_gaps.clone();
        if let Some(totals) = self.jvm_totals().filter(|_| !notes.is_empty()) {
            let listed = self.run.compilations.iter().filter(|row| row.is_compiled()).count();
            let (compiled, time, at) = (totals.compiled, totals.time.seconds(), totals.at.0.seconds());
            notes.push(format!(
                "The JVM's own count by {at:.3} s is {compiled} compilations in {time:.3} s; the inputs list {listed}."
            ));
        }
        if self.run.compilations.known().is_none() {
            notes.push(format!("The inputs have no compilations. Record them with {COMPILE_LOG_FLAGS}."));
            return notes;
        }
        let methods = self.run.compilations.iter().map(|row| row.method);
        let no_match = pattern.and_then(|pattern| self.note_on_no_match(pattern, "compiled method", methods));
        notes.extend(no_match.map(|note| note + " A method that was only inlined has its story in `jitlens method`."));
        notes
    }

    pub(crate) fn answer<V>(&self, view: V, mut notes: Vec<String>) -> Answer<'a, V> {
        let (jvm, span) = (&self.run.jvm, self.run.span());
        if let Some((first, last)) = span.filter(|_| self.is_outside()) {
            let (first, last) = (first.0.seconds(), last.0.seconds());
            notes.push(format!("The chosen time lies outside the inputs, which cover {first:.3} s to {last:.3} s."));
        }
        if !self.is_outside() && !self.sees_gc() {
            notes.push("The collector was not recorded in the chosen time.".to_owned());
        }
        notes.extend(self.locator.and_then(Locator::note).into_iter().chain(self.run.notes.iter().cloned()));
        let jvm = JvmFacts {
            label: runs::label(self.run),
            program: jvm.program.as_deref(),
            version: jvm.version.as_deref(),
            major: jvm.major(),
            release: jvm.release(),
            pid: jvm.pid,
            collector: jvm.collector,
            started: jvm.started.and_then(timestamp).map(|at| format!("{at:.3}")),
            logged_from_ms: span.map(|(first, _)| first),
            uptime_ms: span.map(|(_, last)| last),
            exited: self.run.has_exited(),
            processors: jvm.machine.processors,
            cpu_quota: jvm.machine.cpu_quota,
            flags: &jvm.flags,
            command_line: self
                .shows_arguments
                .then(|| jvm.command_line.iter().flatten().cloned().collect::<Vec<_>>().join(" ")),
            sources: self.run.sources.iter().map(|source| source.name.as_str()).collect(),
        };
        let measurement_only = self.window.since.is_some() && self.window.since == runs::measured_from(self);
        Answer { run: self.number, jvm, window: self.window, measurement_only, view, notes }
    }
}
