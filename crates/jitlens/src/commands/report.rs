use std::io::BufWriter;
use std::path::PathBuf;

use jitlens_analysis::{Focus, diff, report};
use jitlens_read::Detail;

use crate::inputs::{self, Sources};
use crate::printer::say;

const CHANGES: usize = 50;

#[derive(clap::Args)]
pub struct Report {
    #[command(flatten)]
    sources: Sources,
    /// The HTML file to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// An earlier run, to show what has changed since
    #[arg(long, value_name = "INPUT")]
    baseline: Vec<PathBuf>,
}

impl Report {
    pub fn execute(self) -> anyhow::Result<()> {
        let options = || inputs::with(Detail::TopTier);
        let scopes = self.sources.scopes(options(), Focus::Forks)?;
        let baseline = (!self.baseline.is_empty())
            .then(|| self.sources.choice.scopes(&self.baseline, options(), Focus::Measurement))
            .transpose()?;
        crate::whole_file::spare(&[&scopes[..], baseline.as_deref().unwrap_or_default()].concat(), &self.output)?;
        let measured: Vec<_> = scopes.iter().map(|scope| scope.measured()).collect();
        let diffs = baseline.map(|baseline| diff::diff(&baseline, &measured, CHANGES)).transpose()?;
        let report = report::report(&scopes, diffs.unwrap_or_default());
        crate::whole_file::write(&self.output, |file| Ok(jitlens_output::html::write(BufWriter::new(file), &report)?))?;
        say(&format!("wrote {}", self.output.display()));
        Ok(())
    }
}
