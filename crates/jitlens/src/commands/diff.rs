use std::path::PathBuf;

use jitlens_analysis::{Focus, diff};
use jitlens_output::{csv, text};
use jitlens_read::{Detail, in_parallel};

use crate::inputs::{self, Choice};
use crate::printer::{Format, Printer, say};

/// Two such files are read at once, since one does not keep the cores busy, and is done before a progress bar shows.
const SMALL_BYTES: u64 = 64 << 20;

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
        let paths = vec![&self.before, &self.after];
        let is_small = |path: &&PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.len() < SMALL_BYTES);
        let threads = (!paths.iter().all(is_small)).then_some(1);
        let sides = in_parallel(paths, threads, read).into_iter().collect::<anyhow::Result<Vec<_>>>()?;
        let diffs = diff::diff(&sides[0], &sides[1], self.top)?;
        diffs.iter().filter(|_| self.format == Format::Csv).flat_map(|diff| &diff.notes).for_each(|note| say(note));
        Ok(Printer::stdout(self.format).print_rows(
            "diffs",
            &diffs,
            |page| text::diffs(page, &diffs),
            |out| csv::diffs(out, &diffs),
        )?)
    }
}
