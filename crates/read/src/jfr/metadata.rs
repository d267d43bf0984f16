//! The types that a chunk declares. Their ids, and the order of their fields, differ from JVM to JVM.

use std::borrow::Cow;

use hashbrown::HashMap;

use super::cursor::{Cursor, Text, decode};

/// The tree of real metadata is five deep.
const MOST_DEPTH: usize = 16;

#[derive(Default)]
pub struct Metadata {
    pub types: HashMap<u64, Type>,
}

#[derive(Default)]
pub struct Type {
    /// Without `jdk.`, or the `com.oracle.jdk.` of JDK 9 and 10.
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Default)]
pub struct Field {
    pub name: String,
    pub type_id: u64,
    pub pooled: bool,
    pub is_array: bool,
    /// For a length of time that is not in ticks, the nanoseconds in its unit.
    pub nanos: Option<i64>,
}

/// The attributes that matter, of any element of the tree.
#[derive(Default)]
struct Element<'s> {
    id: Option<u64>,
    class: Option<u64>,
    name: &'s str,
    value: &'s str,
    pooled: bool,
    is_array: bool,
}

impl Metadata {
    /// Takes the record behind its size and type.
    pub fn parse(mut cursor: Cursor<'_>) -> Option<Metadata> {
        let _start_duration_and_id = [cursor.number()?, cursor.number()?, cursor.number()?];
        let count = cursor.count()?;
        let string = |_| Some(if let Text::Encoded(bytes) = cursor.text()? { decode(bytes) } else { Cow::default() });
        let strings: Vec<Cow<'_, str>> = (0..count).map(string).collect::<Option<_>>()?;
        let mut metadata = Metadata::default();
        metadata.element(&mut cursor, &strings, &mut Type::default(), 0)?;
        Some(metadata)
    }

    /// `owner` is the type that the element lies in.
    fn element(
        &mut self,
        cursor: &mut Cursor<'_>,
        strings: &[Cow<'_, str>],
        owner: &mut Type,
        depth: usize,
    ) -> Option<()> {
        let string = |cursor: &mut Cursor<'_>| strings.get(cursor.number()? as usize).map(|text| &**text);
        let (kind, mut element) = (string(cursor).filter(|_| depth < MOST_DEPTH)?, Element::default());
        for _ in 0..cursor.count()? {
            match (string(cursor)?, string(cursor)?) {
                ("id", id) => element.id = id.parse().ok(),
                ("class", id) => element.class = id.parse().ok(),
                ("name", name) => element.name = name,
                ("value", value) => element.value = value,
                ("constantPool", flag) => element.pooled = flag == "true",
                ("dimension", count) => element.is_array = count != "0",
                _ => {}
            }
        }
        let Element { name, pooled, is_array, .. } = element;
        match (kind, owner.fields.last_mut()) {
            ("field", _) => owner.fields.push(Field {
                name: name.to_owned(),
                type_id: element.class?,
                pooled,
                is_array,
                nanos: None,
            }),
            // Only `Timespan` has such values. At this depth an annotation is a field's or a setting's.
            ("annotation", Some(field)) if depth == 4 => {
                let units = [("NANOSECONDS", 0), ("MICROSECONDS", 3), ("MILLISECONDS", 6), ("SECONDS", 9)];
                let unit = units.iter().find(|(unit, _)| *unit == element.value);
                field.nanos = field.nanos.or(unit.map(|&(_, power)| 10i64.pow(power)));
            }
            _ => {}
        }
        let mut own = Type::default();
        for _ in 0..cursor.count()? {
            self.element(cursor, strings, if kind == "field" { owner } else { &mut own }, depth + 1)?;
        }
        if kind == "class" {
            let short = name.strip_prefix("jdk.").or(name.strip_prefix("com.oracle.jdk.")).unwrap_or(name);
            self.types.insert(element.id?, Type { name: short.to_owned(), ..own });
        }
        Some(())
    }

    pub fn id_of(&self, name: &str) -> Option<u64> {
        self.types.iter().find(|(_, declared)| declared.name == name).map(|(&id, _)| id)
    }
}
