//! The JSON document, which is the same around every view.

use std::io::{self, Write};

use jitlens_analysis::Answer;
use serde::Serialize;

/// Raised when a field is removed or changes its meaning. Fields may be added at any time.
const SCHEMA: u32 = 1;

#[derive(Serialize)]
struct Document<'a, 'r, V> {
    schema: u32,
    runs: &'a [Answer<'r, V>],
}

pub fn json<V: Serialize>(mut out: impl Write, runs: &[Answer<'_, V>], indented: bool) -> io::Result<()> {
    let document = Document { schema: SCHEMA, runs };
    if indented {
        serde_json::to_writer_pretty(&mut out, &document)?;
    } else {
        serde_json::to_writer(&mut out, &document)?;
    }
    writeln!(out)
}
