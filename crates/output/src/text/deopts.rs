//! Traps by site, and the code that class loading threw away.

use jitlens_analysis::Answer;
use jitlens_analysis::deopts::{ClassLoading, Cost, Deopts, Discarded, TrapSite};

use super::heading::each_run;
use super::page::{FAINT, PLAIN, Page, STRONG, TITLE, WARNING};
use super::sites::path;
use super::units::{count, counted, duration, measured, short, uptime};

const MARGIN: usize = 10;

pub fn deopts(page: &mut Page<'_>, runs: &[Answer<'_, Deopts<'_>>]) {
    each_run(page, runs, |page, answer| {
        let view = &answer.view;
        view.discarded.iter().for_each(|discarded| page.end().paragraph(TITLE, "Discarded", 11, &causes(discarded)));
        if let Some((traps, sites)) = view.traps.zip(view.sites.as_ref()) {
            page.end()
                .put(TITLE, "Traps")
                .spaces(2)
                .put(STRONG, count(traps))
                .text(format_args!(" fired at {}", counted(view.matched.unwrap_or(0), "site")))
                .end();
            sites.iter().for_each(|site| trap_site(page, site));
            page.rest(view.matched, sites.len());
        }
        if let Some(rows) = view.class_loading.as_ref().filter(|rows| !rows.is_empty()) {
            page.end().put(TITLE, "Class loading").end();
            rows.iter().for_each(|row| class_loading(page, row));
        }
    });
}

fn causes(discarded: &Discarded) -> String {
    let Discarded { promoted, by_trap, by_class_loading, evicted, other } = *discarded;
    let causes = [
        (by_trap.unwrap_or(0), "after a trap"),
        (by_class_loading.unwrap_or(0), "after class loading"),
        (evicted, "evicted or unloaded"),
        (other, "for other or unlogged reasons"),
        (promoted, "replaced by newer code, which is no fault"),
    ];
    let causes: Vec<String> = causes
        .iter()
        .filter(|cause| cause.0 > 0)
        .map(|&(number, cause)| format!("{} {cause}", count(number)))
        .collect();
    if causes.is_empty() { "no compiled code".to_owned() } else { causes.join("; ") }
}

fn cost(cost: &Cost) -> String {
    let back = cost.away_from_top_tier_ms.filter(|away| away.0 > 0).map(|away| {
        let recompiling =
            cost.recompile_ms.map(|time| format!(", {} of it recompiling", measured(time, None))).unwrap_or_default();
        format!("{} away from the top tier{recompiling}", duration(away))
    });
    let parts = [
        Some(format!("discarded {}", counted(cost.discarded, "compilation"))),
        back,
        (cost.never_back > 0).then(|| format!("{} never back", cost.never_back)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

fn trap_site(page: &mut Page<'_>, site: &TrapSite<'_>) {
    page.put(STRONG, format_args!("{:>7}×  ", count(site.count))).text(path(&site.path)).end();
    page.spaces(MARGIN)
        .put(WARNING, site.explanation.unwrap_or(site.reason))
        .put(FAINT, format_args!(" ({}, {})", site.reason, site.action))
        .end();
    let when = match site.first_ms.zip(site.last_ms) {
        Some((first, last)) if (last - first).millis() >= 1. => format!("{} to {}: ", uptime(first), uptime(last)),
        moments => moments.map(|(at, _)| format!("at {}: ", uptime(at))).unwrap_or_default(),
    };
    let effect = if site.cost.discarded > 0 {
        cost(&site.cost)
    } else {
        format!("the JVM {}", site.action_explanation.unwrap_or(site.action))
    };
    page.paragraph(PLAIN, "", MARGIN, &format!("{when}{effect}"));
}

fn class_loading(page: &mut Page<'_>, row: &ClassLoading<'_>) {
    let what = match (row.class, row.context) {
        (Some(class), Some(context)) => format!("{class}, a new subtype of {context}"),
        (None, Some(context)) => format!("another implementation of {context}"),
        (class, None) => {
            class.unwrap_or("a change that the log does not name, such as a redefined class or call site").to_owned()
        }
    };
    page.put(FAINT, format_args!("{:>9} ", uptime(row.at_ms))).put(STRONG, what).end();
    let more = row.methods.len().checked_sub(4).map(|more| format!(" and {} more", more + 1)).unwrap_or_default();
    let methods: Vec<String> = row.methods.iter().take(3).map(|&method| short(method)).collect();
    page.paragraph(PLAIN, "", MARGIN, &format!("{}: {}{more}", cost(&row.cost), methods.join(", ")));
}
