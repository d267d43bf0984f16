use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use jitlens_analysis::Focus;
use jitlens_analysis::check::{self, Rule, Verdict};
use jitlens_output::{csv, text};
use jitlens_read::Detail;

use crate::inputs::{self, Sources};
use crate::limits_file::LimitsFile;
use crate::printer::{Format, Printer};

const RULES: &str = "\
Rules:
  gc.pause_max_ms < 50                      any figure of `summary --format json`, with < <= == >= >
  jit.time_ms <= baseline + 20%             also baseline + 5, or baseline * 1.2
  no warning                                no finding of that severity or worse; also critical, or an id
  no new hot-throw                          none that the baseline lacks
  Cart::total reaches tier 4
  Item::price is inlined into Cart::total
  Cart::total never traps

The exit status is 1 if a rule fails, and 2 if the inputs cannot judge one.";

#[derive(clap::Args)]
#[command(after_help = RULES)]
pub struct Check {
    #[command(flatten)]
    sources: Sources,
    /// A rule; give as many as you like
    #[arg(long, short, value_name = "RULE", required_unless_present = "rules")]
    rule: Vec<Rule>,
    /// A TOML file with `rules = [...]`, and perhaps `baseline = "PATH"`
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// A run that is known to be good
    #[arg(long, value_name = "INPUT")]
    baseline: Vec<PathBuf>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Results,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Results {
    #[default]
    Text,
    Json,
    Csv,
    Junit,
}

impl Check {
    pub fn execute(self) -> Result<()> {
        let file = self.rules.as_deref().map(LimitsFile::read).transpose()?.unwrap_or_default();
        let (rules, paths) =
            ([file.rules, self.rule].concat(), if self.baseline.is_empty() { file.baseline } else { self.baseline });
        ensure!(!rules.is_empty(), "there are no rules to check");
        let baseline = match rules.iter().find(|rule| rule.needs_baseline()) {
            Some(rule) if paths.is_empty() => bail!(
                "{}'{}' needs --baseline",
                rule.origin.as_ref().map(|origin| format!("{origin}: ")).unwrap_or_default(),
                rule.text
            ),
            Some(_) => self.sources.choice.scopes(&paths, inputs::with(Detail::TopTier), Focus::Measurement)?,
            None => Vec::new(),
        };
        let runs =
            self.sources.answer(inputs::with(Detail::TopTier), |scope| check::check(scope, &rules, &baseline))?;
        let printed = match self.format {
            Results::Junit => jitlens_output::junit(std::io::stdout().lock(), &runs),
            other => Printer::stdout([Format::Text, Format::Json, Format::Csv][other as usize]).print(
                &runs,
                |page| text::checks(page, &runs),
                |out| csv::by_run(out, &runs, |view| view.checks.iter().collect()),
            ),
        };
        // The verdict stands even if nobody reads it.
        match runs.iter().flat_map(|answer| &answer.view.checks).rev().max_by_key(|check| check.result) {
            Some(worst) if worst.result == Verdict::Error => bail!("cannot judge '{}': {}", worst.rule, worst.detail),
            Some(worst) if worst.result == Verdict::Failed => std::process::exit(1),
            _ => Ok(printed?),
        }
    }
}
