use anyhow::ensure;
use jitlens_analysis::explain::{self, Query};
use jitlens_analysis::{Moment, parse_duration};
use jitlens_model::Nanos;
use jitlens_output::{csv, text};
use jitlens_read::Detail;

use crate::inputs::{self, Inputs};

#[derive(clap::Args)]
pub struct Explain {
    #[command(flatten)]
    inputs: Inputs,
    /// An uptime (93.5s) or a clock time (14:05:30, 2027-01-02T14:05:30Z) [default: the worst stops]
    #[arg(long, value_name = "T")]
    at: Option<Moment>,
    /// How far to look on each side of it
    #[arg(long, value_name = "T", default_value = "1s", value_parser = parse_duration, requires = "at")]
    within: Nanos,
    /// How many causes to list
    #[arg(long, value_name = "N", default_value_t = 8)]
    top: usize,
}

impl Explain {
    pub fn execute(self) -> anyhow::Result<()> {
        let (query, options) = (
            Query { at: self.at, within: self.within, top: self.top },
            jitlens_read::Options { waits: true, ..inputs::with(Detail::None) },
        );
        let (mut runs, mut misses) = (Vec::new(), Vec::new());
        for result in self.inputs.history(options, |scope| explain::explain(scope, query))? {
            result.map_or_else(|miss| misses.push(miss), |answer| runs.push(answer));
        }
        ensure!(!runs.is_empty(), "no input covers that moment: {}", misses[..misses.len().min(3)].join("; "));
        Ok(self.inputs.printer().print(
            &runs,
            |page| text::explanations(page, &runs),
            |out| csv::explanations(out, &runs),
        )?)
    }
}
