//! The constant pools of one chunk. An entry is decoded only when an event that we want refers to it.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Mutex;

use hashbrown::HashMap;
use jitlens_model::{FrameKind, MethodId, Names, Spot, Symbol};

use super::cursor::{Cursor, Text, decode};
use super::layout::{Layout, Row, Value};
use super::metadata::Metadata;
use crate::interner::{self, Spellings, lock};

/// The fields that are read of an entry.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    Text,
    Method,
    Class,
    Thread,
    Stack,
    Frame,
}

type Key = (u64, u64);

pub struct Pools<'a> {
    metadata: &'a Metadata,
    pub names: &'a Mutex<Names>,
    string_type: u64,
    entries: HashMap<Key, Cursor<'a>>,
    layouts: HashMap<(u64, Shape), Option<Rc<Layout>>>,
    symbols: HashMap<Key, Option<Symbol>>,
    methods: HashMap<Key, Option<MethodId>>,
    spots: HashMap<Key, Option<Spot>>,
    spelled_texts: Spellings<Symbol>,
    spelled_methods: Spellings<MethodId>,
    spelling: Vec<u8>,
    /// Events come in runs of one thread.
    last_thread: Option<(Option<Key>, bool)>,
}

impl<'a> Pools<'a> {
    pub fn new(metadata: &'a Metadata, names: &'a Mutex<Names>) -> Pools<'a> {
        Pools {
            metadata,
            names,
            string_type: metadata.id_of("java.lang.String").unwrap_or(0),
            entries: HashMap::new(),
            layouts: HashMap::new(),
            symbols: HashMap::new(),
            methods: HashMap::new(),
            spots: HashMap::new(),
            spelled_texts: Spellings::default(),
            spelled_methods: Spellings::default(),
            spelling: Vec::new(),
            last_thread: None,
        }
    }

    /// Takes a checkpoint from its count of pools on.
    pub fn index(&mut self, mut cursor: Cursor<'a>) -> Option<()> {
        let mut unused = Row::default();
        for _ in 0..cursor.count()? {
            let (type_id, count) = (cursor.number()?, cursor.count()?);
            if count == 0 {
                continue;
            }
            let layout = self.layout(type_id, Shape::Text)?;
            for _ in 0..count {
                self.entries.insert((type_id, cursor.number()?), cursor);
                layout.read(&mut cursor, &mut unused)?;
            }
        }
        Some(())
    }

    fn layout(&mut self, type_id: u64, shape: Shape) -> Option<Rc<Layout>> {
        let wanted = match shape {
            Shape::Text => ".",
            Shape::Method => "type name descriptor",
            Shape::Class => "name",
            Shape::Thread => "javaName osName",
            Shape::Stack => "frames",
            Shape::Frame => "method type",
        };
        let make = || Layout::of(self.metadata, type_id, wanted).map(Rc::new);
        self.layouts.entry((type_id, shape)).or_insert_with(make).clone()
    }

    fn entry(&mut self, value: Value<'_>, shape: Shape) -> Option<Row<'a>> {
        let (key, mut row) = (key(value)?, Row::default());
        let mut cursor = *self.entries.get(&key)?;
        self.layout(key.0, shape)?.read(&mut cursor, &mut row)?;
        Some(row)
    }

    /// A string, or what a key leads to: a symbol, a cause, the name of a phase.
    pub fn text<'v>(&mut self, mut value: Value<'v>) -> Option<Cow<'v, str>>
    where
        'a: 'v,
    {
        // A symbol may hold a pooled string. Anything longer is a loop.
        for _ in 0..4 {
            value = match value {
                Value::Text(Text::Encoded(bytes)) => return Some(decode(bytes)),
                Value::Text(Text::Pooled(key)) => Value::Key(self.string_type, key),
                _ => self.entry(value, Shape::Text)?[0],
            };
        }
        None
    }

    #[inline]
    pub fn symbol(&mut self, value: Value<'_>) -> Option<Symbol> {
        let names = self.names;
        match value {
            Value::Text(Text::Encoded(bytes)) => {
                self.spelled_texts.get(bytes, || Some(lock(names).intern(&decode(bytes))))
            }
            Value::Text(Text::Pooled(key)) => self.symbol(Value::Key(self.string_type, key)),
            _ => self.remembered(
                value,
                |pools| &mut pools.symbols,
                |pools| pools.text(value).map(|text| lock(names).intern(&text)),
            ),
        }
    }

    pub fn thread(&mut self, value: Value<'_>) -> Option<Symbol> {
        self.remembered(
            value,
            |pools| &mut pools.symbols,
            |pools| {
                let [java_name, os_name, ..] = pools.entry(value, Shape::Thread)?;
                pools.symbol(java_name).or_else(|| pools.symbol(os_name))
            },
        )
    }

    #[inline]
    pub fn is_thread_of_c1(&mut self, value: Value<'_>) -> bool {
        if self.last_thread.is_none_or(|(last, _)| last != key(value)) {
            let is_c1 = self.thread(value).is_some_and(|name| lock(self.names).text(name).starts_with("C1 "));
            self.last_thread = Some((key(value), is_c1));
        }
        self.last_thread.is_some_and(|(_, is_c1)| is_c1)
    }

    #[inline]
    pub fn method(&mut self, value: Value<'_>) -> Option<MethodId> {
        self.remembered(
            value,
            |pools| &mut pools.methods,
            |pools| {
                let [class, name, descriptor, ..] = pools.entry(value, Shape::Method)?;
                let class = pools.entry(class, Shape::Class)?[0];
                pools.intern_method([class, name, descriptor])
            },
        )
    }

    /// A method whose class, name and descriptor stand in the event itself.
    #[inline]
    pub fn spelled_method(&mut self, parts: [Value<'_>; 3]) -> Option<MethodId> {
        self.spelling.clear();
        for part in parts {
            let Value::Text(Text::Encoded(bytes)) = part else { return self.intern_method(parts) };
            self.spelling.extend_from_slice(bytes);
        }
        let text = |part| if let Value::Text(Text::Encoded(bytes)) = part { decode(bytes) } else { Cow::default() };
        self.spelled_methods.get(&self.spelling, || {
            let [class, name, descriptor] = parts.map(text);
            Some(interner::intern_method(self.names, &class, &name, Some(&descriptor)))
        })
    }

    fn intern_method(&mut self, [class, name, descriptor]: [Value<'_>; 3]) -> Option<MethodId> {
        let (class, name, descriptor) = (self.text(class)?, self.text(name)?, self.text(descriptor));
        Some(interner::intern_method(self.names, &class, &name, descriptor.as_deref()))
    }

    pub fn class(&mut self, value: Value<'_>) -> Option<Symbol> {
        self.remembered(
            value,
            |pools| &mut pools.symbols,
            |pools| {
                let name = pools.entry(value, Shape::Class)?[0];
                Some(lock(pools.names).intern(&pools.text(name)?.replace('/', ".")))
            },
        )
    }

    /// Each frame's method and type, from the innermost on.
    fn frames(&mut self, stack: Value<'_>) -> Option<impl Iterator<Item = [Value<'a>; 2]> + use<'a>> {
        let Value::Array(type_id, count, mut frames) = self.entry(stack, Shape::Stack)?[0] else { return None };
        let (layout, mut row) = (self.layout(type_id, Shape::Frame)?, Row::default());
        Some((0..count).map_while(move |_| layout.read(&mut frames, &mut row).map(|()| [row[0], row[1]])))
    }

    /// The innermost method outside the JDK, or else the innermost.
    pub fn caller(&mut self, stack: Value<'_>) -> Option<MethodId> {
        self.remembered(
            stack,
            |pools| &mut pools.methods,
            |pools| {
                let methods: Vec<MethodId> =
                    pools.frames(stack)?.filter_map(|[method, _]| pools.method(method)).collect();
                let names = lock(pools.names);
                methods
                    .iter()
                    .find(|&&id| !jitlens_model::MethodName::is_jdks(names.method(id).class))
                    .or(methods.first())
                    .copied()
            },
        )
    }

    /// The innermost frame of a stack that runs in code of its own.
    pub fn spot(&mut self, stack: Value<'_>) -> Option<Spot> {
        self.remembered(
            stack,
            |pools| &mut pools.spots,
            |pools| {
                for [method, kind] in pools.frames(stack)? {
                    let kind = match pools.text(kind).as_deref() {
                        Some("Inlined") => continue,
                        Some("Interpreted") => FrameKind::Interpreted,
                        Some("JIT compiled") => FrameKind::Compiled,
                        Some("C1 compiled") => FrameKind::C1,
                        _ => FrameKind::Native,
                    };
                    return Some(Spot::Frame(pools.method(method)?, kind));
                }
                None
            },
        )
    }

    #[inline]
    fn remembered<T: Copy>(
        &mut self,
        value: Value<'_>,
        memory: fn(&mut Self) -> &mut HashMap<Key, Option<T>>,
        work_out: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let key = key(value)?;
        if let Some(&known) = memory(self).get(&key) {
            return known;
        }
        let found = work_out(self);
        memory(self).insert(key, found);
        found
    }
}

#[inline]
fn key(value: Value<'_>) -> Option<Key> {
    if let Value::Key(type_id, key) = value { Some((type_id, key)) } else { None }
}
