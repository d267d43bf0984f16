use jitlens_analysis::{Pattern, cpu};
use jitlens_output::{csv, text};
use jitlens_read::Detail;

use crate::inputs::{self, Inputs};

#[derive(clap::Args)]
pub struct Hot {
    #[command(flatten)]
    inputs: Inputs,
    /// How many methods to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// Only these methods: String::hashCode, java/lang/String.hashCode, com.shop.*
    #[arg(long, value_name = "PATTERN")]
    method: Option<Pattern>,
}

impl Hot {
    pub fn execute(self) -> anyhow::Result<()> {
        let runs =
            self.inputs.answer(inputs::with(Detail::None), |scope| cpu::hot(scope, self.method.as_ref(), self.top))?;
        Ok(self.inputs.printer().print(
            &runs,
            |page| text::hot(page, &runs),
            |out| csv::by_run(out, &runs, |view| view.methods.iter().flatten().collect()),
        )?)
    }
}
