use std::path::PathBuf;

use jitlens_analysis::{Focus, diff};
use jitlens_output::{csv, text};
use jitlens_read::Detail;

use crate::inputs::{self, Choice};
use crate::printer::{Format, Printer, say};

#[derive(clap::Args)]
pub struct Diff {
    /// A file or a folder, of one run or of several
    before: PathBuf,
    /// The same after the change
    after: PathBuf,
    #[command(flatten)]
    choice: Choice,
    /// How many changes to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Diff {
    pub fn execute(self) -> anyhow::Result<()> {
        let read =
            |path| self.choice.scopes(std::slice::from_ref(path), inputs::with(Detail::TopTier), Focus::Measurement);
        let diffs = diff::diff(&read(&self.before)?, &read(&self.after)?, self.top)?;
        diffs.iter().filter(|_| self.format == Format::Csv).flat_map(|diff| &diff.notes).for_each(|note| say(note));
        Ok(Printer::stdout(self.format).print_rows(
            "diffs",
            &diffs,
            |page| text::diffs(page, &diffs),
            |out| csv::diffs(out, &diffs),
        )?)
    }
}
