//! A limit as it is written.

use std::str::FromStr;

use crate::Pattern;
use crate::findings::{KINDS, Severity};

#[derive(Clone, Debug)]
pub struct Rule {
    pub text: String,
    /// `limits.toml:12`, for one from a file.
    pub origin: Option<String>,
    pub(super) demand: Demand,
}

#[derive(Clone, Debug)]
pub(super) enum Demand {
    Figure { path: String, comparison: Comparison, bound: Bound },
    NoFinding { which: Which, only_new: bool },
    ReachesTier(Pattern, u8),
    IsInlined { callee: Pattern, caller: Pattern },
    NeverTraps(Pattern),
}

pub(super) type Comparison = fn(&f64, &f64) -> bool;

#[derive(Clone, Copy, Debug)]
pub(super) enum Bound {
    Number(f64),
    Baseline { times: f64, plus: f64 },
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Which {
    Id(&'static str),
    AtLeast(Severity),
}

const COMPARISONS: [(&str, Comparison); 5] =
    [("<=", f64::le), (">=", f64::ge), ("==", f64::eq), ("<", f64::lt), (">", f64::gt)];
const FORMS: &str = "expected 'FIGURE < NUMBER', 'FIGURE <= baseline + 10%', 'no [new] ID', 'no [new] warning', 'METHOD reaches tier 4', 'METHOD is inlined into METHOD' or 'METHOD never traps'";

impl Rule {
    pub fn needs_baseline(&self) -> bool {
        matches!(
            self.demand,
            Demand::Figure { bound: Bound::Baseline { .. }, .. } | Demand::NoFinding { only_new: true, .. }
        )
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Rule, String> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let demand = if let Some(which) = text.strip_prefix("no ") {
            let name = which.strip_prefix("new ").unwrap_or(which);
            Demand::NoFinding { which: finding(name)?, only_new: name != which }
        } else if let Some((method, tier)) = text.split_once(" reaches tier ") {
            Demand::ReachesTier(
                method.parse()?,
                tier.parse().ok().filter(|tier| (1..=4).contains(tier)).ok_or("a tier is 1, 2, 3 or 4")?,
            )
        } else if let Some((callee, caller)) = text.split_once(" is inlined into ") {
            Demand::IsInlined { callee: callee.parse()?, caller: caller.parse()? }
        } else if let Some(method) = text.strip_suffix(" never traps") {
            Demand::NeverTraps(method.parse()?)
        } else {
            let split = |&(sign, comparison): &(&str, Comparison)| Some((text.split_once(sign)?, comparison));
            let ((path, limit), comparison) = COMPARISONS.iter().find_map(split).ok_or(FORMS)?;
            let bound = bound(&limit.replace(' ', "")).ok_or_else(|| format!("'{}' is no limit: write a number in the figure's own unit, or baseline + 10%, baseline + 5 or baseline * 1.2", limit.trim()))?;
            if limit.ends_with('%') && matches!(bound, Bound::Number(_)) && !path.contains("share") {
                return Err(format!("{} is no share, so its limit cannot be a percentage", path.trim()));
            }
            Demand::Figure { path: path.trim().to_owned(), comparison, bound }
        };
        Ok(Rule { text, origin: None, demand })
    }
}

fn finding(name: &str) -> Result<Which, String> {
    let severity = [Severity::Info, Severity::Warning, Severity::Critical]
        .into_iter()
        .find(|severity| severity.name() == name.trim_end_matches('s'));
    let id = || KINDS.iter().find(|kind| kind.id == name).map(|kind| Which::Id(kind.id));
    severity.map(Which::AtLeast).or_else(id).ok_or_else(|| {
        let nearest =
            KINDS.iter().map(|kind| kind.id).min_by_key(|id| strsim::damerau_levenshtein(id, name)).unwrap_or_default();
        format!("'{name}' is no finding and no severity; the nearest finding is {nearest}")
    })
}

fn number(text: &str) -> Option<f64> {
    let (digits, unit) = text.strip_suffix('%').map_or((text, 1.), |percent| (percent, 100.));
    let flag = ["false", "true"].iter().position(|word| *word == text).map(|value| value as f64);
    flag.or(digits.parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| number / unit))
}

fn bound(text: &str) -> Option<Bound> {
    let Some(rest) = text.strip_prefix("baseline") else { return number(text).map(Bound::Number) };
    let (times, plus) = match rest.strip_prefix('*') {
        Some(factor) => (number(factor)?, 0.),
        None if rest.is_empty() => (1., 0.),
        None if !rest.starts_with(['+', '-']) => return None,
        None if rest.ends_with('%') => (1. + number(rest)?, 0.),
        None => (1., number(rest)?),
    };
    Some(Bound::Baseline { times, plus })
}
