use jitlens_analysis::{Focus, runs};
use jitlens_output::{csv, text};
use jitlens_read::Detail;

use crate::inputs::{self, Inputs};

#[derive(clap::Args)]
pub struct Runs {
    #[command(flatten)]
    inputs: Inputs,
}

impl Runs {
    pub fn execute(self) -> anyhow::Result<()> {
        let runs: Vec<_> =
            self.inputs.scopes(inputs::with(Detail::None), Focus::AllJvms)?.iter().map(runs::runs).collect();
        Ok(self.inputs.printer().print(
            &runs,
            |page| text::runs(page, &runs),
            |out| csv::by_run(out, &runs, |view| vec![view]),
        )?)
    }
}
