//! The hottest methods, with the tiers that they ran at.

use std::cmp::Reverse;

use jitlens_model::{MethodId, MethodName, Nanos};
use serde::Serialize;

use super::{Cpu, NO_SAMPLES, Place, Profile, Sample};
use crate::statistics::{group, keep_top};
use crate::{Answer, Pattern, Scope};

#[derive(Debug, Serialize)]
pub struct Hot<'a> {
    pub cpu: Option<Cpu>,
    /// How many methods have samples, of which `methods` may be only the top.
    pub matched: Option<usize>,
    pub methods: Option<Vec<HotMethod<'a>>>,
}

/// Samples in the method's own code, with all that was inlined there.
#[derive(Debug, Default, Serialize)]
pub struct HotMethod<'a> {
    pub method: MethodName<'a>,
    pub signature: Option<&'a str>,
    pub source: Option<String>,
    pub samples: usize,
    /// Of all samples.
    pub share: f64,
    pub time_ms: Option<Nanos>,
    /// Only JFR says which method the interpreter was running.
    pub interpreted_samples: Option<usize>,
    pub c1_samples: usize,
    /// The part of `c1_samples` in code that was also profiling.
    pub c1_profiling_samples: usize,
    pub c2_samples: usize,
    pub unknown_tier_samples: usize,
}

impl<'a> HotMethod<'a> {
    pub(crate) fn of(scope: &Scope<'a>, profile: &Profile, id: MethodId, samples: &[&Sample]) -> HotMethod<'a> {
        let (method, at) =
            (scope.names.method(id), |place| samples.iter().filter(|sample| sample.place == place).count());
        HotMethod {
            method,
            signature: method.descriptor,
            source: scope.source(id, 0),
            samples: samples.len(),
            share: profile.share(samples.len()),
            time_ms: profile.time(samples.len()),
            interpreted_samples: profile.period.is_none().then(|| at(Place::Interpreter)),
            c1_samples: at(Place::C1),
            c1_profiling_samples: samples.iter().filter(|sample| matches!(sample.tier, Some(2 | 3))).count(),
            c2_samples: at(Place::C2),
            unknown_tier_samples: at(Place::Compiled),
        }
    }
}

pub fn hot<'a>(scope: &Scope<'a>, pattern: Option<&Pattern>, top: usize) -> Answer<'a, Hot<'a>> {
    let Some(profile) = Profile::of(scope) else {
        return scope.answer(Hot { cpu: None, matched: None, methods: None }, vec![NO_SAMPLES.to_owned()]);
    };
    let by_method = group(profile.samples.iter(), |sample| sample.method);
    let mut methods: Vec<(MethodId, Vec<&Sample>)> =
        by_method.into_iter().filter_map(|(method, samples)| Some((method?, samples))).collect();
    let mut notes = [scope.run.jit_gaps.clone(), profile.notes()].concat();
    notes.extend(
        pattern.and_then(|pattern| scope.note_on_no_match(pattern, "sampled method", methods.iter().map(|row| row.0))),
    );
    methods.retain(|&(id, _)| pattern.is_none_or(|pattern| pattern.matches(scope.names.method(id))));
    let (matched, rank) =
        (Some(methods.len()), |row: &(MethodId, Vec<&Sample>)| (Reverse(row.1.len()), scope.names.method(row.0)));
    keep_top(&mut methods, top, |a, b| rank(a).cmp(&rank(b)));
    let rows = methods.iter().map(|(id, samples)| HotMethod::of(scope, &profile, *id, samples)).collect();
    scope.answer(Hot { cpu: Some(profile.totals()), matched, methods: Some(rows) }, notes)
}
