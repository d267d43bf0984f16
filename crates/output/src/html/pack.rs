//! Makes a report's JSON small. `data.js` undoes it.
//!
//! Every string becomes its position in one list, in base 36. A list of objects becomes `{"$": keys, "r": rows}`, each
//! row without the nulls at its end.

use hashbrown::HashMap;
use serde_json::{Map, Value, json};

#[derive(Default)]
struct Strings(HashMap<String, usize>);

pub fn pack(mut value: Value) -> Value {
    let mut strings = Strings::default();
    strings.pack(&mut value);
    let mut list: Vec<(String, usize)> = strings.0.into_iter().collect();
    list.sort_unstable_by_key(|&(_, position)| position);
    Value::Array(vec![list.into_iter().map(|(text, _)| text).collect(), value])
}

impl Strings {
    fn pack(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => {
                let next = self.0.len();
                *text = base_36(*self.0.entry_ref(text.as_str()).or_insert(next));
            }
            Value::Number(number) => {
                // Microseconds are as fine as a report gets, and most numbers are whole.
                let rounded = number.as_f64().filter(|_| number.is_f64()).map(|number| (number * 1e6).round() / 1e6);
                *value = rounded.map_or(value.clone(), |number| {
                    if number.fract() == 0. && number.abs() < 1e15 { (number as i64).into() } else { number.into() }
                });
            }
            Value::Object(fields) => fields.values_mut().for_each(|field| self.pack(field)),
            Value::Array(items) => {
                items.iter_mut().for_each(|item| self.pack(item));
                let Some(Value::Object(first)) = items.first().filter(|_| items.len() > 1) else { return };
                let is_alike = |item: &Value| {
                    item.as_object().is_some_and(|fields| fields.keys().eq(first.keys()) && !fields.contains_key("$"))
                };
                if items.iter().all(is_alike) {
                    let keys: Vec<String> = first.keys().cloned().collect();
                    let rows = items.iter_mut().filter_map(Value::as_object_mut).map(row).collect();
                    *value =
                        Value::Object([("$".to_owned(), json!(keys)), ("r".to_owned(), rows)].into_iter().collect());
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }
}

fn row(fields: &mut Map<String, Value>) -> Value {
    let mut cells: Vec<Value> = std::mem::take(fields).into_values().collect();
    cells.truncate(cells.iter().rposition(|cell| !cell.is_null()).map_or(0, |last| last + 1));
    cells.into()
}

fn base_36(number: usize) -> String {
    let digits = std::iter::successors(Some(number), |rest| Some(rest / 36).filter(|&rest| rest > 0));
    digits.filter_map(|rest| char::from_digit((rest % 36) as u32, 36)).collect::<Vec<_>>().into_iter().rev().collect()
}
