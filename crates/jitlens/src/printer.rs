//! Sends an answer where it belongs, in the chosen format.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use anstream::{AutoStream, ColorChoice};
use jitlens_analysis::Answer;
use jitlens_output::text::{Page, harmless};
use serde::Serialize;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Csv,
}

pub struct Printer {
    out: BufWriter<Box<dyn Write>>,
    format: Format,
    colour: bool,
    width: Option<usize>,
    /// Indented JSON is for answers that a person might read.
    pub indent: bool,
}

impl Printer {
    pub fn stdout(format: Format) -> Printer {
        Printer { width: width_of(io::stdout()), ..Printer::to(io::stdout(), format) }
    }

    /// For a command whose stdout is the program's: into the file, in place of its text, or else on stderr.
    pub fn report(file: Option<File>, format: Format) -> io::Result<Printer> {
        match file {
            Some(file) => {
                file.metadata()?.is_file().then(|| file.set_len(0)).transpose()?;
                Ok(Printer::to(file, format))
            }
            None => {
                // The program may have left its last line open.
                writeln!(io::stderr())?;
                Ok(Printer { width: width_of(io::stderr()), ..Printer::to(io::stderr(), format) })
            }
        }
    }

    fn to<S: anstream::stream::RawStream + anstream::stream::AsLockedWrite + 'static>(
        stream: S,
        format: Format,
    ) -> Printer {
        let colour = AutoStream::choice(&stream) != ColorChoice::Never;
        let out: Box<dyn Write> = if colour { Box::new(AutoStream::auto(stream)) } else { Box::new(stream) };
        Printer { out: BufWriter::with_capacity(1 << 16, out), format, colour, width: None, indent: true }
    }

    pub fn print<V: Serialize>(
        mut self,
        runs: &[Answer<'_, V>],
        text: impl FnOnce(&mut Page<'_>),
        csv: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        match self.format {
            Format::Text => {
                let mut page = Page::new(&mut self.out, self.colour, self.width);
                text(&mut page);
                page.finish()?;
            }
            Format::Json => jitlens_output::json(&mut self.out, runs, self.indent)?,
            Format::Csv => {
                // A table has no place for them.
                runs.iter().flat_map(|answer| &answer.notes).for_each(|note| say(note));
                csv(&mut self.out)?;
            }
        }
        self.out.flush()
    }
}

#[cfg(unix)]
use std::os::fd::AsFd as Handle;
#[cfg(windows)]
use std::os::windows::io::AsHandle as Handle;

fn width_of(stream: impl Handle) -> Option<usize> {
    terminal_size::terminal_size_of(stream).map(|(width, _)| width.0.into())
}

/// One line on stderr. If even that is closed, there is no one to tell.
pub fn say(message: &str) {
    let _ = writeln!(io::stderr(), "jitlens: {}", harmless(message));
}
