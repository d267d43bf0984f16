use jitlens_analysis::Pattern;
use jitlens_analysis::methods::{self, Query, Ranking};
use jitlens_output::{csv, text};
use jitlens_read::Detail;

use crate::inputs::{self, Inputs};

#[derive(clap::Args)]
pub struct Methods {
    #[command(flatten)]
    inputs: Inputs,
    /// Only these rankings [default: all]
    #[arg(long, value_enum, value_name = "KEY", value_delimiter = ',')]
    sort: Vec<Sort>,
    /// How many methods each ranking lists
    #[arg(long, value_name = "N", default_value_t = 25)]
    top: usize,
    /// Only these methods: String::hashCode, java/lang/String.hashCode, com.shop.*
    #[arg(long, value_name = "PATTERN")]
    method: Option<Pattern>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Sort {
    /// Largest average compile time
    #[value(alias = "time")]
    Slowest,
    /// Smallest average compile time
    Fastest,
    /// Largest native code
    #[value(alias = "largest")]
    Size,
    /// Most often compiled again at the same tier
    Recompiled,
    /// Most failed compilations
    Failed,
}

impl Methods {
    pub fn execute(self) -> anyhow::Result<()> {
        let chosen = self.sort.iter().map(|sort| match sort {
            Sort::Slowest => Ranking::Slowest,
            Sort::Fastest => Ranking::Fastest,
            Sort::Size => Ranking::Largest,
            Sort::Recompiled => Ranking::Recompiled,
            Sort::Failed => Ranking::Failed,
        });
        let rankings = if self.sort.is_empty() { Ranking::ALL.to_vec() } else { chosen.collect() };
        let query = Query { method: self.method, rankings, top: self.top };

        let runs = self.inputs.history(inputs::with(Detail::None), |scope| methods::methods(scope, &query))?;
        Ok(self.inputs.printer().print(&runs, |page| text::methods(page, &runs), |out| csv::methods(out, &runs))?)
    }
}
