//! What was going on at a moment.

use jitlens_analysis::Answer;
use jitlens_analysis::explain::{Cause, Explanation, Incident, Reach};

use super::heading::each_run;
use super::page::{BAD, FAINT, PLAIN, Page, STRONG, TITLE, WARNING};
use super::summary::facts;
use super::table::table;
use super::units::{count, duration, uptime};

const MARGIN: usize = 26;

pub fn explanations(page: &mut Page<'_>, runs: &[Answer<'_, Explanation<'_>>]) {
    each_run(page, runs, |page, answer| {
        answer.view.moments.iter().for_each(|found| incident(page, found));
        let sources = answer
            .view
            .sources
            .iter()
            .map(|source| [uptime(source.from_ms), uptime(source.to_ms), source.name.to_owned()]);
        table(page.end(), ["from", "to", "<source"], sources);
    });
}

fn incident(page: &mut Page<'_>, incident: &Incident) {
    page.end().put(TITLE, format_args!("At {}", uptime(incident.at_ms)));
    incident.clock.iter().for_each(|clock| _ = page.spaces(2).text(clock));
    page.put(FAINT, format_args!("  looking at {} to {}", uptime(incident.from_ms), uptime(incident.to_ms))).end();
    incident.causes.iter().for_each(|found| cause(page, found));
    let whole = duration(incident.to_ms - incident.from_ms);
    let left = format!(
        "{} of the {whole} has no known stop or wait; all threads stood still for {}",
        duration(incident.unexplained_ms),
        duration(incident.stopped_ms)
    );
    facts(
        page.end(),
        [
            ("Unexplained", Some(left)),
            ("Unrecorded", (!incident.unknown.is_empty()).then(|| incident.unknown.join("; "))),
        ],
    );
}

fn cause(page: &mut Page<'_>, cause: &Cause) {
    let (style, reach) = match cause.reach {
        Reach::AllThreads => (BAD, "all threads"),
        Reach::OneThread => (WARNING, "one thread"),
        Reach::Background => (FAINT, "background"),
    };
    let thread = cause.thread.as_ref().map(|thread| format!("{thread} ")).unwrap_or_default();
    let when = match cause.count {
        1 => format!("{} from {}", duration(cause.time_ms), uptime(cause.start_ms)),
        times => {
            format!("{} times, the longest {} from {}", count(times), duration(cause.time_ms), uptime(cause.start_ms))
        }
    };
    page.put(STRONG, format_args!("{:>11}  ", duration(cause.overlap_ms))).put(style, format_args!("{reach:<13}"));
    page.continued(PLAIN, MARGIN, &format!("{thread}{} ({when})", cause.what));
}
