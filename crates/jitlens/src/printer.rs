//! Sends an answer where it belongs, in the chosen format.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use anyhow::Context;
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
    out: BufWriter<Box<dyn Write + Send>>,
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

    /// It is opened before the command starts, to fail early, and keeps its text until there is a report.
    pub fn open_report(path: Option<&Path>) -> anyhow::Result<Option<File>> {
        let open = |path: &Path| {
            File::options().append(true).create(true).open(path).with_context(|| path.display().to_string())
        };
        path.map(open).transpose()
    }

    /// For a command whose stdout is the program's: into the file, in place of its text, or else on stderr.
    pub fn report(file: Option<File>, format: Format) -> io::Result<Printer> {
        match file {
            Some(file) => {
                file.metadata()?.is_file().then(|| file.set_len(0)).transpose()?;
                Ok(Printer::to(file, format))
            }
            None => Ok(Printer { width: width_of(io::stderr()), ..Printer::to(io::stderr(), format) }),
        }
    }

    fn to<S: anstream::stream::RawStream + anstream::stream::AsLockedWrite + Send + 'static>(
        stream: S,
        format: Format,
    ) -> Printer {
        let colour = AutoStream::choice(&stream) != ColorChoice::Never;
        let out: Box<dyn Write + Send> = if colour { Box::new(AutoStream::auto(stream)) } else { Box::new(stream) };
        Printer { out: BufWriter::with_capacity(1 << 16, out), format, colour, width: None, indent: true }
    }

    pub fn print<V: Serialize>(
        self,
        runs: &[Answer<'_, V>],
        text: impl FnOnce(&mut Page<'_>),
        csv: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.format == Format::Csv {
            // A table has no place for them.
            runs.iter().flat_map(|answer| &answer.notes).for_each(|note| say(note));
        }
        self.print_rows("runs", runs, text, csv)
    }

    /// `name` is that of the list in JSON.
    pub fn print_rows(
        mut self,
        name: &str,
        rows: &[impl Serialize],
        text: impl FnOnce(&mut Page<'_>),
        csv: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        match self.format {
            Format::Text => self.page(text)?,
            Format::Json => jitlens_output::json(&mut self.out, name, rows, self.indent)?,
            Format::Csv => csv(&mut self.out)?,
        }
        self.flush()
    }

    /// From now on, printing never waits.
    #[cfg(target_os = "linux")]
    pub fn relayed(self) -> (Printer, crate::relay::Writing) {
        let (relay, writing) = crate::relay::Relay::to(self.out.into_parts().0);
        (Printer { out: BufWriter::new(Box::new(relay)), ..self }, writing)
    }

    /// One of many: some text, or a line of JSON.
    #[cfg(target_os = "linux")]
    pub fn print_next(
        &mut self,
        kind: &str,
        fields: &impl Serialize,
        text: impl FnOnce(&mut Page<'_>),
    ) -> io::Result<()> {
        if self.format == Format::Text {
            self.page(text)
        } else {
            jitlens_output::json_line(&mut self.out, kind, fields)
        }
    }

    fn page(&mut self, text: impl FnOnce(&mut Page<'_>)) -> io::Result<()> {
        let mut page = Page::new(&mut self.out, self.colour, self.width);
        text(&mut page);
        page.finish()
    }

    pub fn flush(&mut self) -> io::Result<()> {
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
