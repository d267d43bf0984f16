use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::Arguments;

#[derive(clap::Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub struct Manual {
    /// The folder to write into, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Completions {
    pub fn execute(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "jitlens", &mut script);
        Ok(std::io::stdout().write_all(&script)?)
    }
}

impl Manual {
    pub fn execute(self) -> Result<()> {
        let mut command = Arguments::command().disable_help_subcommand(true);
        command.build();
        let mut pages = command.get_subcommands().chain([&command]);
        let written = std::fs::create_dir_all(&self.folder)
            .and_then(|()| pages.try_for_each(|command| write_page(command.clone(), &self.folder)));
        written.with_context(|| self.folder.display().to_string())
    }
}

/// The synopsis is that of `--help`, and the table at its end keeps its lines.
fn write_page(mut command: clap::Command, folder: &Path) -> std::io::Result<()> {
    let usage = command.render_usage().to_string().replace("Usage: ", "");
    let table = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let page = Man::new(command.override_usage(usage).after_help(None::<&str>))
        .source(concat!("jitlens ", env!("CARGO_PKG_VERSION")));
    let mut file = File::create(folder.join(page.get_filename()))?;
    page.render(&mut file)?;
    let Some((heading, lines)) = table.split_once(":\n") else { return Ok(()) };
    Roff::new().control("SH", [&*heading.to_uppercase()]).control("nf", []).text([roman(lines)]).to_writer(&mut file)
}
