//! One method's whole story.

mod history;
mod listing;

use std::cmp::Reverse;

use hashbrown::HashMap;
use jitlens_model::{Call, Compilation, Frame, MethodId, MethodName, Nanos, Trap, Verdict};
use serde::Serialize;

pub use history::{Step, What};
pub use listing::{Decision, Instruction};

use crate::compiles::{self, Builder, Compile, Site};
use crate::cpu::{Heat, HotMethod, Sample};
use crate::lifetimes::{Lifetime, final_code, lifetimes};
use crate::statistics::{group, rows_of};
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

/// A run's tables by method, so that many stories cost little more than one.
pub(crate) struct Teller<'a, 'h> {
    scope: Scope<'a>,
    heat: &'h Heat,
    finals: Vec<&'a Compilation>,
    samples: HashMap<Option<MethodId>, Vec<&'h Sample>>,
    compilations: HashMap<MethodId, Vec<&'a Compilation>>,
    lives: HashMap<MethodId, Vec<Lifetime<'a>>>,
    /// Its own bytecode also traps within the methods that it was inlined into.
    traps: HashMap<MethodId, Vec<&'a Trap>>,
    calls: HashMap<MethodId, Vec<(&'a Compilation, &'a Call)>>,
}

impl<'a, 'h> Teller<'a, 'h> {
    pub fn new(scope: &Scope<'a>, heat: &'h Heat) -> Teller<'a, 'h> {
        let (run, finals, mut traps) = (scope.run, final_code(scope), HashMap::<_, Vec<_>>::new());
        for trap in run.traps.iter() {
            let (site, code) = (
                trap.frames.first().map(|frame| frame.method),
                run.compilation(trap.compilation).map(|code| code.method),
            );
            site.into_iter()
                .chain(code.filter(|_| code != site))
                .for_each(|method| traps.entry(method).or_default().push(trap));
        }
        let calls = finals.iter().flat_map(|&code| code.calls().iter().map(move |call| (code, call)));
        Teller {
            scope: *scope,
            heat,
            samples: group(heat.profile.iter().flat_map(|profile| &profile.samples), |sample| sample.method),
            compilations: group(run.compilations.iter(), |row| row.method),
            lives: group(lifetimes(run), |life| life.code.method),
            traps,
            calls: group(calls.filter(|(_, call)| call.verdict != Verdict::Unknown), |(_, call)| call.callee),
            finals,
        }
    }

    pub fn story(&self, id: MethodId) -> Story<'a> {
        let (scope, heat, method) = (&self.scope, self.heat, self.scope.names.method(id));
        let own_finals = self.finals.iter().copied().filter(|code| code.method == id);
        let own_final = own_finals.max_by_key(|code| (heat.of_code(code), code.osr_bci.is_none()));
        let compilations = rows_of(&self.compilations, &id);
        let own = own_final.or_else(|| {
            compilations.iter().copied().rfind(|code| code.is_compiled() && scope.window.contains(code.at()))
        });
        let mut calls = rows_of(&self.calls, &id).to_vec();
        calls.sort_by_key(|&(code, call)| Reverse((heat.of_code(code), call.count)));
        let refused_in = calls.iter().filter(|(_, call)| call.verdict == Verdict::Refused).count();
        let host = calls.iter().find(|(_, call)| call.verdict == Verdict::Inlined).map(|&(code, _)| code);
        let caller = |&(code, call): &(&'a Compilation, &'a Call)| Caller {
            verdict: call.verdict,
            reason: scope.text(call.reason),
            count: call.count,
            cpu_share: heat.share(heat.of_code(code) as f64),
            path: code
                .path_of(call)
                .map(|call| scope.site(Frame { method: code.caller_of(call), bci: call.bci }))
                .collect(),
        };
        let (query, traps) =
            (compiles::Query { inlining: true, ..compiles::Query::default() }, rows_of(&self.traps, &id));
        Story {
            method,
            signature: method.descriptor,
            source: scope.source(id, 0),
            cpu: heat
                .profile
                .as_ref()
                .filter(|profile| profile.names_methods())
                .map(|profile| HotMethod::of(scope, profile, id, rows_of(&self.samples, &Some(id)))),
            history: history::history(scope, compilations, traps, rows_of(&self.lives, &id)),
            final_code: own.map(|code| Builder::new(scope, &query).compile(code)),
            inlined_in: calls.len() - refused_in,
            refused_in,
            callers: calls.iter().take(CALLERS).map(caller).collect(),
            bytecode: listing::listing(scope, id, own_final.or(host).or(own), traps),
        }
    }
}

pub fn stories<'a>(scope: &Scope<'a>, pattern: &Pattern, top: usize) -> Answer<'a, Stories<'a>> {
    let (run, heat) = (scope.run, Heat::of(scope));
    let teller = Teller::new(scope, &heat);
    let mut named = scope.named_methods();
    named.extend(heat.methods());
    let mut matched: Vec<MethodId> =
        named.iter().copied().filter(|&id| pattern.matches(scope.names.method(id))).collect();
    let mentions = |id| rows_of(&teller.compilations, &id).len() + rows_of(&teller.calls, &id).len();
    matched.sort_by_cached_key(|&id| (Reverse((heat.of_method(id), mentions(id))), scope.names.method(id)));

    let mut notes = scope.jit_notes(None);
    if matched.is_empty() {
        notes.extend(scope.note_on_no_match(
            pattern,
            "method that was compiled, inlined or sampled",
            named.into_iter(),
        ));
    }
    let methods: Vec<Story<'a>> = matched.iter().take(top).map(|&id| teller.story(id)).collect();
    notes.extend(compiles::note_on_trees(scope, &teller.finals).filter(|_| !methods.is_empty()));
    scope.answer(Stories { matched: matched.len(), methods, clock_step: run.compile_clock_step() }, notes)
}
