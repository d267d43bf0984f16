//! All that the HTML report shows, within a size that can be attached to a ticket.

mod methods;
mod series;

use serde::Serialize;

use crate::diff::Diff;
use crate::evidence::Evidence;
use crate::method::{Story, Teller};
use crate::statistics::keep_top;
use crate::summary::{self, Summary};
use crate::units::count;
use crate::{Answer, Scope, gc};

/// The rows of each kind, shared between the runs. Together they come to under 5 MB.
const MOST_METHODS: usize = 8000;
const MOST_EVENTS: usize = 25_000;
const MOST_ROWS_OF_PAGES: usize = 20_000;
const MOST_STEPS: usize = 1500;
/// A report of more runs has the first so many.
const MOST_RUNS: usize = 50;

#[derive(Debug, Serialize)]
pub struct Report<'a> {
    pub runs: Vec<RunReport<'a>>,
    pub diffs: Vec<Diff>,
    pub left_out: Vec<String>,
}

/// A start in seconds, a length in milliseconds, a kind and a cause.
type PauseRow<'a> = (Option<f64>, f64, &'a str, Option<&'a str>);

#[derive(Debug, Serialize)]
pub struct RunReport<'a> {
    pub summary: Answer<'a, Summary<'a>>,
    pub measured_from_ms: Option<jitlens_model::Uptime>,
    pub gc: Option<gc::Details<'a>>,
    pub series: Option<series::Series>,
    #[serde(flatten)]
    pub methods: methods::Methods<'a>,
    pub pauses: Option<Vec<PauseRow<'a>>>,
    pub has_all_pauses: bool,
    /// Of the first methods.
    pub pages: Vec<Story<'a>>,
    /// What was left out to stay small.
    pub left_out: Vec<String>,
}

pub fn report<'a>(scopes: &[Scope<'a>], diffs: Vec<Diff>) -> Report<'a> {
    let shown = &scopes[..scopes.len().min(MOST_RUNS)];
    let left_out = (shown.len() < scopes.len()).then(|| {
        format!("Only the first {MOST_RUNS} of {} runs are here; choose others with --run.", count(scopes.len()))
    });
    Report {
        runs: shown.iter().map(|scope| of_run(scope, shown.len())).collect(),
        diffs,
        left_out: left_out.into_iter().collect(),
    }
}

fn of_run<'a>(scope: &Scope<'a>, runs: usize) -> RunReport<'a> {
    let (evidence, mut left_out) = (Evidence::of(scope), Vec::new());
    let findings = crate::findings::find(&evidence);
    let (methods, ids) = methods::methods(&evidence, &findings, MOST_METHODS / runs, MOST_EVENTS / runs, &mut left_out);

    let (teller, mut room) = (Teller::new(scope, &evidence.heat), MOST_ROWS_OF_PAGES / runs);
    let page = |&id| {
        let story = teller.story(id);
        let calls =
            story.final_code.iter().flat_map(|code| code.inlining.iter().flatten()).map(Vec::len).sum::<usize>();
        let sites = story
            .callers
            .iter()
            .map(|caller| caller.path.len())
            .chain(story.history.iter().map(|step| 1 + step.path.len()))
            .sum::<usize>();
        room = room.checked_sub(5 + calls + sites + story.bytecode.as_ref().map_or(0, Vec::len))?;
        Some(story)
    };
    let pages: Vec<Story<'a>> = ids.iter().map_while(page).collect();
    left_out.extend((pages.len() < ids.len()).then(|| format!("The {} methods that matter most have their inlining trees and bytecode here. `jitlens method` has those of the others.", count(pages.len()))));

    let mut pauses: Vec<_> = evidence.events.iter().flat_map(|events| &events.pauses).collect();
    let has_all_pauses = pauses.len() <= MOST_EVENTS / runs;
    if !has_all_pauses {
        left_out.push(format!(
            "A chosen range has only the longest {} of {} pauses. The figures of the whole run are of all.",
            count(MOST_EVENTS / runs),
            count(pauses.len())
        ));
        keep_top(&mut pauses, MOST_EVENTS / runs, |a, b| (b.duration, a.start).cmp(&(a.duration, b.start)));
    }
    let pause = |pause: &&&'a jitlens_model::Pause| {
        (
            pause.start.map(|at| at.0.seconds()),
            pause.duration.millis(),
            scope.names.text(pause.name),
            scope.text(pause.cause),
        )
    };
    let pauses = evidence.events.as_ref().and(scope.run.gc.pauses.known()).map(|_| pauses.iter().map(pause).collect());
    let series = series::series(&evidence, (MOST_STEPS / runs).max(100));
    drop(teller);
    RunReport {
        measured_from_ms: crate::runs::measured_from(scope),
        gc: gc::gc(scope).view.gc,
        summary: summary::from_evidence(evidence),
        series,
        methods,
        pauses,
        has_all_pauses,
        pages,
        left_out,
    }
}
