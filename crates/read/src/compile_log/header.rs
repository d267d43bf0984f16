//! What the log says about its JVM.

use jitlens_model::{Jvm, Nanos, WallTime};

use super::spelling::unescape;
use super::tag::{Attributes, HeaderField};

#[derive(Default)]
pub struct Header {
    pub jvm: Jvm,
    /// A client VM, or a server VM that acts as one on a small Windows machine.
    client: bool,
}

impl Header {
    pub fn new(attributes: Attributes<'_>) -> Header {
        let started = attributes.number(b"time_ms").map(|millis| WallTime(Nanos::from_millis(millis)));
        Header { jvm: Jvm { pid: attributes.number(b"process"), started, ..Jvm::default() }, client: false }
    }

    pub fn set(&mut self, field: HeaderField, text: &[u8]) {
        // These two have a line of their own. What a log collector puts before each line is as long before the end tag.
        let has_own_line = matches!(field, HeaderField::Release | HeaderField::Command);
        let prefix = memchr::memrchr(b'\n', text).filter(|_| has_own_line).map_or(0, |at| text.len() - at - 1);
        let text =
            unescape(text[..text.len() - prefix].trim_ascii_start().get(prefix..).unwrap_or_default().trim_ascii_end());
        match field {
            HeaderField::Release => self.jvm.version = text.split_whitespace().next().map(str::to_owned),
            HeaderField::Args => self.jvm.set_flags(&text),
            HeaderField::Command => self.jvm.set_program(&text),
            HeaderField::Info => self.client |= text.contains("Client VM"),
            HeaderField::Properties => {
                self.client |= text.contains("emulated-client");
                text.lines()
                    .find_map(|line| Some(line.split_once("java.class.path=")?.1))
                    .inspect(|path| self.jvm.set_class_path(path));
            }
        }
    }

    pub fn is_of_vm_output(&self) -> bool {
        self.jvm.flag("LogVMOutput") == Some("true") && self.jvm.flag("LogCompilation") != Some("true")
    }

    /// The tier that a task has when the log names none: the highest that is enabled.
    pub fn top_tier(&self) -> u8 {
        let tiered = self.jvm.flag("TieredCompilation") != Some("false");
        let stop = self.jvm.flag("TieredStopAtLevel").filter(|_| tiered).and_then(|level| level.parse().ok());
        let c1_only = self.client || self.jvm.flag("CompilationMode") == Some("quick-only");
        if c1_only { 1 } else { stop.map_or(4, |stop: u8| stop.min(4)) }
    }
}
