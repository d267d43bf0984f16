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
    printer.print(runs, |page| text::summary(page, runs, to_type(paths).as_deref()), |out| csv::figures(out, runs))
}

/// The paths as a shell takes them, unless they are too many to repeat or cannot be read twice.
fn to_type(paths: &[PathBuf]) -> Option<String> {
    let quoted = |path: &PathBuf| {
        let text = path.to_string_lossy();
        let is_plain = text.chars().all(|c| c.is_alphanumeric() || "/._-+,:@%=".contains(c));
        if is_plain { text.into_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
    };
    let lasting = paths.len() <= 3 && paths.iter().all(|path| path.is_file() || path.is_dir());
    lasting.then(|| paths.iter().map(quoted).collect::<Vec<_>>().join(" "))
}
