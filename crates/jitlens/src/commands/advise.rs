use jitlens_analysis::findings;
use jitlens_output::{csv, text};
use jitlens_read::Detail;

use crate::inputs::{self, Inputs};

#[derive(clap::Args)]
pub struct Advise {
    #[command(flatten)]
    inputs: Inputs,
}

impl Advise {
    pub fn execute(self) -> anyhow::Result<()> {
        let runs = self.inputs.answer(inputs::with(Detail::Findings), findings::advise)?;
        Ok(self.inputs.printer().print(
            &runs,
            |page| text::advice(page, &runs),
            |out| csv::by_run(out, &runs, |view| view.findings.iter().collect()),
        )?)
    }
}
