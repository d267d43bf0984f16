//! One table of one run as a Parquet file. Many such files in a folder are one dataset.

use std::io::Write;
use std::sync::Arc;

use hashbrown::HashMap;
use jitlens_analysis::Scope;
use jitlens_analysis::tables::{Kind, Table, Value};
use parquet::basic::Compression;
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;

/// The columns in front of every table.
pub struct Origin<'a> {
    pub run: String,
    pub host: Option<&'a str>,
    pub service: Option<&'a str>,
}

const ROWS_IN_GROUP: usize = 1 << 17;

/// Only the vector of the column's kind is used.
#[derive(Default)]
struct Cells {
    is_known: Vec<i16>,
    flags: Vec<bool>,
    integers: Vec<i64>,
    reals: Vec<f64>,
    texts: Vec<ByteArray>,
    shared: HashMap<String, ByteArray>,
}

impl Cells {
    fn push(&mut self, value: &Value<'_>) {
        self.is_known.push((!matches!(value, Value::Unknown)).into());
        match value {
            Value::Unknown => {}
            Value::Flag(flag) => self.flags.push(*flag),
            Value::Integer(number) => self.integers.push(*number),
            Value::Real(number) => self.reals.push(*number),
            Value::Text(text) => {
                self.texts.push(self.shared.entry_ref(&**text).or_insert_with(|| (&**text).into()).clone())
            }
        }
    }

    fn write(self, kind: Kind, mut column: SerializedColumnWriter<'_>) -> Result<()> {
        let levels = Some(&self.is_known[..]);
        match kind {
            Kind::Flag => column.typed::<BoolType>().write_batch(&self.flags, levels, None),
            Kind::Integer => column.typed::<Int64Type>().write_batch(&self.integers, levels, None),
            Kind::Real => column.typed::<DoubleType>().write_batch(&self.reals, levels, None),
            Kind::Text => column.typed::<ByteArrayType>().write_batch(&self.texts, levels, None),
        }?;
        column.close()
    }
}

pub fn write(out: impl Write + Send, table: &Table, scope: &Scope<'_>, origin: &Origin<'_>) -> Result<()> {
    let columns: Vec<(&str, Kind)> = ["run", "host", "service"]
        .map(|name| (name, Kind::Text))
        .into_iter()
        .chain(table.columns.iter().map(|column| (column.name, column.kind)))
        .collect();
    let field = |&(name, kind): &(&str, Kind)| {
        format!(
            "optional {} {name}{};",
            ["boolean", "int64", "double", "binary"][kind as usize],
            if kind == Kind::Text { " (STRING)" } else { "" }
        )
    };
    let schema =
        parse_message_type(&format!("message {} {{ {} }}", table.name, columns.iter().map(field).collect::<String>()))?;
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk);
    let mut file = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build()))?;
    let (mut cells, mut result): (Vec<Cells>, _) = (columns.iter().map(|_| Cells::default()).collect(), Ok(()));
    let mut flush = |cells: &mut [Cells]| {
        let mut group = file.next_row_group()?;
        for (cells, &(_, kind)) in cells.iter_mut().zip(&columns) {
            group.next_column()?.map(|column| std::mem::take(cells).write(kind, column)).transpose()?;
        }
        group.close().map(drop)
    };
    let front = [Value::from(origin.run.as_str()), origin.host.into(), origin.service.into()];
    (table.rows)(scope, &mut |values| {
        cells.iter_mut().zip(front.iter().chain(values)).for_each(|(cells, value)| cells.push(value));
        if cells[0].is_known.len() == ROWS_IN_GROUP && result.is_ok() {
            result = flush(&mut cells);
        }
    });
    result?;
    if !cells[0].is_known.is_empty() {
        flush(&mut cells)?;
    }
    file.close().map(drop)
}
