//! What class files and source files add to a log, for whoever can open them.

use crate::MethodName;

#[derive(Clone, Debug, PartialEq)]
pub struct MethodCode {
    pub bytes: u32,
    /// Without its folder: `Cart.java`.
    pub source_file: Option<String>,
    /// Each line with the bci at which it starts, in the order of those.
    pub lines: Vec<(u32, u32)>,
    /// Each with its bci, if they were asked for.
    pub instructions: Vec<(u32, String)>,
}

pub enum Lookup {
    Found(MethodCode),
    NoClass,
    /// There is a class file of that name, and it cannot be read or has no such method.
    Mismatch,
}

pub trait Classes: Send + Sync {
    fn method(&self, method: MethodName<'_>, with_instructions: bool) -> Lookup;

    /// `class` gives the package, and so the file's folder.
    fn source(&self, class: &str, file: &str) -> Option<String>;
}

impl MethodCode {
    pub fn line_at(&self, bci: u32) -> Option<u32> {
        self.lines[..self.lines.partition_point(|&(start, _)| start <= bci)].last().map(|&(_, line)| line)
    }
}
