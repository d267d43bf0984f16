use std::io::Write;
use std::path::PathBuf;

use super::run::Detail;
use crate::printer::say;

#[derive(clap::Args)]
pub struct Flags {
    /// The JVM's Java release: 8, 11, 17, 21, 25
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(8..))]
    jdk: u32,
    /// The folder that the JVM is to log into. It must be there when the JVM starts.
    #[arg(long, short, value_name = "DIR", default_value = "/var/log/jitlens")]
    output: PathBuf,
    #[command(flatten)]
    detail: Detail,
}

impl Flags {
    pub fn execute(self) -> anyhow::Result<()> {
        let settings = self.detail.settings(false);
        let options = jitlens_live::jvm_options(self.jdk, &self.output, settings)?;
        // The JVM takes quotes in JAVA_TOOL_OPTIONS as a shell does.
        let quoted = options
            .iter()
            .map(|option| if option.contains([' ', '"']) { format!("'{option}'") } else { option.clone() });
        writeln!(std::io::stdout(), "{}", quoted.collect::<Vec<_>>().join(" "))?;
        say(&format!(
            "the JVM does not start unless it can write into {}; mount a volume there that outlives the container.",
            self.output.display()
        ));
        if !settings.light {
            say(
                "nothing caps the compile log, and most of it is in /tmp until the JVM exits: mount /tmp too, or use --light.",
            );
        }
        Ok(())
    }
}
