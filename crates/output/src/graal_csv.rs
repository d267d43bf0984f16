//! Graal's two files of statistics, in its own layout, so that scripts written for those read ours.

use std::borrow::Cow;
use std::io::{self, Write};

use jitlens_analysis::graal::Row;

use crate::text::harmless;

/// Graal's headings are the declarations of its fields.
const FIELDS: [(&str, &str); 8] = [
    ("int", "bytecodeCount"),
    ("int", "codeSize"),
    ("long", "duration"),
    ("long", "memoryUsed"),
    ("final boolean", "osr"),
    ("final java.lang.String", "holder"),
    ("final java.lang.String", "name"),
    ("final java.lang.String", "signature"),
];

pub fn compilations(mut out: impl Write, rows: &[Row<'_>]) -> io::Result<()> {
    let headings =
        FIELDS.map(|(kind, name)| format!("private {kind} org.graalvm.compiler.hotspot.CompilationStatistics.{name}"));
    writeln!(out, "{}", headings.join("\t"))?;
    for Row { bytecode_bytes, code_bytes, duration, memory_bytes, osr, method } in rows {
        // Escaped, a tab or a line break in a name cannot start a cell or a row of its own.
        let [class, name, signature] = [method.class, method.name, method.descriptor.unwrap_or_default()].map(harmless);
        let (millis, class) = (duration.millis(), class.replace('.', "/"));
        writeln!(
            out,
            "{bytecode_bytes}\t{code_bytes}\t{millis:.3}\t{memory_bytes}\t{osr}\tL{class};\t{name}\t{signature}"
        )?;
    }
    out.flush()
}

/// One line.
pub fn timeline(mut out: impl Write, row_name: Option<&str>, percents: &[i64]) -> io::Result<()> {
    let quoted = |name: Cow<'_, str>| {
        if name.contains(';') {
            format!("\"{}\"", name.replace('\\', r"\\").replace('"', "\\\""))
        } else {
            name.into_owned()
        }
    };
    let cells: Vec<String> =
        row_name.map(harmless).map(quoted).into_iter().chain(percents.iter().map(i64::to_string)).collect();
    out.write_all((cells.join(";") + "\n").as_bytes())
}
