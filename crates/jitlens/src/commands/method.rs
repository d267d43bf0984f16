use jitlens_analysis::{Pattern, method};
use jitlens_output::{csv, text};
use jitlens_read::Detail;

use crate::inputs::{self, Inputs};

#[derive(clap::Args)]
pub struct Method {
    /// String::hashCode, java/lang/String.hashCode, Cart.total(int), or a class
    pattern: Pattern,
    #[command(flatten)]
    inputs: Inputs,
    /// How many of the matching methods to list
    #[arg(long, value_name = "N", default_value_t = 3)]
    top: usize,
}

impl Method {
    pub fn execute(self) -> anyhow::Result<()> {
        let runs = self
            .inputs
            .history(inputs::with(Detail::TopTier), |scope| method::stories(scope, &self.pattern, self.top))?;
        Ok(self.inputs.printer().print(&runs, |page| text::stories(page, &runs), |out| csv::histories(out, &runs))?)
    }
}
