//! One method's whole story.

mod history;
mod listing;

use std::cmp::Reverse;

use hashbrown::HashMap;
use jitlens_model::{Compilation, Frame, MethodId, MethodName, Nanos, Verdict};
use serde::Serialize;

pub use history::{Step, What};
pub use listing::{Decision, Instruction};

use crate::compiles::{self, Builder, Compile, Site};
use crate::cpu::{HotMethod, Profile, Sample};
use crate::lifetimes::{final_code, lifetimes};
use crate::statistics::group;
use crate::{Answer, Pattern, Scope};

/// How many of a method's callers are listed.
const CALLERS: usize = 10;

#[derive(Debug, Serialize)]
pub struct Stories<'a> {
    /// How many methods match, of which `methods` may be only the hottest.
    pub matched: usize,
    pub methods: Vec<Story<'a>>,
    #[serde(skip)]
    pub clock_step: Option<Nanos>,
}

#[derive(Debug, Serialize)]
pub struct Story<'a> {
    pub method: MethodName<'a>,
    pub signature: Option<&'a str>,
    pub source: Option<String>,
    pub cpu: Option<HotMethod<'a>>,
    pub history: Vec<Step<'a>>,
    /// Its last code at the highest tier that it reached; the hottest, if it has some for loops too.
    pub final_code: Option<Compile<'a>>,
    /// Its calls in final top-tier code: how many were inlined and refused, and the first few of them.
    pub inlined_in: usize,
    pub refused_in: usize,
    pub callers: Vec<Caller<'a>>,
    pub bytecode: Option<Vec<Instruction>>,
}

#[derive(Debug, Serialize)]
pub struct Caller<'a> {
    pub verdict: Verdict,
    pub reason: Option<&'a str>,
    pub count: Option<u32>,
    pub cpu_share: Option<f64>,
    /// From the caller out to the compiled method.
    pub path: Vec<Site<'a>>,
}

pub fn stories<'a>(scope: &Scope<'a>, pattern: &Pattern, top: usize) -> Answer<'a, Stories<'a>> {
    let (run, profile, finals) = (scope.run, Profile::of(scope), final_code(scope));
    let samples: HashMap<Option<MethodId>, Vec<&Sample>> =
        group(profile.iter().flat_map(|profile| &profile.samples), |sample| sample.method);
    let mut mentions = HashMap::<MethodId, usize>::new();
    let in_code =
        run.compilations.iter().flat_map(|row| row.calls().iter().map(|call| call.callee).chain([row.method]));
    let elsewhere =
        run.traps.iter().filter_map(|trap| Some(trap.frames.first()?.method)).chain(samples.keys().copied().flatten());
    in_code.chain(elsewhere).for_each(|method| *mentions.entry(method).or_default() += 1);
    let mut matched: Vec<MethodId> =
        mentions.keys().copied().filter(|&id| pattern.matches(scope.names.method(id))).collect();
    matched.sort_by_key(|&id| (Reverse((samples.get(&Some(id)).map(Vec::len), mentions[&id])), scope.names.method(id)));

    let mut notes = scope.jit_notes(None);
    if matched.is_empty() {
        notes.extend(scope.note_on_no_match(
            pattern,
            "method that was compiled, inlined or sampled",
            mentions.keys().copied(),
        ));
    }
    let (lives, by_code) = (lifetimes(run), profile.as_ref().map(Profile::by_compilation).unwrap_or_default());
    let heat = |code: &Compilation| code.id.and_then(|id| by_code.get(&id).copied()).unwrap_or(0);
    let query = compiles::Query { inlining: true, ..compiles::Query::default() };
    let story = |&id: &MethodId| {
        let method = scope.names.method(id);
        let own_final = finals
            .iter()
            .copied()
            .filter(|code| code.method == id)
            .max_by_key(|code| (heat(code), code.osr_bci.is_none()));
        let own =
            own_final.or_else(|| scope.compilations().filter(|code| code.method == id && code.is_compiled()).last());
        let calls_of = |&code: &&'a Compilation| {
            code.calls()
                .iter()
                .filter(move |call| call.callee == id && call.verdict != Verdict::Unknown)
                .map(move |call| (code, call))
        };
        let mut calls: Vec<_> = finals.iter().flat_map(calls_of).collect();
        calls.sort_by_key(|&(code, call)| Reverse((heat(code), call.count)));
        let refused_in = calls.iter().filter(|(_, call)| call.verdict == Verdict::Refused).count();
        let host = calls.iter().find(|(_, call)| call.verdict == Verdict::Inlined).map(|&(code, _)| code);
        let caller = |&(code, call): &(&'a Compilation, &'a jitlens_model::Call)| Caller {
            verdict: call.verdict,
            reason: scope.text(call.reason),
            count: call.count,
            cpu_share: profile.as_ref().filter(|_| !by_code.is_empty()).map(|profile| profile.share(heat(code))),
            path: code
                .path_of(call)
                .map(|call| scope.site(Frame { method: code.caller_of(call), bci: call.bci }))
                .collect(),
        };
        Story {
            method,
            signature: method.descriptor,
            source: scope.source(id, 0),
            cpu: profile
                .as_ref()
                .map(|profile| HotMethod::of(scope, profile, id, samples.get(&Some(id)).map_or(&[], Vec::as_slice))),
            history: history::history(scope, id, &lives),
            final_code: own.map(|code| Builder::new(scope, &query).compile(code)),
            inlined_in: calls.len() - refused_in,
            refused_in,
            callers: calls.iter().take(CALLERS).map(caller).collect(),
            bytecode: listing::listing(scope, id, own_final.or(host).or(own)),
        }
    };
    let methods: Vec<Story<'a>> = matched.iter().take(top).map(story).collect();
    notes.extend(compiles::note_on_trees(scope, &finals).filter(|_| !methods.is_empty()));
    scope.answer(Stories { matched: matched.len(), methods, clock_step: run.compile_clock_step() }, notes)
}
