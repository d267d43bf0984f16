//! What the targets for logs share: whatever is read also goes through the views.

use jitlens_analysis::{Selection, code_cache, deopts, explain, gc, report, tracks, warmup};
use jitlens_model::Nanos;
use jitlens_read::{Detail, Options, read_bytes};

/// `start` keeps the input with one reader.
pub fn read_and_view(start: &[u8], rest: &[u8]) {
    let detail = if rest.len() % 2 == 0 { Detail::All } else { Detail::Findings };
    let options = Options { threads: Some(1), detail, ..Options::default() };
    let Ok(recording) = read_bytes("input", &[start, rest].concat(), &options) else { return };
    let scopes = Selection::default().scopes(&recording).unwrap_or_default();
    for scope in scopes.iter().take(2) {
        let query = explain::Query { at: None, within: Nanos(1), top: 5 };
        drop((gc::gc(scope), deopts::deopts(scope, None, 5), code_cache::code_cache(scope, 5)));
        drop((explain::explain(scope, query), tracks::tracks(scope), report::report(&[*scope], Vec::new())));
        if scope.run.span().is_some_and(|(_, end)| end.0.seconds() < 100.) {
            drop(warmup::warmup(scope, 5));
        }
    }
}
