//! The intrinsics that the final top-tier code uses, and the allocations and locks that it did away with.

use std::cmp::Reverse;

use hashbrown::HashMap;
use jitlens_model::{Compilation, Eliminated, Frame, MethodName, Topic, Verdict};
use serde::Serialize;

use super::{Query, with_trees};
use crate::cpu::Heat;
use crate::statistics::{group, keep_top};
use crate::{Answer, COMPILE_LOG_FLAGS, Scope};

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Intrinsics,
    Eliminations,
}

#[derive(Debug, Serialize)]
pub struct Optimizations<'a> {
    pub matched: Option<usize>,
    pub optimizations: Option<Vec<Optimization<'a>>>,
}

/// An intrinsic wherever it is used, or one site of an allocation or a lock.
#[derive(Debug, Default, Serialize)]
pub struct Optimization<'a> {
    pub what: &'static str,
    /// The intrinsic's method, the class, or why the lock could go.
    pub subject: String,
    pub uses: usize,
    /// Of all samples, those in the compilations that have it.
    pub cpu_share: Option<f64>,
    /// For an intrinsic, its use in the hottest code.
    pub method: Option<MethodName<'a>>,
    pub bci: Option<i32>,
    pub source: Option<String>,
}

#[derive(Clone)]
struct Use<'a> {
    what: &'static str,
    subject: String,
    site: Option<Frame>,
    code: &'a Compilation,
}

fn uses<'a>(scope: &Scope<'a>, code: &'a Compilation, wanted: Wanted) -> Vec<Use<'a>> {
    if wanted == Wanted::Intrinsics {
        let calls = code.calls().iter().filter(|call| call.verdict == Verdict::Intrinsic);
        let site = |call: &_| Some(Frame { method: code.caller_of(call), bci: call.bci });
        return calls
            .map(|call| Use {
                what: "intrinsic",
                subject: scope.names.method(call.callee).to_string(),
                site: site(call),
                code,
            })
            .collect();
    }
    let eliminations = code.decisions.iter().flat_map(|decisions| &decisions.eliminations);
    let found = eliminations.map(|found| Use {
        what: if found.what == Eliminated::Lock { "lock" } else { "allocation" },
        subject: scope.text(found.subject).unwrap_or("?").to_owned(),
        site: found.frames.first().copied(),
        code,
    });
    found.collect()
}

pub fn optimizations<'a>(scope: &Scope<'a>, query: &Query, wanted: Wanted) -> Answer<'a, Optimizations<'a>> {
    let ((mut code, mut notes), heat) = (with_trees(scope, query.all, query.method.as_ref()), Heat::of(scope));
    if code.is_some() && !scope.run.knows(Topic::Queue) {
        notes.push(format!(
            "Only the compile log has C2's intrinsics and eliminations. Record it with {COMPILE_LOG_FLAGS}."
        ));
        code = None;
    }
    let is_wanted = |found: &Use<'_>| {
        let mut methods = found.site.map(|site| site.method).into_iter().chain([found.code.method]);
        query.method.as_ref().is_none_or(|pattern| methods.any(|id| pattern.matches(scope.names.method(id))))
    };
    let all = code.iter().flatten().flat_map(|code| uses(scope, code, wanted)).filter(is_wanted);
    let by_subject =
        group(all, |found| (found.what, found.subject.clone(), found.site.filter(|_| wanted == Wanted::Eliminations)));
    let held = |uses: &[Use<'_>]| {
        uses.iter()
            .map(|found| (found.code.id, heat.of_code(found.code)))
            .collect::<HashMap<_, _>>()
            .values()
            .sum::<usize>()
    };
    let mut groups: Vec<(usize, Vec<Use<'a>>)> = by_subject.into_values().map(|uses| (held(&uses), uses)).collect();
    let (matched, rank) = (groups.len(), |row: &(usize, Vec<Use<'_>>)| {
        (Reverse((row.0, row.1.len())), row.1[0].code.id, row.1[0].site.map(|site| site.bci))
    });
    keep_top(&mut groups, query.top, |a, b| rank(a).cmp(&rank(b)).then_with(|| a.1[0].subject.cmp(&b.1[0].subject)));
    let row = |(samples, uses): (usize, Vec<Use<'a>>)| {
        let hottest = uses.iter().rev().max_by_key(|found| heat.of_code(found.code)).unwrap_or(&uses[0]);
        let site = hottest.site.map(|site| scope.site(site));
        Optimization {
            what: hottest.what,
            subject: hottest.subject.clone(),
            uses: uses.len(),
            cpu_share: heat.share(samples as f64),
            method: site.as_ref().map(|site| site.method),
            bci: site.as_ref().map(|site| site.bci),
            source: site.and_then(|site| site.source),
        }
    };
    let view = Optimizations {
        matched: code.as_ref().map(|_| matched),
        optimizations: code.as_ref().map(|_| groups.into_iter().map(row).collect()),
    };
    scope.answer(view, notes)
}
