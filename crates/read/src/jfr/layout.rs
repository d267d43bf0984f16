//! Reads the wanted fields of a type by their names, and passes over the rest.

use super::cursor::{Cursor, Text};
use super::metadata::Metadata;

/// Real types nest three deep and have some twenty fields. A type that contains itself would have no end.
const MOST_DEPTH: usize = 8;
const MOST_STEPS: usize = 2000;
const MOST_WANTED: usize = 12;

#[derive(Clone, Copy, Default)]
pub enum Value<'a> {
    /// This JVM's type has no such field.
    #[default]
    Absent,
    /// Also a boolean, or a time in ticks.
    Number(i64),
    Nanos(i64),
    Decimal(f64),
    Text(Text<'a>),
    /// A type, and a key of its pool.
    Key(u64, u64),
    /// The elements' type, their number and their bytes.
    Array(u64, u32, Cursor<'a>),
}

/// The values in the order in which their names were asked for.
pub type Row<'a> = [Value<'a>; MOST_WANTED];

impl Value<'_> {
    #[inline]
    pub fn number<T: TryFrom<i64>>(self) -> Option<T> {
        if let Value::Number(number) = self { number.try_into().ok() } else { None }
    }

    #[inline]
    pub fn is_true(self) -> bool {
        matches!(self, Value::Number(1..))
    }
}

enum Encoding {
    Byte,
    /// A signed number of 64 bits less this many.
    Number(u32),
    Timespan(i64),
    Float,
    Double,
    Text,
    Key(u64),
    Array(u64, Layout),
    /// Each element is this many numbers.
    ArrayOfNumbers(u64, usize),
}

/// A type's fields in order, with those of the types that it holds inline in their places.
#[derive(Default)]
pub struct Layout(Vec<(Encoding, Option<u8>)>);

impl Layout {
    /// `wanted` names fields between spaces, and a field of a field as `outer.inner`. A plain type's own name is `.`.
    pub fn of(metadata: &Metadata, type_id: u64, wanted: &str) -> Option<Layout> {
        let (mut layout, mut budget) = (Layout::default(), MOST_STEPS);
        let wanted: Vec<&str> = wanted.split(' ').take(MOST_WANTED).collect();
        let mut builder = Builder { metadata, wanted: &wanted, budget: &mut budget };
        builder.add(&mut layout, type_id, ".", None, 0)?;
        Some(layout)
    }

    /// For a quick look at an event: how many numbers stand before the first wanted field, if that is a key, and its type.
    pub fn leading_key(&self) -> Option<(usize, u64)> {
        let before = self.0.iter().take_while(|part| matches!(part, (Encoding::Number(_), None))).count();
        if let (Encoding::Key(type_id), Some(_)) = self.0.get(before)? { Some((before, *type_id)) } else { None }
    }

    pub fn read<'a>(&self, place: &mut Cursor<'a>, row: &mut [Value<'a>]) -> Option<()> {
        // A copy stays in registers.
        let mut cursor = *place;
        for (encoding, slot) in &self.0 {
            let value = match encoding {
                Encoding::Byte => Value::Number(cursor.byte()?.into()),
                Encoding::Number(unused) => Value::Number((cursor.number()? as i64) << unused >> unused),
                Encoding::Timespan(unit) => Value::Nanos((cursor.number()? as i64).saturating_mul(*unit)),
                Encoding::Float => Value::Decimal(f32::from_be_bytes(cursor.bytes(4)?.try_into().ok()?).into()),
                Encoding::Double => Value::Decimal(f64::from_be_bytes(cursor.bytes(8)?.try_into().ok()?)),
                Encoding::Text => Value::Text(cursor.text()?),
                Encoding::Key(type_id) => Value::Key(*type_id, cursor.number()?),
                Encoding::Array(type_id, element) => {
                    let (count, start) = (cursor.count()?, cursor);
                    let mut rest = cursor;
                    (0..count).try_for_each(|_| element.read(&mut rest, row))?;
                    cursor = rest;
                    Value::Array(*type_id, count.try_into().ok()?, Cursor(cursor.since(start)))
                }
                Encoding::ArrayOfNumbers(type_id, each) => {
                    let (count, start) = (cursor.count()?, cursor);
                    cursor.skip_numbers(count.checked_mul(*each)?)?;
                    Value::Array(*type_id, count.try_into().ok()?, Cursor(cursor.since(start)))
                }
            };
            if let Some(slot) = slot {
                row[usize::from(*slot)] = value;
            }
        }
        *place = cursor;
        Some(())
    }
}

struct Builder<'b> {
    metadata: &'b Metadata,
    wanted: &'b [&'b str],
    budget: &'b mut usize,
}

impl Builder<'_> {
    fn slot(&self, path: &str) -> Option<u8> {
        self.wanted.iter().position(|wanted| *wanted == path).map(|slot| slot as u8)
    }

    fn add(&mut self, layout: &mut Layout, type_id: u64, path: &str, nanos: Option<i64>, depth: usize) -> Option<()> {
        let declared = self.metadata.types.get(&type_id).filter(|_| depth < MOST_DEPTH)?;
        let plain = match declared.name.as_str() {
            "boolean" | "byte" => Some(Encoding::Byte),
            "long" => Some(nanos.map_or(Encoding::Number(0), Encoding::Timespan)),
            "int" | "char" => Some(Encoding::Number(32)),
            "short" => Some(Encoding::Number(48)),
            "float" => Some(Encoding::Float),
            "double" => Some(Encoding::Double),
            "java.lang.String" => Some(Encoding::Text),
            _ => None,
        };
        if let Some(encoding) = plain {
            layout.0.push((encoding, self.slot(path)));
            return Some(());
        }
        for field in &declared.fields {
            *self.budget = self.budget.checked_sub(1)?;
            let path = if path == "." { field.name.clone() } else { format!("{path}.{}", field.name) };
            // The one field of a pool's type has a name of its own in each: `name`, `cause`, `string`.
            let slot = self.slot(&path).or(self.slot(".").filter(|_| depth == 0 && layout.0.is_empty()));
            let mut element = Layout::default();
            if field.pooled {
                element.0.push((Encoding::Key(field.type_id), None));
            } else {
                let inner_path = if field.is_array { "[]" } else { &path };
                self.add(&mut element, field.type_id, inner_path, field.nanos, depth + 1)?;
            }
            let is_number = |part: &(Encoding, _)| matches!(part.0, Encoding::Number(_) | Encoding::Key(_));
            match &mut element.0[..] {
                // An element of no bytes would let a count drive a loop.
                [] if field.is_array => return None,
                parts if field.is_array && parts.iter().all(is_number) => {
                    element = Layout(vec![(Encoding::ArrayOfNumbers(field.type_id, parts.len()), slot)])
                }
                _ if field.is_array => element = Layout(vec![(Encoding::Array(field.type_id, element), slot)]),
                [(_, own @ None)] => *own = slot,
                _ => {}
            }
            layout.0.append(&mut element.0);
        }
        Some(())
    }
}
