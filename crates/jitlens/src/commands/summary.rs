use std::io;
use std::path::PathBuf;

use jitlens_analysis::{Answer, summary};
use jitlens_output::{csv, text};
use jitlens_read::Detail;

use crate::inputs::{self, Inputs};
use crate::printer::Printer;

#[derive(clap::Args)]
pub struct Summary {
    #[command(flatten)]
    inputs: Inputs,
}

impl Summary {
    pub fn execute(self) -> anyhow::Result<()> {
        let runs = self.inputs.answer(inputs::with(Detail::Findings), summary::summary)?;
        Ok(print(self.inputs.printer(), &runs, &self.inputs.paths)?)
    }
}

pub fn print(printer: Printer, runs: &[Answer<'_, summary::Summary<'_>>], paths: &[PathBuf]) -> io::Result<()> {
    printer.print(
        runs,
        |page| text::summary(page, runs, inputs::to_type(paths).as_deref()),
        |out| csv::figures(out, runs),
    )
}
