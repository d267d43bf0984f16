//! The calls that were not inlined, and the intrinsics and eliminations.

use jitlens_analysis::Answer;
use jitlens_analysis::inlining::{Group, Inlining, Optimization, Optimizations, Refusal};

use super::heading::each_run;
use super::page::{FAINT, PLAIN, Page, STRONG, TITLE, WARNING};
use super::sites::{path, place};
use super::table::table;
use super::units::{count, counted, percent, short};

const MARGIN: usize = 4;

pub fn inlining(page: &mut Page<'_>, runs: &[Answer<'_, Inlining<'_>>], all: bool) {
    each_run(page, runs, |page, answer| {
        let view = &answer.view;
        let Some((compilations, calls)) = view.compilations.zip(view.calls) else { return };
        let code = counted(compilations, if all { "compilation" } else { "final top-tier compilation" });
        page.end()
            .put(TITLE, "Not inlined")
            .spaces(2)
            .put(STRONG, count(view.refused))
            .text(format_args!(" of {} in {code}", counted(calls, "call")));
        page.put(FAINT, if view.ranked_by_cpu { "; by CPU time and count" } else { "; by count" }).end();
        view.sites.iter().flatten().for_each(|site| refusal(page, site));
        if let Some(groups) = view.groups.as_ref().filter(|groups| !groups.is_empty()) {
            let row = |group: &Group| {
                [
                    percent(group.cpu_share),
                    count(group.count.map(|count| count as usize)),
                    count(group.sites),
                    group.name.clone(),
                    group.detail.clone().unwrap_or_default(),
                ]
            };
            table(page.end(), ["CPU of code", "calls", "sites", "<name", "<why"], groups.iter().map(row));
        }
        page.end()
            .rest(view.matched, view.sites.as_ref().map(Vec::len).or(view.groups.as_ref().map(Vec::len)).unwrap_or(0));
    });
}

fn refusal(page: &mut Page<'_>, site: &Refusal<'_>) {
    page.end().spaces(2).put(STRONG, short(site.callee)).text(" from ").text(path(&site.path)).end();
    let limit = match (site.flag, site.limit) {
        (Some(flag), Some(limit)) => {
            let size = site.size.zip(site.unit).map(|(size, unit)| format!("{} {unit} against ", count(size as usize)));
            let part = if site.reason.is_some_and(|reason| reason.contains("medium")) { "a quarter of " } else { "" };
            format!(": {}{} ({part}-XX:{flag})", size.unwrap_or("the limit is ".to_owned()), count(limit as usize))
        }
        (flag, _) => flag.map(|flag| format!(" (-XX:{flag})")).unwrap_or_default(),
    };
    page.spaces(MARGIN).put(WARNING, site.explanation.or(site.reason).unwrap_or("no reason logged")).text(limit).end();
    let receiver = |(class, seen): (Option<&str>, Option<u32>)| {
        let share = seen
            .zip(site.count.filter(|&all| all > 0))
            .map(|(seen, all)| format!(" {}", percent((f64::from(seen) / f64::from(all)).min(1.))));
        Some(format!(
            "{}{}",
            jitlens_model::MethodName { class: class?, ..site.callee }.simple_class(),
            share.unwrap_or_default()
        ))
    };
    let receivers: Vec<String> = [(site.receiver, site.receiver_count), (site.receiver2, site.receiver2_count)]
        .into_iter()
        .filter_map(receiver)
        .collect();
    let facts = [
        site.cpu_share.map(|share| format!("in code with {} of CPU", percent(share))),
        site.count.map(|calls| format!("{} profiled", counted(calls as usize, "call"))),
        (!receivers.is_empty()).then(|| format!("receivers {}", receivers.join(", "))),
        (site.compilations > 1).then(|| format!("in {} compilations", site.compilations)),
        site.tier.filter(|&tier| tier < 4).map(|tier| format!("tier {tier}")),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    if !facts.is_empty() {
        page.paragraph(PLAIN, "", MARGIN, &facts);
    }
}

pub fn optimizations(page: &mut Page<'_>, runs: &[Answer<'_, Optimizations<'_>>]) {
    each_run(page, runs, |page, answer| {
        let Some(rows) = &answer.view.optimizations else { return };
        if rows.is_empty() {
            page.end().text("None.").end();
            return;
        }
        let row = |row: &Optimization<'_>| {
            let site = row.method.zip(row.bci).map(|(method, bci)| place(method, bci, row.source.as_deref()));
            [
                percent(row.cpu_share),
                count(row.uses),
                row.what.to_owned(),
                row.subject.clone(),
                site.unwrap_or("?".to_owned()),
            ]
        };
        table(page.end(), ["CPU of code", "uses", "<what", "<of", "<where"], rows.iter().map(row));
        page.rest(answer.view.matched, rows.len());
    });
}
