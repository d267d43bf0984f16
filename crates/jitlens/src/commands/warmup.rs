use jitlens_analysis::warmup;
use jitlens_output::{csv, text};
use jitlens_read::Detail;

use crate::inputs::{self, Inputs};

#[derive(clap::Args)]
pub struct Warmup {
    #[command(flatten)]
    inputs: Inputs,
    /// How many of the tasks that were still queued to list
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
}

impl Warmup {
    pub fn execute(self) -> anyhow::Result<()> {
        let runs = self.inputs.history(inputs::with(Detail::None), |scope| warmup::warmup(scope, self.top))?;
        Ok(self.inputs.printer().print(
            &runs,
            |page| text::warmup(page, &runs),
            |out| csv::by_run(out, &runs, |view| view.ticks.iter().collect()),
        )?)
    }
}
