//! What is worked out once about a run, for the summary, the findings and comparisons.

use hashbrown::HashMap;
use jitlens_model::{Collector, Compilation, MethodId, Nanos, Pause, PauseKind, Safepoint, Symbol, Uptime, Verdict};

use crate::cpu::{Heat, Place, WeighedCall};
use crate::lifetimes::final_code;
use crate::statistics::group;
use crate::{Scope, gc};

pub(crate) struct Evidence<'a> {
    pub scope: Scope<'a>,
    pub heat: Heat,
    pub finals: Vec<&'a Compilation>,
    /// The calls that the final code did not inline.
    pub refusals: Vec<WeighedCall<'a>>,
    /// The sum of the counts of all calls in the final code.
    pub profiled_calls: f64,
    pub events: Option<gc::Events<'a>>,
    pub gc: Option<gc::Totals<'a>>,
    pub safepoints: Option<gc::Safepoints<'a>>,
    /// See [`gc::floors`].
    pub floors: Vec<(Uptime, u64)>,
    by_cause: HashMap<(Option<Symbol>, PauseKind), Pauses>,
}

/// Some of a run's pauses, summed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pauses {
    pub count: usize,
    pub total: Nanos,
    pub longest: Nanos,
    pub first: Option<Uptime>,
}

impl Pauses {
    pub fn of<'p>(pauses: impl Iterator<Item = &'p Pause>) -> Pauses {
        pauses.map(Pauses::one).fold(Pauses::default(), Pauses::and)
    }

    fn one(pause: &Pause) -> Pauses {
        Pauses { count: 1, total: pause.duration, longest: pause.duration, first: pause.start }
    }

    fn and(self, other: Pauses) -> Pauses {
        Pauses {
            count: self.count + other.count,
            total: self.total + other.total,
            longest: self.longest.max(other.longest),
            first: self.first.into_iter().chain(other.first).min(),
        }
    }
}

impl<'a> Evidence<'a> {
    pub fn of(scope: &Scope<'a>) -> Evidence<'a> {
        let (heat, finals, events) = (Heat::of(scope), final_code(scope), gc::Events::of(scope));
        let (mut refusals, mut profiled_calls, mut by_cause) = (Vec::new(), 0., HashMap::<_, Pauses>::new());
        for found in finals.iter().flat_map(|code| heat.calls(code)) {
            profiled_calls += f64::from(found.count.unwrap_or(0));
            refusals.extend((found.call.verdict == Verdict::Refused).then_some(found));
        }
        let mut rest = |events: &gc::Events<'a>| {
            for pause in &events.pauses {
                let sum = by_cause.entry((pause.cause, pause.kind)).or_default();
                *sum = sum.and(Pauses::one(pause));
            }
            gc::floors(events)
        };
        let (gc, floors) = events.as_ref().map(|events| events.both(|| events.totals(), || rest(events))).unzip();
        let (floors, safepoints) = (floors.unwrap_or_default(), gc::safepoints(scope));
        Evidence { scope: *scope, heat, finals, refusals, profiled_calls, events, gc, safepoints, floors, by_cause }
    }

    pub fn length(&self) -> Option<Nanos> {
        self.scope.span().map(|(from, to)| to - from)
    }

    /// Of the time that the inputs cover.
    pub fn share_of_run(&self, time: Nanos) -> Option<f64> {
        self.length().map(|length| (time.seconds() / length.seconds()).min(1.))
    }

    /// The same without the time before the collector's last event in which it was not recorded.
    pub fn paused_share(&self, time: Nanos) -> Option<f64> {
        let unrecorded = self.events.as_ref().and_then(gc::Events::unrecorded_time).unwrap_or_default();
        self.length().map(|length| (time.seconds() / (length - unrecorded).seconds()).min(1.))
    }

    /// The moment after which a program counts as past its start.
    pub fn middle(&self) -> Option<Uptime> {
        self.scope.span().map(|(from, to)| from + Nanos((to - from).0 / 2))
    }

    pub fn collector(&self) -> Option<Collector> {
        self.scope.run.jvm.collector.map(Collector::family)
    }

    /// By their cause, which is empty where it is unknown, and their kind.
    pub fn pauses(&self, wanted: impl Fn(&str, PauseKind) -> bool) -> Pauses {
        let chosen = self
            .by_cause
            .iter()
            .filter(|((cause, kind), _)| wanted(self.scope.text(*cause).unwrap_or_default(), *kind));
        chosen.map(|(_, sum)| *sum).fold(Pauses::default(), Pauses::and)
    }

    /// The calls that were refused for a reason that starts so.
    pub fn refused(&self, reason: &'static str) -> impl Iterator<Item = WeighedCall<'a>> {
        self.refusals
            .iter()
            .copied()
            .filter(move |found| self.scope.text(found.call.reason).is_some_and(|its| its.starts_with(reason)))
    }

    /// For each method, its share of the samples in the run's second half that were at that place, if there are enough.
    pub fn late_shares(&self, place: Place) -> Vec<(Option<MethodId>, f64)> {
        const LEAST_SAMPLES: usize = 20;
        let Some(((profile, middle), (_, end))) = self.heat.profile.as_ref().zip(self.middle()).zip(self.scope.span())
        else {
            return Vec::new();
        };
        let late = profile.between(middle, end);
        let by_method = group(late.iter().filter(|sample| sample.place == place), |sample| sample.method).into_iter();
        by_method
            .filter(|(_, samples)| samples.len() >= LEAST_SAMPLES && end - middle >= Nanos::from_millis(500))
            .map(|(method, samples)| (method, samples.len() as f64 / late.len() as f64))
            .collect()
    }

    /// The method that ran while all other threads waited for a safepoint, and whether it was seen during the wait.
    /// JFR may take no sample then, so those just before have to do.
    pub fn laggard(&self, stop: &Safepoint) -> Option<(MethodId, bool)> {
        let (profile, start) = (self.heat.profile.as_ref()?, stop.start?);
        let busiest = |from, to| {
            let by_method =
                group(profile.between(from, to).iter().filter_map(|sample| sample.method), |&method| method);
            by_method
                .into_iter()
                .max_by_key(|(method, samples)| (samples.len(), self.scope.names.method(*method)))
                .map(|(method, _)| method)
        };
        let during = busiest(start + Nanos::from_millis(5), start + stop.reaching?).map(|method| (method, true));
        during.or_else(|| Some((busiest(start - Nanos::from_millis(100), start)?, false)))
    }
}
