//! How much a compilation, a method or a call matters: by CPU samples where there are any, and else by counts.

use hashbrown::HashMap;
use jitlens_model::{Call, Compilation, CompileId, MethodId};

use super::Profile;
use crate::Scope;

pub(crate) struct Heat {
    pub profile: Option<Profile>,
    by_code: HashMap<CompileId, usize>,
    by_method: HashMap<MethodId, usize>,
}

/// A call within one compilation.
#[derive(Clone, Copy)]
pub(crate) struct WeighedCall<'a> {
    pub code: &'a Compilation,
    pub call: &'a Call,
    /// An inlined method's profile is of all its callers, so a call runs no more often here than those around it.
    pub count: Option<u32>,
    /// Those of the compilation, scaled by how often this call runs against the busiest there.
    pub samples: f64,
}

impl WeighedCall<'_> {
    pub fn caller(&self) -> MethodId {
        self.code.caller_of(self.call)
    }
}

impl Heat {
    pub fn of(scope: &Scope<'_>) -> Heat {
        let (profile, mut by_code, mut by_method) = (Profile::of(scope), HashMap::new(), HashMap::new());
        for sample in profile.iter().flat_map(|profile| &profile.samples) {
            sample.compilation.inspect(|&id| *by_code.entry(id).or_default() += 1);
            sample.method.inspect(|&id| *by_method.entry(id).or_default() += 1);
        }
        Heat { profile, by_code, by_method }
    }

    pub fn of_code(&self, code: &Compilation) -> usize {
        code.id.and_then(|id| self.by_code.get(&id).copied()).unwrap_or(0)
    }

    /// In its own code, at any tier.
    pub fn of_method(&self, method: MethodId) -> usize {
        self.by_method.get(&method).copied().unwrap_or(0)
    }

    pub fn methods(&self) -> impl Iterator<Item = MethodId> {
        self.by_method.keys().copied()
    }

    /// Of all samples. `None` if samples cannot be given to compiled code.
    pub fn share(&self, samples: f64) -> Option<f64> {
        self.profile
            .as_ref()
            .filter(|profile| !self.by_code.is_empty() || profile.knows_all_code())
            .map(|profile| samples / profile.samples.len() as f64)
    }

    pub fn calls<'a>(&self, code: &'a Compilation) -> impl Iterator<Item = WeighedCall<'a>> + use<'a> {
        let mut counts = Vec::<Option<u32>>::with_capacity(code.calls().len());
        for call in code.calls() {
            let around = call.parent.and_then(|parent| *counts.get(parent.get())?);
            counts.push(around.into_iter().chain(call.count).min());
        }
        let per_call =
            self.of_code(code) as f64 / f64::from(counts.iter().flatten().fold(1, |most, &count| count.max(most)));
        code.calls().iter().zip(counts).map(move |(call, count)| WeighedCall {
            code,
            call,
            count,
            samples: per_call * f64::from(count.unwrap_or(1)),
        })
    }
}
