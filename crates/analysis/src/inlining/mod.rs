//! The calls that the final top-tier code did not inline, the costliest first.
//!
//! C1's verdicts and those of code that was replaced say nothing about how the program runs once it is warm.

mod optimizations;
pub(crate) mod reasons;

use hashbrown::HashMap;
use jitlens_model::{Compilation, Frame, MethodId, MethodName, Symbol, Verdict};
use serde::Serialize;

pub use optimizations::{Optimization, Optimizations, Wanted, optimizations};

use self::reasons::Measure;
use crate::compiles::{Site, note_on_trees};
use crate::cpu::{Heat, WeighedCall};
use crate::lifetimes::final_code;
use crate::statistics::{group, keep_top};
use crate::{Answer, COMPILE_LOG_FLAGS, Pattern, Scope, flags};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grouping {
    Site,
    Caller,
    Callee,
    Reason,
}

#[derive(Clone, Debug)]
pub struct Query {
    /// Of the compiled method, the caller or the callee.
    pub method: Option<Pattern>,
    pub by: Grouping,
    /// Also C1's verdicts, and those of code that was replaced.
    pub all: bool,
    pub top: usize,
}

#[derive(Debug, Serialize)]
pub struct Inlining<'a> {
    /// The compilations that were looked at, their calls, and how many of those were not inlined.
    pub compilations: Option<usize>,
    pub calls: Option<usize>,
    pub refused: Option<usize>,
    pub ranked_by_cpu: bool,
    /// How many sites or groups there are, of which the list may be only the top.
    pub matched: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sites: Option<Vec<Refusal<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Vec<Group>>,
}

/// One call in bytecode, told from the compilation in which it weighs most.
#[derive(Debug, Default, Serialize)]
pub struct Refusal<'a> {
    pub caller: MethodName<'a>,
    pub bci: i32,
    pub source: Option<String>,
    pub callee: MethodName<'a>,
    pub callee_signature: Option<&'a str>,
    pub reason: Option<&'a str>,
    pub explanation: Option<&'static str>,
    /// What was held against the limit, in `unit`.
    pub size: Option<u64>,
    pub limit: Option<u64>,
    pub unit: Option<&'static str>,
    pub flag: Option<&'static str>,
    /// How often the profile had seen the call when it was compiled.
    pub count: Option<u32>,
    /// Of all samples, those in the compilations that hold this call.
    pub cpu_share: Option<f64>,
    pub compilations: usize,
    pub compile_id: Option<u32>,
    pub tier: Option<u8>,
    pub receiver: Option<&'a str>,
    pub receiver_count: Option<u32>,
    pub receiver2: Option<&'a str>,
    pub receiver2_count: Option<u32>,
    /// From the caller out to the compiled method.
    pub path: Vec<Site<'a>>,
}

#[derive(Debug, Default, Serialize)]
pub struct Group {
    pub name: String,
    pub sites: usize,
    pub count: Option<u64>,
    pub cpu_share: Option<f64>,
    /// The reason of its heaviest site; for a reason, what it means.
    pub detail: Option<String>,
}

/// A call that one compilation refused.
type Found<'a> = WeighedCall<'a>;

fn site_of(found: &Found<'_>) -> (MethodId, i32, MethodId) {
    (found.caller(), found.call.bci, found.call.callee)
}

fn weight(found: &Found<'_>) -> (f64, f64) {
    (found.samples, f64::from(found.count.unwrap_or(1)))
}

fn by_weight(a: (f64, f64), b: (f64, f64)) -> std::cmp::Ordering {
    b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1))
}

fn examined<'a>(scope: &Scope<'a>, all: bool) -> Vec<&'a Compilation> {
    if all { scope.compilations().filter(|row| row.is_compiled()).collect() } else { final_code(scope) }
}

/// What a view of decisions must say first. Gives `None` in place of the compilations if no tree is known.
fn with_trees<'a>(
    scope: &Scope<'a>,
    all: bool,
    pattern: Option<&Pattern>,
) -> (Option<Vec<&'a Compilation>>, Vec<String>) {
    let (mut code, mut notes) = (examined(scope, all), scope.jit_notes(None));
    notes.extend(note_on_trees(scope, &code));
    let any = !code.is_empty();
    if !any && scope.starts_late() {
        notes.push(format!("The top tier's code is from before the inputs begin, if any. Use {COMPILE_LOG_FLAGS}."));
        return (None, notes);
    } else if !any && scope.knows_compilations() {
        notes.push("Nothing was compiled at the top tier. `--all` shows C1's verdicts.".to_owned());
    }
    code.retain(|row| row.decisions.as_ref().is_some_and(|decisions| decisions.calls.is_some()));
    if any && code.is_empty() && notes.is_empty() {
        notes.push("The inputs have no inlining trees.".to_owned());
    }
    let methods = code.iter().flat_map(|row| row.calls().iter().map(|call| call.callee).chain([row.method]));
    notes.extend(pattern.and_then(|pattern| scope.note_on_no_match(pattern, "method in that code", methods)));
    (Some(code).filter(|code| scope.knows_compilations() && (!any || !code.is_empty())), notes)
}

pub fn inlining<'a>(scope: &Scope<'a>, query: &Query) -> Answer<'a, Inlining<'a>> {
    let ((code, notes), heat) = (with_trees(scope, query.all, query.method.as_ref()), Heat::of(scope));
    let mut matches = HashMap::<MethodId, bool>::new();
    let mut is_wanted = |id| {
        query
            .method
            .as_ref()
            .is_none_or(|pattern| *matches.entry(id).or_insert_with(|| pattern.matches(scope.names.method(id))))
    };
    let mut found: Vec<Found<'a>> = code
        .iter()
        .flatten()
        .flat_map(|code| heat.calls(code))
        .filter(|found| found.call.verdict == Verdict::Refused)
        .collect();
    let refused = found.len();
    found.retain(|found| [found.code.method, found.caller(), found.call.callee].into_iter().any(&mut is_wanted));
    let share = |samples: usize| heat.share(samples as f64);
    let key = |found: &Found<'_>| -> (Option<MethodId>, Option<i32>, Option<MethodId>, Option<Symbol>) {
        let (caller, bci, callee) = site_of(found);
        match query.by {
            Grouping::Site => (Some(caller), Some(bci), Some(callee), found.call.reason),
            Grouping::Caller => (Some(caller), None, None, None),
            Grouping::Callee => (None, None, Some(callee), None),
            Grouping::Reason => (None, None, None, found.call.reason),
        }
    };
    let total = |rows: &[Found<'_>]| rows.iter().map(weight).fold((0., 0.), |sum, row| (sum.0 + row.0, sum.1 + row.1));
    let mut groups: Vec<_> = group(found, key).into_values().map(|rows| (total(&rows), rows)).collect();
    let (matched, order) = (groups.len(), |rows: &[Found<'_>]| {
        (rows[0].code.id, rows[0].call.bci, scope.names.method(rows[0].call.callee))
    });
    keep_top(&mut groups, query.top, |a, b| by_weight(a.0, b.0).then_with(|| order(&a.1).cmp(&order(&b.1))));
    groups.iter_mut().for_each(|(_, rows)| rows.sort_by(|a, b| by_weight(weight(a), weight(b))));

    let (known, of_sites) = (code.is_some(), query.by == Grouping::Site);
    let held =
        |rows: &[Found<'_>]| rows.iter().map(|row| (row.code.id, heat.of_code(row.code))).collect::<HashMap<_, _>>();
    let site = |rows: &[Found<'a>]| Refusal {
        cpu_share: share(held(rows).values().sum()),
        compilations: held(rows).len(),
        ..refusal(scope, rows[0])
    };
    let summed = |rows: &[Found<'a>]| Group {
        cpu_share: share(held(rows).values().sum()),
        ..named_group(scope, query.by, rows)
    };
    let view = Inlining {
        compilations: code.as_ref().map(Vec::len),
        calls: code.as_ref().map(|code| code.iter().map(|row| row.calls().len()).sum()),
        refused: known.then_some(refused),
        ranked_by_cpu: share(0).is_some(),
        matched: known.then_some(matched),
        sites: (known && of_sites).then(|| groups.iter().map(|(_, rows)| site(rows)).collect()),
        groups: (known && !of_sites).then(|| groups.iter().map(|(_, rows)| summed(rows)).collect()),
    };
    scope.answer(view, notes)
}

fn named_group(scope: &Scope<'_>, by: Grouping, rows: &[Found<'_>]) -> Group {
    let ((caller, _, callee), reason) =
        (site_of(&rows[0]), scope.text(rows[0].call.reason).unwrap_or("no reason logged"));
    let counts: HashMap<_, _> = rows.iter().rev().map(|row| (site_of(row), row.call.count)).collect();
    let (name, detail) = match by {
        Grouping::Reason => (reason.to_owned(), reasons::explain(reason).map(|reason| reason.plain)),
        _ => (scope.names.method(if by == Grouping::Caller { caller } else { callee }).to_string(), Some(reason)),
    };
    let count = counts.values().flatten().map(|&count| u64::from(count)).reduce(u64::saturating_add);
    Group { name, sites: counts.len(), count, cpu_share: None, detail: detail.map(str::to_owned) }
}

fn refusal<'a>(scope: &Scope<'a>, Found { code, call, .. }: Found<'a>) -> Refusal<'a> {
    let (reason, callee) = (scope.text(call.reason), scope.names.method(call.callee));
    let explained = reason.and_then(reasons::explain);
    let (flag, measure) = explained.as_ref().map_or((None, Measure::Nothing), |reason| (reason.flag, reason.measure));
    // C1 has limits of its own, which shrink with the depth.
    let flag = flag.filter(|flag| code.tier == Some(4) || flag.starts_with("C1"));
    let limit = flag.filter(|_| code.tier == Some(4)).and_then(|flag| flags::value(&scope.run.jvm, flag));
    let own_code = || {
        let earlier = |row: &&Compilation| {
            row.method == call.callee && row.tier == Some(4) && row.osr_bci.is_none() && row.ready() <= code.ready()
        };
        scope.run.compilations.iter().filter(earlier).filter_map(|row| row.nmethod?.instruction_bytes).next_back()
    };
    let (size, limit, unit) = match measure {
        Measure::Bytecode => (call.callee_bytes, limit, Some("bytes of bytecode")),
        Measure::Native(part) => (own_code(), limit.map(|limit| limit / part), Some("bytes of native code")),
        Measure::Depth => (Some(code.path_of(call).count() as u32), limit, Some("levels")),
        Measure::Nothing => (None, limit, None),
    };
    let path: Vec<Site<'a>> =
        code.path_of(call).map(|call| scope.site(Frame { method: code.caller_of(call), bci: call.bci })).collect();
    let [receiver, receiver2] = call.receivers.map(|receiver| scope.text(Some(receiver?.class)));
    let [receiver_count, receiver2_count] = call.receivers.map(|receiver| Some(receiver?.count));
    Refusal {
        caller: path[0].method,
        bci: call.bci,
        source: path[0].source.clone(),
        callee,
        callee_signature: callee.descriptor,
        reason,
        explanation: explained
            .map(|reason| reason.plain)
            .or((call.late && reason.is_none()).then_some("it became a direct call only after inlining was over")),
        size: size.map(u64::from),
        limit,
        unit,
        flag,
        count: call.count,
        compile_id: code.id.map(|id| id.number),
        tier: code.tier,
        receiver,
        receiver_count,
        receiver2,
        receiver2_count,
        path,
        ..Refusal::default()
    }
}
