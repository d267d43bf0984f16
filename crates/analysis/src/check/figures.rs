//! Limits on the summary's figures, which are named by their paths in its JSON.

use serde_json::Value;

use super::rule::{Bound, Comparison};
use super::{Judgement, Subject};

pub fn judge(
    subject: &Subject<'_>,
    baseline: &[Subject<'_>],
    path: &str,
    comparison: Comparison,
    bound: Bound,
) -> Judgement {
    let value = figure(subject, path)?;
    let (limit, against) = match bound {
        Bound::Number(limit) => (limit, String::new()),
        Bound::Baseline { times, plus } => {
            let values =
                baseline.iter().map(|peer| figure(peer, path).map_err(|why| format!("in the baseline, {why}")));
            let mean = values.sum::<Result<f64, String>>()? / baseline.len() as f64;
            (
                mean * times + plus,
                format!("; the baseline has {}, so the limit is {}", shown(mean), shown(mean * times + plus)),
            )
        }
    };
    Ok((comparison(&value, &limit), format!("it is {}{against}", shown(value))))
}

fn shown(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

fn figure(subject: &Subject<'_>, path: &str) -> Result<f64, String> {
    let (all, run) = (serde_json::to_value(&subject.summary).map_err(|error| error.to_string())?, subject.scope.run);
    let unknown = || {
        let has_none = path.starts_with("gc.pause_") && all["gc"]["pauses"] == 0
            || path.ends_with("max_ms") && all["safepoints"]["count"] == 0 && path.starts_with("safepoints.");
        // Where nothing paused, no pause was too long.
        if has_none { Ok(0.) } else { Err(format!("the inputs do not tell {path}")) }
    };
    let mut value = &all;
    for step in path.split('.') {
        let next = step.parse::<usize>().map_or_else(|_| value.get(step), |index| value.get(index));
        value = match (next, value.as_object()) {
            (Some(next), _) => next,
            (None, Some(fields)) => {
                let nearest = fields
                    .keys()
                    .min_by_key(|name| strsim::damerau_levenshtein(name, step))
                    .cloned()
                    .unwrap_or_default();
                return Err(format!("the summary has no '{step}' there; the nearest name is '{nearest}'"));
            }
            (None, None) => return Err(format!("the inputs do not tell {path}")),
        };
    }
    let is_partial = match path.split('.').next().unwrap_or(path) {
        "jit" => all["jit"]["complete"] == false && path != "jit.complete" && !path.starts_with("jit.jvm_totals."),
        "gc" | "safepoints" => !crate::gc::is_whole(&subject.scope, path.starts_with("safepoints")),
        "cpu" => {
            !run.given_up.is_empty()
                || run.is_unfinished
                || run.outlived_trace().is_some_and(|end| subject.scope.window.until.is_none_or(|until| until > end))
        }
        _ => false,
    };
    match value {
        Value::Null if is_partial => Err(format!("the inputs are incomplete, and do not tell {path}")),
        Value::Null => unknown(),
        _ if is_partial => {
            Err(format!("the inputs are incomplete, so {path} may be higher or lower than the {value} that they show"))
        }
        Value::Bool(flag) => Ok(f64::from(*flag)),
        _ => value.as_f64().ok_or_else(|| format!("{path} is no number")),
    }
}
