use jitlens_output::{csv, text};

use crate::printer::{Format, Printer};

#[derive(clap::Args)]
pub struct Ps {
    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Ps {
    pub fn execute(self) -> anyhow::Result<()> {
        let jvms = jitlens_live::jvms();
        Ok(Printer::stdout(self.format).print_rows(
            "jvms",
            &jvms,
            |page| text::host::jvms(page, &jvms),
            |out| csv::rows(out, &jvms),
        )?)
    }
}
