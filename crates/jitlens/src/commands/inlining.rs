use jitlens_analysis::Pattern;
use jitlens_analysis::inlining::{self, Grouping, Query, Wanted};
use jitlens_output::{csv, text};
use jitlens_read::Detail;

use crate::inputs::{self, Inputs};

#[derive(clap::Args)]
pub struct Inlining {
    #[command(flatten)]
    inputs: Inputs,
    /// How many sites or groups to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Only calls in, from or to these methods: String::hashCode, java/lang/String.hashCode, com.shop.*
    #[arg(long, value_name = "PATTERN")]
    method: Option<Pattern>,
    /// Sum the sites
    #[arg(long, value_enum, value_name = "KEY")]
    by: Option<By>,
    /// Also C1's verdicts, and those of code that was replaced
    #[arg(long)]
    all: bool,
    /// Instead, the intrinsics that were used
    #[arg(long, conflicts_with_all = ["by", "eliminations"])]
    intrinsics: bool,
    /// Instead, the allocations and locks that were removed
    #[arg(long, conflicts_with = "by")]
    eliminations: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    Caller,
    Callee,
    Reason,
}

impl Inlining {
    pub fn execute(self) -> anyhow::Result<()> {
        let by = self.by.map_or(Grouping::Site, |by| match by {
            By::Caller => Grouping::Caller,
            By::Callee => Grouping::Callee,
            By::Reason => Grouping::Reason,
        });
        let (query, printer) = (Query { method: self.method, by, all: self.all, top: self.top }, self.inputs.printer());
        let options = inputs::with(if self.all { Detail::All } else { Detail::TopTier });
        if self.intrinsics || self.eliminations {
            let wanted = if self.intrinsics { Wanted::Intrinsics } else { Wanted::Eliminations };
            let runs = self.inputs.answer(options, |scope| inlining::optimizations(scope, &query, wanted))?;
            let table = |out: &mut dyn std::io::Write| {
                csv::by_run(out, &runs, |view| view.optimizations.iter().flatten().collect())
            };
            return Ok(printer.print(&runs, |page| text::optimizations(page, &runs), table)?);
        }
        let runs = self.inputs.answer(options, |scope| inlining::inlining(scope, &query))?;
        let table = |out: &mut dyn std::io::Write| match by {
            Grouping::Site => csv::by_run(out, &runs, |view| view.sites.iter().flatten().collect()),
            _ => csv::by_run(out, &runs, |view| view.groups.iter().flatten().collect()),
        };
        Ok(printer.print(&runs, |page| text::inlining(page, &runs, self.all), table)?)
    }
}
