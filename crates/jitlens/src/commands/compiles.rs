use anyhow::{Result, ensure};
use jitlens_analysis::Pattern;
use jitlens_analysis::compiles::{self, Filter, Order, Query};
use jitlens_output::{csv, text};
use jitlens_read::{Detail, Options};

use crate::inputs::{self, Inputs};
use crate::printer::Format;

#[derive(clap::Args)]
pub struct Compiles {
    #[command(flatten)]
    inputs: Inputs,
    /// By start (the default), longest time, name, or largest native code
    #[arg(long, value_enum, value_name = "KEY")]
    sort: Option<Sort>,
    /// Only the first N
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// Only these methods: String::hashCode, java/lang/String.hashCode, com.shop.*
    #[arg(long, value_name = "PATTERN", help_heading = "Filters")]
    method: Option<Pattern>,
    /// Only these tiers: 1 to 3 are C1, 4 is C2 or Graal, 0 is a native wrapper
    #[arg(long, value_delimiter = ',', value_parser = clap::value_parser!(u8).range(0..=4), help_heading = "Filters")]
    tier: Vec<u8>,
    /// Only these compile ids
    #[arg(long, value_delimiter = ',', help_heading = "Filters")]
    id: Vec<u32>,
    /// Only on-stack replacements
    #[arg(long, help_heading = "Filters")]
    osr: bool,
    /// No on-stack replacements
    #[arg(long, conflicts_with = "osr", help_heading = "Filters")]
    no_osr: bool,
    /// Only failed compilations
    #[arg(long, help_heading = "Filters")]
    failed: bool,
    /// Also tasks that never started: dropped as stale, or still queued at the end
    #[arg(long, help_heading = "Filters")]
    queued: bool,

    /// Show each inlining tree, and the allocations and locks that were eliminated
    #[arg(long, short, help_heading = "Details")]
    inlining: bool,
    /// Show the traps that were planted and that fired, and when the code was made not entrant
    #[arg(long, help_heading = "Details")]
    traps: bool,
    /// Show invocation and backedge counts, time in the queue and inlined bytes
    #[arg(long, help_heading = "Details")]
    counts: bool,
    /// Show the compiler's phases and register-allocation attempts
    #[arg(long, help_heading = "Details")]
    phases: bool,
    /// Leave out ids, times and addresses, and sort by name, to compare two runs with diff
    #[arg(long, conflicts_with = "counts", help_heading = "Details")]
    stable: bool,
    /// Instead of the list, show totals by compiler and phase
    #[arg(long, conflicts_with_all = ["inlining", "traps", "counts", "stable", "sort", "top"], help_heading = "Details")]
    totals: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Sort {
    Start,
    Time,
    Name,
    Size,
}

impl Compiles {
    pub fn execute(self) -> Result<()> {
        let Compiles { inlining, traps, phases, stable, top, .. } = self;
        let osr = (self.osr || self.no_osr).then_some(self.osr);
        let filter = Filter {
            method: self.method,
            tiers: self.tier,
            ids: self.id,
            osr,
            failed: self.failed,
            unstarted: self.queued,
        };
        let mut printer = self.inputs.printer();
        if self.totals {
            let runs = self.inputs.history(Options::default(), |scope| compiles::totals(scope, &filter))?;
            return Ok(printer.print(&runs, |page| text::totals(page, &runs), |out| csv::totals(out, &runs))?);
        }
        let parts = [inlining, traps, phases].into_iter().filter(|&wanted| wanted).count();
        ensure!(
            self.inputs.format != Format::Csv || parts <= 1,
            "a CSV file holds one table: give only one of --inlining, --traps and --phases"
        );
        let order = self.sort.map(|sort| match sort {
            Sort::Start => Order::Start,
            Sort::Time => Order::Time,
            Sort::Name => Order::Name,
            Sort::Size => Order::Size,
        });
        let query = Query { filter, order, top, inlining, traps, phases, stable };
        let runs = self
            .inputs
            .history(inputs::with(if inlining || phases { Detail::All } else { Detail::TopTier }), |scope| {
                compiles::compiles(scope, &query)
            })?;
        printer.indent = false;
        let table = |out: &mut dyn std::io::Write| match () {
            () if inlining => csv::compile_parts(out, &runs, |compile| &compile.inlining),
            () if traps => csv::compile_parts(out, &runs, |compile| &compile.traps),
            () if phases => csv::compile_parts(out, &runs, |compile| &compile.phases),
            () => csv::compiles(out, &runs),
        };
        Ok(printer.print(&runs, |page| text::compiles(page, &runs, self.counts), table)?)
    }
}
