use jitlens_analysis::gc;
use jitlens_output::{csv, text};
use jitlens_read::Detail;
use jitlens_read::Options;

use crate::inputs::Inputs;
use crate::printer::Format;

#[derive(clap::Args)]
pub struct Gc {
    #[command(flatten)]
    inputs: Inputs,
    /// A row for each collection
    #[arg(long)]
    list: bool,
    /// The list's order: by start (the default), or longest pause first
    #[arg(long, value_enum, value_name = "KEY", requires = "list")]
    sort: Option<Sort>,
    /// Only the list's first N
    #[arg(long, value_name = "N", requires = "list")]
    top: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Sort {
    Start,
    Time,
}

impl Gc {
    pub fn execute(self) -> anyhow::Result<()> {
        let mut printer = self.inputs.printer();
        let options = Options {
            detail: Detail::None,
            gc_phases: !self.list || self.inputs.format == Format::Json,
            ..Options::default()
        };
        if self.list {
            let runs =
                self.inputs.answer(options, |scope| gc::collections(scope, self.sort == Some(Sort::Time), self.top))?;
            printer.indent = false;
            return Ok(printer.print(
                &runs,
                |page| text::collections(page, &runs),
                |out| csv::collections(out, &runs),
            )?);
        }
        let runs = self.inputs.answer(options, gc::gc)?;
        Ok(printer.print(&runs, |page| text::gc(page, &runs), |out| csv::figures(out, &runs))?)
    }
}
