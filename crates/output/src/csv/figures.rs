//! A view that is no single table, as rows of `run,figure,value`. A figure's name is its path in the JSON.

use std::io::{self, Write};

use jitlens_analysis::Answer;
use serde::Serialize;
use serde_json::Value;

#[derive(Default, Serialize)]
struct Figure {
    run: usize,
    figure: String,
    value: Value,
}

pub fn figures<V: Serialize>(out: impl Write, runs: &[Answer<'_, V>]) -> io::Result<()> {
    let mut rows = Vec::new();
    for answer in runs {
        flatten(serde_json::to_value(answer)?, String::new(), &mut |figure, value| {
            rows.extend((figure != "run").then_some(Figure { run: answer.run, figure, value }));
        });
    }
    super::sheet::write(out, Figure::default(), rows)
}

fn flatten(value: Value, path: String, take: &mut impl FnMut(String, Value)) {
    let within = |step: String| if path.is_empty() { step } else { format!("{path}.{step}") };
    match value {
        Value::Object(fields) => fields.into_iter().for_each(|(name, value)| flatten(value, within(name), take)),
        Value::Array(items) => {
            (0..).zip(items).for_each(|(index, value)| flatten(value, within(format!("{index}")), take))
        }
        plain => take(path, plain),
    }
}
