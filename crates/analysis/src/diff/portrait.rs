//! A run in terms that hold across runs: names in place of ids, and no address or serial number in a name.

use hashbrown::HashMap;
use jitlens_model::{CodeOwner, Frame, MethodId, MethodName, Topic, Verdict};

use super::figures;
use crate::cpu::Place;
use crate::evidence::Evidence;
use crate::findings::{Finding, KINDS, Needs};
use crate::{Scope, summary};

pub struct Portrait<'a> {
    pub scope: Scope<'a>,
    pub figures: Vec<Option<f64>>,
    pub findings: Vec<Finding>,
    /// The ids of the findings that the inputs could have shown.
    pub checked: Vec<&'static str>,
    pub notes: Vec<String>,
    pub knows_methods: bool,
    pub knows_trees: bool,
    pub knows_traps: bool,
    /// Weights are shares of CPU time. Otherwise they are shares of the profiled calls.
    pub by_cpu: bool,
    pub methods: HashMap<MethodName<'a>, Method>,
    /// By caller and callee, since an edit moves a call's bci.
    pub sites: HashMap<(MethodName<'a>, MethodName<'a>), Site<'a>>,
}

#[derive(Clone, Copy, Default)]
pub struct Method {
    pub id: Option<MethodId>,
    /// The highest. A method that is inlined into top-tier code has that tier.
    pub tier: Option<u8>,
    /// A sample found it in the interpreter.
    pub was_interpreted: bool,
    pub traps: usize,
    pub weight: f64,
}

#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// Of the calls from this caller to this callee, the one that runs most.
    pub frame: Frame,
    count: Option<u32>,
    pub is_inlined: bool,
    pub reason: Option<&'a str>,
    pub callee_bytes: Option<u32>,
    pub weight: f64,
}

impl<'a> Portrait<'a> {
    pub fn of(scope: &Scope<'a>, with_signatures: bool) -> Portrait<'a> {
        let (evidence, run) = (Evidence::of(scope), scope.run);
        let (heat, mut methods, mut sites) =
            (&evidence.heat, HashMap::<MethodId, Method>::new(), HashMap::<_, Site<'a>>::new());
        let resident = run.resident_code.iter().filter_map(|code| match code.owner {
            CodeOwner::Nmethod { method, tier, .. } => Some((method, Some(tier))),
            CodeOwner::Interpreter => None,
        });
        let compiled = run.compilations.iter().filter(|row| row.is_compiled()).map(|row| (row.method, row.tier));
        for (id, tier) in compiled.chain(resident) {
            let method = methods.entry(id).or_default();
            method.tier = method.tier.max(tier);
        }
        let samples = heat.profile.iter().flat_map(|profile| &profile.samples);
        for id in samples.filter(|sample| sample.place == Place::Interpreter).filter_map(|sample| sample.method) {
            methods.entry(id).or_default().was_interpreted = true;
        }
        for found in evidence
            .finals
            .iter()
            .flat_map(|code| heat.calls(code))
            .filter(|found| found.call.verdict != Verdict::Unknown)
        {
            let (call, is_inlined) = (found.call, found.call.verdict != Verdict::Refused);
            let weight = heat
                .share(found.samples)
                .unwrap_or(f64::from(found.count.unwrap_or(0)) / evidence.profiled_calls.max(1.));
            let callee = methods.entry(call.callee).or_default();
            callee.tier = callee.tier.max(is_inlined.then_some(4));
            callee.weight += if heat.share(0.).is_none() { weight } else { 0. };
            let frame = Frame { method: found.caller(), bci: call.bci };
            let site = Site {
                frame,
                count: found.count,
                is_inlined,
                reason: scope.text(call.reason),
                callee_bytes: call.callee_bytes,
                weight,
            };
            sites.entry((frame.method, call.callee)).and_modify(|known| known.absorb(site)).or_insert(site);
        }
        for (&(_, callee), site) in sites.iter_mut().filter(|(_, site)| !site.is_inlined && site.weight > 0.) {
            site.weight += heat.share(heat.of_method(callee) as f64).unwrap_or(0.).min(site.weight * 20.);
        }
        heat.methods().for_each(|id| {
            methods.entry(id).or_default().weight += heat.share(heat.of_method(id) as f64).unwrap_or(0.)
        });
        let traps = run.traps.iter().filter(|trap| scope.window.contains(trap.at));
        traps
            .filter_map(|trap| trap.frames.first())
            .for_each(|frame| methods.entry(frame.method).or_default().traps += 1);

        let stable = |id| {
            let name = scope.names.method(id);
            // The JVM makes these as it goes, and one name stands for many different ones.
            let is_generated = name.class.starts_with("java.lang.invoke.LambdaForm$");
            let (class, descriptor) =
                (MethodName::stable_class(name.class), name.descriptor.filter(|_| with_signatures));
            (!is_generated).then_some(MethodName { class, descriptor, ..name })
        };
        let (mut named_methods, mut named_sites) = (HashMap::<_, Method>::new(), HashMap::<_, Site<'a>>::new());
        for (id, name, method) in methods.into_iter().filter_map(|(id, method)| Some((id, stable(id)?, method))) {
            let known = named_methods.entry(name).or_default();
            *known = Method {
                id: Some(id),
                tier: known.tier.max(method.tier),
                was_interpreted: known.was_interpreted || method.was_interpreted,
                traps: known.traps + method.traps,
                weight: known.weight + method.weight,
            };
        }
        for (key, site) in
            sites.into_iter().filter_map(|((caller, callee), site)| Some(((stable(caller)?, stable(callee)?), site)))
        {
            named_sites.entry(key).and_modify(|known| known.absorb(site)).or_insert(site);
        }
        let sees_all = |needs: Needs| needs.topic() == Some(Topic::Compilations) || crate::gc::is_whole(scope, false);
        let checked = KINDS
            .iter()
            .filter(|kind| kind.needs.are_met(&evidence) && sees_all(kind.needs))
            .map(|kind| kind.id)
            .collect();
        let (knows_trees, knows_traps) = (Needs::Trees.are_met(&evidence), Needs::Traps.are_met(&evidence));
        let (by_cpu, summary) = (heat.share(0.).is_some(), summary::from_evidence(evidence));
        Portrait {
            scope: *scope,
            figures: figures::of(scope, &summary.view),
            knows_methods: summary.view.jit.as_ref().is_some_and(|jit| jit.complete),
            findings: summary.view.findings,
            checked,
            notes: [
                run.jit_gaps.clone(),
                crate::gc::notes(scope, false),
                run.notes.clone(),
                Vec::from_iter(crate::runs::note_on_parameters(run)),
            ]
            .concat(),
            knows_trees,
            knows_traps,
            by_cpu,
            methods: named_methods,
            sites: named_sites,
        }
    }
}

impl Site<'_> {
    fn absorb(&mut self, other: Self) {
        let (weight, rank) = (self.weight + other.weight, |site: &Self| (site.count, site.is_inlined, site.frame.bci));
        *self = Site { weight, ..if rank(&other) > rank(self) { other } else { *self } };
    }
}
