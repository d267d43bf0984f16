use std::fs;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jitlens_analysis::tables::{self, TABLES};
use jitlens_analysis::{Focus, Scope, graal};
use jitlens_output::parquet::Origin;
use jitlens_output::{graal_csv, parquet, perfetto, sqlite};
use jitlens_read::Detail;

use crate::dataset;
use crate::inputs::{self, Sources};
use crate::printer::say;
use crate::whole_file::{self, WholeFiles};

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    sources: Sources,
    /// The format
    #[arg(long, value_enum)]
    to: Target,
    /// The file to write; for parquet and graal-csv, the folder
    #[arg(long, short, value_name = "PATH")]
    output: PathBuf,
    /// The `host` column [default: where the recording was made]
    #[arg(long, value_name = "NAME", help_heading = "Parquet")]
    host: Option<String>,
    /// The `service` column [default: the main class or jar]
    #[arg(long, value_name = "NAME", help_heading = "Parquet")]
    service: Option<String>,
    /// The dump's name, which ends the files' names
    #[arg(long, default_value = "final", help_heading = "Graal's CSV")]
    name: String,
    /// A first cell for the timeline's row
    #[arg(long, value_name = "TEXT", help_heading = "Graal's CSV")]
    row_name: Option<String>,
    /// Replace the compilations of a dump with the same name and minute; its timeline gains a row
    #[arg(long, help_heading = "Graal's CSV")]
    overwrite: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Target {
    /// A trace for ui.perfetto.dev
    Perfetto,
    /// A folder for each table, with a file for each run
    Parquet,
    /// A database with the same tables
    Sqlite,
    /// compilations_*.csv and timeline_*.csv, as -Dgraal.UseCompilationStatistics writes them
    GraalCsv,
}

impl Export {
    pub fn execute(self) -> Result<()> {
        ensure!(!self.name.contains(std::path::is_separator), "--name is part of a file's name, and cannot be a path");
        let has_calls = matches!(self.to, Target::Parquet | Target::Sqlite);
        let scopes = self
            .sources
            .scopes(if has_calls { inputs::with(Detail::TopTier) } else { inputs::with(Detail::None) }, Focus::Forks)?;
        crate::whole_file::spare(&scopes, &self.output)?;
        match self.to {
            Target::GraalCsv => return self.graal_csv(&scopes),
            Target::Perfetto => {
                ensure!(
                    scopes.iter().any(|scope| scope.run.span().is_some()),
                    "the inputs have no time stamps, which a trace needs"
                );
                whole_file::write(&self.output, |file| Ok(perfetto::write(BufWriter::new(file), &scopes)?))?;
            }
            Target::Sqlite => whole_file::write(&self.output, |file| Ok(sqlite::write(file.path(), &scopes)?))?,
            Target::Parquet => self.parquet(&scopes)?,
        }
        scopes.iter().flat_map(Scope::lacks).for_each(|note| say(&note));
        say(&format!("wrote {}", self.output.display()));
        Ok(())
    }

    fn parquet(&self, scopes: &[Scope<'_>]) -> Result<()> {
        let (mut files, mut outdated) = (WholeFiles::default(), Vec::new());
        for scope in scopes {
            let (jvm, host) = (&scope.run.jvm, self.host.as_deref().or(scope.run.jvm.machine.host.as_deref()));
            let origin = Origin {
                run: tables::run_id(scope, host),
                host,
                service: self.service.as_deref().or(jvm.program.as_deref()),
            };
            let (name, replaced) = dataset::place(&self.output, &origin.run, scope.span())?;
            for table in TABLES {
                let folder = self.output.join(table.name);
                fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
                files.add(&folder.join(&name), |file| Ok(parquet::write(file.as_file(), table, scope, &origin)?))?;
                outdated.extend(replaced.iter().map(|name| folder.join(name)));
            }
        }
        files.finish()?;
        outdated
            .iter()
            .filter(|path| path.exists())
            .try_for_each(|path| fs::remove_file(path).with_context(|| path.display().to_string()))
    }

    fn graal_csv(&self, scopes: &[Scope<'_>]) -> Result<()> {
        let (runs, mut files, mut written) =
            (scopes.iter().map(graal::statistics).collect::<Result<Vec<_>, _>>()?, WholeFiles::default(), Vec::new());
        // Graal pads nothing, and glues the minute to the hour.
        let date = jiff::ZonedDateTime::now().strftime("%Y-%-m-%-d-%-H%-M").to_string();
        fs::create_dir_all(&self.output).with_context(|| self.output.display().to_string())?;
        for answer in &runs {
            let number = if runs.len() > 1 { format!("-run{}", answer.run) } else { String::new() };
            let [compilations, timeline] = ["compilations", "timeline"]
                .map(|kind| self.output.join(format!("{kind}_{date}_{}{number}.csv", self.name)));
            ensure!(
                self.overwrite || !compilations.exists(),
                "{} exists; give another --name, or --overwrite",
                compilations.display()
            );
            files.add(&compilations, |file| Ok(graal_csv::compilations(BufWriter::new(file), &answer.view.rows)?))?;
            written.push(compilations);
            if let Some(percents) = &answer.view.timeline {
                files.add(&timeline, |mut file| {
                    file.write_all(&if timeline.exists() { fs::read(&timeline)? } else { Vec::new() })?;
                    Ok(graal_csv::timeline(file, self.row_name.as_deref(), percents)?)
                })?;
                written.push(timeline);
            }
        }
        files.finish()?;
        written.iter().for_each(|path| say(&format!("wrote {}", path.display())));
        runs.iter().flat_map(|answer| &answer.notes).for_each(|note| say(note));
        Ok(())
    }
}
