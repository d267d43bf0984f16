//! The methods whose inlining, tier or traps changed. Much of that varies from run to run, so a change must have
//! weight, and more of it where chance alone can explain it.

use hashbrown::HashSet;
use jitlens_model::MethodName;
use serde::Serialize;

use super::portrait::{Method, Portrait, Site};
use crate::inlining::reasons;
use crate::units::count;

const LEAST_WEIGHT: f64 = 0.02;
const LEAST_WEIGHT_OF_CHANCE: f64 = 0.05;
/// The starts of the reasons that follow from the code and the flags. The others depend on timing too.
const FIRM_REASONS: [&str; 4] = ["hot method too big", "virtual call", "disallowed", "excluded"];
const LEAST_MORE_TRAPS: f64 = 10.;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// The callee's size crossed a limit for inlining.
    Size,
    #[default]
    Inlining,
    Tier,
    Traps,
}

#[derive(Debug, Default, Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    /// For inlining, the callee.
    pub method: String,
    pub caller: Option<String>,
    /// Of the call, or of the method.
    pub source: Option<String>,
    pub before: String,
    pub after: String,
    pub why: Option<String>,
    /// A share of CPU time, or without samples, of the profiled calls.
    pub weight: f64,
    pub by_cpu: bool,
    /// The order in which methods get compiled can cause it, and there are too few runs to tell.
    pub may_be_chance: bool,
}

impl std::fmt::Display for Change {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} before, {} after", self.before, self.after)?;
        self.why.iter().try_for_each(|why| write!(f, ": {why}"))?;
        f.write_str(if self.may_be_chance { ". This can be chance; more runs would tell." } else { "" })
    }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0., 0.), |(sum, count), value| (sum + value, count + 1.));
    sum / f64::max(count, 1.)
}

/// The changes, and where the runs of one side disagree.
pub fn between<'a>(old: &[Portrait<'a>], new: &[Portrait<'a>]) -> (Vec<Change>, Vec<Change>) {
    let all = || old.iter().chain(new);
    let (mut changes, mut disagreements) = (Vec::new(), Vec::new());
    if all().all(|portrait| portrait.knows_methods) {
        let methods: HashSet<MethodName<'a>> = all()
            .flat_map(|portrait| {
                portrait
                    .methods
                    .iter()
                    .filter(|(_, method)| method.weight >= LEAST_WEIGHT || method.traps > 0)
                    .map(|(&name, _)| name)
            })
            .collect();
        changes.extend(methods.into_iter().flat_map(|name| of_method(name, old, new)).flatten());
    }
    if all().all(|portrait| portrait.knows_trees) {
        let refused =
            all().flat_map(|portrait| portrait.sites.iter().filter(|(_, site)| !site.is_inlined).map(|(&key, _)| key));
        for (change, is_changed) in refused.collect::<HashSet<_>>().into_iter().filter_map(|key| of_site(key, old, new))
        {
            if is_changed { &mut changes } else { &mut disagreements }.push(change);
        }
    }
    for list in [&mut changes, &mut disagreements] {
        let class = |change: &Change| (change.kind != ChangeKind::Size, change.may_be_chance);
        list.sort_by(|a, b| {
            class(a)
                .cmp(&class(b))
                .then(b.weight.total_cmp(&a.weight))
                .then_with(|| (&a.method, &a.caller, a.kind).cmp(&(&b.method, &b.caller, b.kind)))
        });
    }
    (changes, disagreements)
}

fn of_site<'a>(
    key: (MethodName<'a>, MethodName<'a>),
    old: &[Portrait<'a>],
    new: &[Portrait<'a>],
) -> Option<(Change, bool)> {
    let sites = |side: &[Portrait<'a>]| {
        side.iter().filter_map(|portrait| portrait.sites.get(&key).copied()).collect::<Vec<_>>()
    };
    let (before, after) = (sites(old), sites(new));
    let (first, last) = (before.first()?, after.first()?);
    let inlined = |sites: &[Site<'_>]| mean(sites.iter().map(|site| f64::from(site.is_inlined)));
    let is_changed = (inlined(&before) - inlined(&after)).abs() >= 0.6;
    (is_changed || [&before, &after].iter().any(|sites| inlined(sites).fract() > 0.)).then_some(())?;
    let reason = after.iter().chain(&before).find(|site| !site.is_inlined)?.reason.unwrap_or("no reason logged");
    let sizes =
        first.callee_bytes.zip(last.callee_bytes).filter(|(a, b)| a != b && is_changed && reason.ends_with("too big"));
    // Between two JDKs, many of the JDK's own methods have another size.
    let sizes =
        sizes.filter(|(a, b)| (a < b) == (inlined(&before) > inlined(&after)) && !MethodName::is_jdks(key.1.class));
    let weight = [&before, &after]
        .map(|sites| mean(sites.iter().map(|site| site.weight)))
        .into_iter()
        .fold(0., f64::max)
        .min(1.);
    let is_firm = sizes.is_some()
        || FIRM_REASONS.iter().any(|start| reason.starts_with(start))
        || is_changed && before.len().min(after.len()) >= 3;
    let by_cpu = old.iter().chain(new).all(|portrait| portrait.by_cpu);
    (sizes.is_some() || weight >= LEAST_WEIGHT && is_firm || weight >= LEAST_WEIGHT_OF_CHANCE && by_cpu)
        .then_some(())?;
    let state = |sites: &[Site<'_>]| match sites.iter().filter(|site| site.is_inlined).count() {
        inlined if old.len().max(new.len()) > 1 => format!("inlined in {inlined} of {}", sites.len()),
        0 => "not inlined".to_owned(),
        _ => "inlined".to_owned(),
    };
    let plain = reasons::explain(reason).map_or(reason, |reason| reason.plain);
    let flag = reasons::explain(reason).and_then(|reason| reason.flag).filter(|_| sizes.is_some());
    let limit = flag.and_then(|flag| {
        Some(format!("; the limit is {} (-XX:{flag})", crate::flags::value(&new[0].scope.run.jvm, flag)?))
    });
    let change = Change {
        kind: if sizes.is_some() { ChangeKind::Size } else { ChangeKind::Inlining },
        method: key.1.to_string(),
        caller: Some(key.0.to_string()),
        source: new.iter().find_map(|portrait| {
            portrait.sites.get(&key).and_then(|site| portrait.scope.source(site.frame.method, site.frame.bci))
        }),
        before: state(&before),
        after: state(&after),
        why: Some(sizes.map_or(plain.to_owned(), |(a, b)| {
            format!("it {} from {a} to {b} bytes{}", if a < b { "grew" } else { "shrank" }, limit.unwrap_or_default())
        })),
        weight,
        by_cpu,
        may_be_chance: !is_firm,
    };
    Some((change, is_changed))
}

fn of_method<'a>(name: MethodName<'a>, old: &[Portrait<'a>], new: &[Portrait<'a>]) -> [Option<Change>; 2] {
    let methods = |side: &[Portrait<'a>]| {
        side.iter().filter_map(|portrait| portrait.methods.get(&name).copied()).collect::<Vec<_>>()
    };
    let (before, after) = (methods(old), methods(new));
    let weight = [&before, &after]
        .map(|side| mean(side.iter().map(|method| method.weight)))
        .into_iter()
        .fold(0., f64::max)
        .min(1.);
    let change = |kind, before, after| Change {
        kind,
        method: name.to_string(),
        source: new.iter().find_map(|portrait| portrait.scope.source(portrait.methods.get(&name)?.id?, 0)),
        before,
        after,
        weight,
        by_cpu: old.iter().chain(new).all(|portrait| portrait.by_cpu),
        ..Change::default()
    };
    // Tiers 2 and 3 are both on the way to the top, and which a method has at the end is chance.
    let tier = |side: &[Method]| {
        let of = |method: &Method| method.tier.map(|tier| if tier == 4 { "tier 4" } else { "C1" });
        side.first().map(of).filter(|first| side.iter().all(|method| of(method) == *first))
    };
    // It may have been compiled before a recording began.
    let is_told = |methods: &[Method], side: &[Portrait<'_>]| {
        methods
            .iter()
            .zip(side)
            .all(|(method, run)| method.tier.is_some() || method.was_interpreted || !run.scope.starts_late())
    };
    let tiers = tier(&before)
        .zip(tier(&after))
        .filter(|_| is_told(&before, old) && is_told(&after, new))
        .filter(|(a, b)| a != b && weight >= LEAST_WEIGHT && !MethodName::is_jdks(name.class));
    let [a, b] = [(&before, old), (&after, new)]
        .map(|(methods, side)| methods.iter().map(|method| method.traps).sum::<usize>() as f64 / side.len() as f64);
    let traps_differ = (a - b).abs() >= LEAST_MORE_TRAPS
        && a.max(b) >= 4. * a.min(b)
        && old.iter().chain(new).all(|portrait| portrait.knows_traps);
    let (named, traps) = (
        |tier: Option<&str>| tier.unwrap_or("interpreted").to_owned(),
        |mean: f64| format!("{} traps", count(mean.round() as usize)),
    );
    [
        tiers.map(|(before, after)| change(ChangeKind::Tier, named(before), named(after))),
        traps_differ.then(|| change(ChangeKind::Traps, traps(a), traps(b))),
    ]
}
