use jitlens_analysis::{Pattern, deopts};
use jitlens_output::{csv, text};
use jitlens_read::Detail;

use crate::inputs::{self, Inputs};

#[derive(clap::Args)]
pub struct Deopts {
    #[command(flatten)]
    inputs: Inputs,
    /// How many sites and classes to list
    #[arg(long, value_name = "N", default_value_t = 8)]
    top: usize,
    /// Only these methods: String::hashCode, java/lang/String.hashCode, com.shop.*
    #[arg(long, value_name = "PATTERN")]
    method: Option<Pattern>,
}

impl Deopts {
    pub fn execute(self) -> anyhow::Result<()> {
        let runs = self
            .inputs
            .answer(inputs::with(Detail::Findings), |scope| deopts::deopts(scope, self.method.as_ref(), self.top))?;
        Ok(self.inputs.printer().print(
            &runs,
            |page| text::deopts(page, &runs),
            |out| csv::by_run(out, &runs, |view| view.sites.iter().flatten().collect()),
        )?)
    }
}
