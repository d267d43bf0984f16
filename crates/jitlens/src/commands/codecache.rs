use jitlens_analysis::code_cache;
use jitlens_output::{csv, text};
use jitlens_read::Detail;

use crate::inputs::{self, Inputs};

#[derive(clap::Args)]
pub struct Codecache {
    #[command(flatten)]
    inputs: Inputs,
    /// How many of the largest methods to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
}

impl Codecache {
    pub fn execute(self) -> anyhow::Result<()> {
        let runs = self.inputs.history(inputs::with(Detail::None), |scope| code_cache::code_cache(scope, self.top))?;
        Ok(self.inputs.printer().print(
            &runs,
            |page| text::code_cache(page, &runs),
            |out| csv::by_run(out, &runs, |view| view.series.iter().collect()),
        )?)
    }
}
