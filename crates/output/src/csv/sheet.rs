//! Writes rows as CSV that is safe to open in a spreadsheet.

use std::io::{self, Write};

use serde::Serialize;

use crate::cells::{self, Cell};
use crate::text::harmless;

/// `blank` is a row of the same columns, whose names make the header even when there are no rows.
pub fn write<R: Serialize>(
    out: impl Write,
    blank: impl Serialize,
    rows: impl IntoIterator<Item = R>,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let (mut record, mut scratch) = (csv::ByteRecord::new(), String::new());
    let mut finish = |cells: std::fmt::Result, record: &mut csv::ByteRecord| {
        cells.map_err(io::Error::other)?;
        writer.write_byte_record(record).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })?;
        record.clear();
        io::Result::Ok(())
    };
    finish(cells::each(&blank, &mut scratch, |column, _| record.push_field(column.as_bytes())), &mut record)?;
    for row in rows {
        finish(cells::each(&row, &mut scratch, |_, cell| push(&mut record, cell)), &mut record)?;
    }
    writer.flush()
}

fn push(record: &mut csv::ByteRecord, cell: Cell<'_>) {
    match cell {
        Cell::Unknown => record.push_field(b""),
        Cell::Flag(flag) => record.push_field(if flag { b"true" } else { b"false" }),
        Cell::Integer(value) => record.push_field(itoa::Buffer::new().format(value).as_bytes()),
        Cell::Decimal(value) if value == (value as i64) as f64 => push(record, Cell::Integer(value as i128)),
        Cell::Decimal(value) => record.push_field(value.to_string().as_bytes()),
        // A spreadsheet would run it as a formula. An apostrophe in front is the spreadsheets' own mark of text.
        Cell::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
            record.push_field(format!("'{}", harmless(text)).as_bytes());
        }
        Cell::Text(text) => record.push_field(harmless(text).as_bytes()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default, Serialize)]
    struct Row {
        text: &'static str,
        list: Vec<u8>,
        number: Option<f64>,
    }

    #[test]
    fn text_stays_text_and_unknown_stays_empty() {
        let rows = [
            Row { text: "=cmd|'/c calc'!A1", list: vec![1], number: Some(-1.5) },
            Row { text: "a,\"b\"\x1b[2J", ..Row::default() },
        ];
        let mut out = Vec::new();
        write(&mut out, Row::default(), rows).unwrap();
        assert_eq!(
            String::from_utf8(out).unwrap(),
            "text,number\n'=cmd|'/c calc'!A1,-1.5\n\"a,\"\"b\"\"\\u{1b}[2J\",\n"
        );
    }
}
