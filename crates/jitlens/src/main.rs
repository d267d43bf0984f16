//! The `jitlens` command.

mod commands;
mod dataset;
mod inputs;
mod limits_file;
mod printer;
mod progress;
#[cfg(target_os = "linux")]
mod relay;
#[cfg(target_os = "linux")]
mod screen;
#[cfg(target_os = "linux")]
mod watching;
mod whole_file;

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::commands::Command;

const EXAMPLES: &str = "\
Examples:
  jitlens run -- java -jar app.jar     record a program and say what its JIT did
  jitlens hotspot.log                  the same for a log that you have (short for `jitlens summary`)
  jitlens compiles hotspot.log --method String::hashCode --inlining";

/// Shows what HotSpot's JIT compilers and garbage collector did to a Java program, and what it cost.
#[derive(Parser)]
#[command(name = "jitlens", version, arg_required_else_help = true, after_help = EXAMPLES, max_term_width = 110)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse_from(with_default_command(std::env::args_os().collect()));
    match arguments.command.execute() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            printer::say(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

/// `jitlens INPUT...` means `jitlens summary INPUT...`. A mistyped command is left for clap to correct.
fn with_default_command(mut words: Vec<OsString>) -> Vec<OsString> {
    let Some(first) = words.get(1) else { return words };
    let text = first.to_string_lossy();
    let is_own = ["help", "-h", "--help", "-V", "--version"].contains(&&*text)
        || <Command as clap::Subcommand>::has_subcommand(&text);
    let resembles_command = || {
        Arguments::command()
            .get_subcommands()
            .any(|known| strsim::damerau_levenshtein(known.get_name(), &text) <= text.len() / 3)
    };
    let is_typo = || text.chars().all(char::is_alphabetic) && !Path::new(first).exists() && resembles_command();
    if !is_own && !is_typo() {
        words.insert(1, "summary".into());
    }
    words
}
