//! A file for each command: its options, and which view it prints.

mod compiles;
mod export;
mod gc;
mod methods;
mod run;
mod summary;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a command, record every JVM that it starts, and print the summary
    Run(run::Run),
    /// One screen: what the JIT and the collector did, and what it cost
    Summary(summary::Summary),
    /// Each compilation; on request with its inlining tree, traps and phases
    Compiles(compiles::Compiles),
    /// Methods ranked: slowest and fastest to compile, largest, most recompiled, failed
    Methods(methods::Methods),
    /// Pauses, allocation, the heap over time, concurrent work and safepoints
    Gc(gc::Gc),
    /// Write the data for other tools
    Export(export::Export),
}

impl Command {
    pub fn execute(self) -> anyhow::Result<()> {
        match self {
            Command::Run(command) => command.execute(),
            Command::Summary(command) => command.execute(),
            Command::Compiles(command) => command.execute(),
            Command::Methods(command) => command.execute(),
            Command::Gc(command) => command.execute(),
            Command::Export(command) => command.execute(),
        }
    }
}
