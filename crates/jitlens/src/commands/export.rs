use std::fs::{self, File};
use std::io::BufWriter;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jitlens_analysis::Answer;
use jitlens_analysis::graal::{self, Statistics};
use jitlens_output::graal_csv;

use crate::inputs::{self, Sources};
use crate::printer::say;

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    sources: Sources,
    /// The format
    #[arg(long, value_enum)]
    to: Target,
    /// The folder to write into
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// The dump's name, which ends the files' names
    #[arg(long, default_value = "final")]
    name: String,
    /// A first cell for the timeline's row
    #[arg(long, value_name = "TEXT")]
    row_name: Option<String>,
    /// Replace the compilations of a dump with the same name and minute; its timeline gains a row
    #[arg(long)]
    overwrite: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// compilations_*.csv and timeline_*.csv, as -Dgraal.UseCompilationStatistics writes them
    GraalCsv,
}

impl Export {
    pub fn execute(self) -> Result<()> {
        let Target::GraalCsv = self.to;
        ensure!(!self.name.contains(std::path::is_separator), "--name is part of a file's name, and cannot be a path");
        let runs = self.sources.history(inputs::without_decisions(), graal::statistics)?;
        let runs = runs.into_iter().collect::<Result<Vec<_>, _>>()?;
        // Graal pads nothing, and glues the minute to the hour.
        let date = jiff::ZonedDateTime::now().strftime("%Y-%-m-%-d-%-H%-M").to_string();
        for answer in &runs {
            let number = if runs.len() > 1 { format!("-run{}", answer.run) } else { String::new() };
            self.dump(answer, &format!("{date}_{}{number}.csv", self.name))?;
        }
        Ok(())
    }

    fn dump(&self, answer: &Answer<'_, Statistics<'_>>, suffix: &str) -> Result<()> {
        let [compilations, timeline] =
            ["compilations", "timeline"].map(|kind| self.output.join(format!("{kind}_{suffix}")));
        let exists = format!("{} exists; give another --name, or --overwrite", compilations.display());
        ensure!(self.overwrite || !compilations.exists(), exists);
        let write = || -> Result<()> {
            fs::create_dir_all(&self.output)?;
            crate::whole_file::write(&compilations, |file| {
                graal_csv::compilations(BufWriter::new(file), &answer.view.rows)
            })?;
            say(&format!("wrote {}", compilations.display()));
            if let Some(percents) = &answer.view.timeline {
                let file = File::options().append(true).create(true).open(&timeline)?;
                graal_csv::timeline(file, self.row_name.as_deref(), percents)?;
                say(&format!("wrote {}", timeline.display()));
            }
            Ok(())
        };
        write().with_context(|| self.output.display().to_string())?;
        answer.notes.iter().for_each(|note| say(note));
        Ok(())
    }
}
