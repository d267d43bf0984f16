//! The JSON document, which is the same around every view, and the JSON Lines of `trace`.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};

/// Raised when a field is removed or changes its meaning. Fields may be added at any time.
const SCHEMA: u32 = 1;

struct Document<'a, R>(&'a str, &'a [R]);

impl<R: Serialize> Serialize for Document<'_, R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut document = serializer.serialize_map(None)?;
        document.serialize_entry("schema", &SCHEMA)?;
        document.serialize_entry(self.0, self.1)?;
        document.end()
    }
}

/// `name` says what the rows are: `runs` for a view.
pub fn json(mut out: impl Write, name: &str, rows: &[impl Serialize], indented: bool) -> io::Result<()> {
    if indented {
        serde_json::to_writer_pretty(&mut out, &Document(name, rows))?;
    } else {
        serde_json::to_writer(&mut out, &Document(name, rows))?;
    }
    writeln!(out)
}

pub fn json_line<T: Serialize>(mut out: impl Write, kind: &str, fields: &T) -> io::Result<()> {
    #[derive(serde::Serialize)]
    struct Line<'a, T> {
        schema: u32,
        r#type: &'a str,
        #[serde(flatten)]
        fields: &'a T,
    }
    serde_json::to_writer(&mut out, &Line { schema: SCHEMA, r#type: kind, fields })?;
    writeln!(out)
}
