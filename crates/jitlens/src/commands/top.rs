use std::io::IsTerminal;

use anyhow::{Result, ensure};

use crate::screen;
use crate::watching::{Via, stop_flag};

#[derive(clap::Args)]
pub struct Top {
    /// A running JVM [default: choose from a list]
    pid: Option<u32>,
    /// How to listen [default: the best that does no harm]
    #[arg(long, value_enum, value_name = "WAY")]
    via: Option<Via>,
}

impl Top {
    pub fn execute(self) -> Result<()> {
        ensure!(
            std::io::stdin().is_terminal() && std::io::stdout().is_terminal(),
            "top needs a terminal; `jitlens trace -p PID` prints to anything"
        );
        screen::show(self.pid, self.via.map(Into::into), &*stop_flag()?)
    }
}
