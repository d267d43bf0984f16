use jitlens_output::{csv, text};

use crate::printer::{Format, Printer};

#[derive(clap::Args)]
pub struct Doctor {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Doctor {
    pub fn execute(self) -> anyhow::Result<()> {
        let (found, printer) = (jitlens_live::diagnose(), Printer::stdout(self.format));
        Ok(printer.print_rows(
            "capabilities",
            &found,
            |page| text::host::capabilities(page, &found),
            |out| csv::rows(out, &found),
        )?)
    }
}
