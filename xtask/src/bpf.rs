//! Builds the BPF object, which is committed so that installing jitlens needs no clang.

use std::process::Command;

use anyhow::Result;
use jitlens_lab::{fingerprint, repository, stdout};

pub fn build() -> Result<()> {
    let folder = repository().join("crates/live/src/linux/probes");
    let hash = format!("-DSOURCE_HASH={}ULL", fingerprint(&std::fs::read(folder.join("probe.c"))?));
    // The maps are described by the debug information's types, which stripping keeps.
    let options = "-target bpfel -O2 -g -Wall -Werror -fdebug-compilation-dir=. -c probe.c -o probe.o";
    stdout(Command::new("clang").args(options.split(' ')).arg(hash).current_dir(&folder))?;
    stdout(Command::new("llvm-strip").args(["--strip-debug", "probe.o"]).current_dir(&folder)).map(drop)
}
