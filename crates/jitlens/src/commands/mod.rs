//! A file for each command: its options, and which view it prints.

mod advise;
mod check;
mod codecache;
mod compiles;
mod deopts;
mod diff;
#[cfg(target_os = "linux")]
mod doctor;
mod explain;
mod export;
mod flags;
mod gc;
mod hot;
mod inlining;
mod method;
mod methods;
#[cfg(target_os = "linux")]
mod ps;
mod report;
mod run;
mod runs;
#[cfg(target_os = "linux")]
mod serve;
mod shell;
mod sql;
mod summary;
mod warmup;

#[cfg(target_os = "linux")]
mod top;
#[cfg(target_os = "linux")]
mod trace;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a command, record every JVM that it starts, and print the summary
    Run(run::Run),
    /// The JVM options that record the same, where jitlens does not start the JVM
    Flags(flags::Flags),
    /// Show compilations and collections as they happen, in a running JVM or a command
    #[cfg(target_os = "linux")]
    Trace(trace::Trace),
    /// The JVMs on this host, and how each can be traced
    #[cfg(target_os = "linux")]
    Ps(ps::Ps),
    /// A live screen of one JVM
    #[cfg(target_os = "linux")]
    Top(top::Top),
    /// What works on this host, and how to get the rest
    #[cfg(target_os = "linux")]
    Doctor(doctor::Doctor),
    /// One screen: what the JIT and the collector did, and what it cost
    Summary(summary::Summary),
    /// What to change, worst first
    Advise(advise::Advise),
    /// The JVMs in the inputs, with labels to pick them by
    Runs(runs::Runs),
    /// Where CPU time went, by tier and method
    Hot(hot::Hot),
    /// CPU share by tier, compiler queues and pauses over time, and when compilation settled
    Warmup(warmup::Warmup),
    /// The calls that the final code did not inline, and why
    Inlining(inlining::Inlining),
    /// Traps by site, invalidations by class, and what they cost
    Deopts(deopts::Deopts),
    /// The code cache's use over time, its largest methods, and what followed if it was full
    Codecache(codecache::Codecache),
    /// One method's whole story, with its bytecode and source
    Method(method::Method),
    /// Each compilation; on request with its inlining tree, traps and phases
    Compiles(compiles::Compiles),
    /// Methods ranked: slowest and fastest to compile, largest, most recompiled, failed
    Methods(methods::Methods),
    /// Pauses, allocation, the heap over time, concurrent work and safepoints
    Gc(gc::Gc),
    /// What was going on at one moment, or during the worst stops
    Explain(explain::Explain),
    /// What changed between two runs, or two groups of JMH forks
    Diff(diff::Diff),
    /// Hold a run against limits, for CI
    Check(check::Check),
    /// Write the data for other tools
    Export(export::Export),
    /// Write one HTML file that works offline
    Report(report::Report),
    /// Query the data
    Sql(sql::Sql),
    /// Serve Prometheus metrics of one JVM, or of all on this host
    #[cfg(target_os = "linux")]
    Serve(serve::Serve),
    /// Print a shell's completions
    Completions(shell::Completions),
    /// Write the man pages
    Man(shell::Manual),
}

impl Command {
    pub fn execute(self) -> anyhow::Result<()> {
        match self {
            Command::Run(command) => command.execute(),
            #[cfg(target_os = "linux")]
            Command::Trace(command) => command.execute(),
            #[cfg(target_os = "linux")]
            Command::Ps(command) => command.execute(),
            #[cfg(target_os = "linux")]
            Command::Top(command) => command.execute(),
            #[cfg(target_os = "linux")]
            Command::Doctor(command) => command.execute(),
            Command::Summary(command) => command.execute(),
            Command::Flags(command) => command.execute(),
            Command::Advise(command) => command.execute(),
            Command::Runs(command) => command.execute(),
            Command::Explain(command) => command.execute(),
            Command::Diff(command) => command.execute(),
            Command::Check(command) => command.execute(),
            #[cfg(target_os = "linux")]
            Command::Serve(command) => command.execute(),
            Command::Report(command) => command.execute(),
            Command::Sql(command) => command.execute(),
            Command::Completions(command) => command.execute(),
            Command::Man(command) => command.execute(),
            Command::Hot(command) => command.execute(),
            Command::Warmup(command) => command.execute(),
            Command::Inlining(command) => command.execute(),
            Command::Deopts(command) => command.execute(),
            Command::Codecache(command) => command.execute(),
            Command::Method(command) => command.execute(),
            Command::Compiles(command) => command.execute(),
            Command::Methods(command) => command.execute(),
            Command::Gc(command) => command.execute(),
            Command::Export(command) => command.execute(),
        }
    }
}
