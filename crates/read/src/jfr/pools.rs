//! The constant pools of one chunk. An entry is decoded only when an event that we want refers to it.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Mutex;

use hashbrown::HashMap;
use jitlens_model::{Compiler, FrameKind, MethodId, Names, Spot, Symbol};

use super::cursor::{Cursor, Text, decode};
use super::layout::{Layout, Row, Value};
use super::metadata::Metadata;
use crate::interner::{self, Spellings};
use crate::lock;

/// The fields that are read of an entry.
#[derive(Clone, Copy)]
enum Shape {
    Text,
    Method,
    Class,
    Thread,
    Stack,
    Frame,
}

/// A count in the file is no proof that the entries are there.
const MOST_RESERVED: usize = 1 << 16;

type Key = (u64, u64);

/// The entries of one type.
#[derive(Default)]
struct Pool {
    entries: HashMap<u64, Entry>,
    /// For each shape, once it has been asked for.
    layouts: [Option<Option<Rc<Layout>>>; Shape::Frame as usize + 1],
}

/// It is small and holds its own meaning, since each look-up is likely to miss the cache.
#[derive(Clone, Copy)]
struct Entry {
    offset: u32,
    meaning: Meaning,
}

#[derive(Clone, Copy)]
enum Meaning {
    Unasked,
    Nothing,
    Text(Symbol),
    Method(MethodId),
}

impl Meaning {
    fn text(self) -> Option<Symbol> {
        if let Meaning::Text(symbol) = self { Some(symbol) } else { None }
    }

    fn method(self) -> Option<MethodId> {
        if let Meaning::Method(method) = self { Some(method) } else { None }
    }
}

pub struct Pools<'a> {
    metadata: &'a Metadata,
    pub names: &'a Mutex<Names>,
    are_names_limited: bool,
    string_type: u64,
    bytes: &'a [u8],
    pools: HashMap<u64, Pool>,
    spots: HashMap<Key, Option<Spot>>,
    spelled_texts: Spellings<Symbol>,
    spelled_methods: Spellings<MethodId>,
    spelling: Vec<u8>,
    /// Events come in runs of one thread.
    last_thread: Option<(Option<Key>, Option<Compiler>)>,
}

impl<'a> Pools<'a> {
    /// `bytes` are checkpoints end to end, the newest first, each from its count of pools on.
    pub fn new(
        metadata: &'a Metadata,
        names: &'a Mutex<Names>,
        bytes: &'a [u8],
        starts: &[usize],
    ) -> Option<Pools<'a>> {
        let mut pools = Pools {
            metadata,
            names,
            are_names_limited: lock(names).other_method().is_some(),
            string_type: metadata.id_of("java.lang.String").unwrap_or(0),
            bytes,
            pools: HashMap::new(),
            spots: HashMap::new(),
            spelled_texts: Spellings::default(),
            spelled_methods: Spellings::default(),
            spelling: Vec::new(),
            last_thread: None,
        };
        let mut end = bytes.len();
        starts.iter().rev().try_for_each(|&start| pools.index(start, std::mem::replace(&mut end, start)))?;
        Some(pools)
    }

    fn index(&mut self, start: usize, end: usize) -> Option<()> {
        let (mut cursor, mut unused) = (Cursor(&self.bytes[start..end]), Row::default());
        for _ in 0..cursor.count()? {
            let (type_id, count) = (cursor.number()?, cursor.count()?);
            if count == 0 {
                continue;
            }
            let layout = self.layout(type_id, Shape::Text)?;
            let entries = &mut self.pools.get_mut(&type_id)?.entries;
            entries.reserve(count.min(MOST_RESERVED));
            for _ in 0..count {
                let (key, offset) = (cursor.number()?, u32::try_from(end - cursor.0.len()).ok()?);
                entries.insert(key, Entry { offset, meaning: Meaning::Unasked });
                layout.read(&mut cursor, &mut unused)?;
            }
        }
        Some(())
    }

    #[inline]
    fn layout(&mut self, type_id: u64, shape: Shape) -> Option<Rc<Layout>> {
        let wanted = match shape {
            Shape::Text => ".",
            Shape::Method => "type name descriptor",
            Shape::Class => "name",
            Shape::Thread => "javaName osName",
            Shape::Stack => "frames",
            Shape::Frame => "method type",
        };
        let known = &mut self.pools.entry(type_id).or_default().layouts[shape as usize];
        known.get_or_insert_with(|| Layout::of(self.metadata, type_id, wanted).map(Rc::new)).clone()
    }

    #[inline(always)]
    fn find(&mut self, (type_id, key): Key) -> Option<&mut Entry> {
        self.pools.get_mut(&type_id)?.entries.get_mut(&key)
    }

    fn entry(&mut self, value: Value<'_>, shape: Shape) -> Option<[Value<'a>; 3]> {
        let (key, mut row) = (key(value)?, [Value::Absent; 3]);
        let mut cursor = Cursor(&self.bytes[self.find(key)?.offset as usize..]);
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
            _ => self.remembered(value, Meaning::Text, Meaning::text, |pools| {
                pools.text(value).map(|text| lock(names).intern(&text))
            }),
        }
    }

    pub fn thread(&mut self, value: Value<'_>) -> Option<Symbol> {
        self.remembered(value, Meaning::Text, Meaning::text, |pools| {
            let [java_name, os_name, _] = pools.entry(value, Shape::Thread)?;
            pools.symbol(java_name).or_else(|| pools.symbol(os_name))
        })
    }

    #[inline]
    pub fn compiler_of(&mut self, thread: Value<'_>) -> Option<Compiler> {
        if self.last_thread.is_none_or(|(last, _)| last != key(thread)) {
            let name = self.thread(thread);
            let compiler = name.and_then(|name| Compiler::from_name(lock(self.names).text(name).as_bytes()));
            self.last_thread = Some((key(thread), compiler));
        }
        self.last_thread?.1
    }

    #[inline]
    pub fn method(&mut self, value: Value<'_>) -> Option<MethodId> {
        self.remembered(value, Meaning::Method, Meaning::method, |pools| {
            let [class, name, descriptor] = pools.entry(value, Shape::Method)?;
            // Past their limit, the names must not take in the parts of a method that they turn away.
            if pools.are_names_limited {
                let class = pools.entry(class, Shape::Class)?[0];
                return pools.intern_method([class, name, descriptor]);
            }
            let (class, name, descriptor) = (pools.class(class)?, pools.symbol(name)?, pools.symbol(descriptor));
            Some(lock(pools.names).method_of(class, name, descriptor))
        })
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
        self.remembered(value, Meaning::Text, Meaning::text, |pools| {
            let name = pools.entry(value, Shape::Class)?[0];
            Some(interner::intern_class(pools.names, &pools.text(name)?))
        })
    }

    /// Each frame's method and type, from the innermost on.
    fn frames(&mut self, stack: Value<'_>) -> Option<impl Iterator<Item = [Value<'a>; 2]> + use<'a>> {
        let Value::Array(type_id, count, mut frames) = self.entry(stack, Shape::Stack)?[0] else { return None };
        let (layout, mut row) = (self.layout(type_id, Shape::Frame)?, Row::default());
        Some((0..count).map_while(move |_| layout.read(&mut frames, &mut row).map(|()| [row[0], row[1]])))
    }

    /// The innermost method outside the JDK, or else the innermost.
    pub fn caller(&mut self, stack: Value<'_>) -> Option<MethodId> {
        self.remembered(stack, Meaning::Method, Meaning::method, |pools| {
            let methods: Vec<MethodId> = pools.frames(stack)?.filter_map(|[method, _]| pools.method(method)).collect();
            let names = lock(pools.names);
            methods
                .iter()
                .find(|&&id| !jitlens_model::MethodName::is_jdks(names.method(id).class))
                .or(methods.first())
                .copied()
        })
    }

    /// The innermost frame of a stack that runs in code of its own.
    pub fn spot(&mut self, stack: Value<'_>) -> Option<Spot> {
        let key = key(stack)?;
        if let Some(&known) = self.spots.get(&key) {
            return known;
        }
        let spot = self.find_spot(stack);
        *self.spots.entry(key).or_insert(spot)
    }

    fn find_spot(&mut self, stack: Value<'_>) -> Option<Spot> {
        for [method, kind] in self.frames(stack)? {
            let kind = match self.text(kind).as_deref() {
                Some("Inlined") => continue,
                Some("Interpreted") => FrameKind::Interpreted,
                Some("JIT compiled") => FrameKind::Compiled,
                Some("C1 compiled") => FrameKind::C1,
                _ => FrameKind::Native,
            };
            return Some(Spot::Frame(self.method(method)?, kind));
        }
        None
    }

    #[inline]
    fn remembered<T: Copy>(
        &mut self,
        value: Value<'_>,
        wrap: impl Fn(T) -> Meaning,
        unwrap: impl Fn(Meaning) -> Option<T>,
        work_out: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let key = key(value)?;
        match self.find(key)?.meaning {
            Meaning::Unasked => {
                let found = work_out(self);
                self.find(key)?.meaning = found.map_or(Meaning::Nothing, wrap);
                found
            }
            known => unwrap(known),
        }
    }
}

#[inline]
fn key(value: Value<'_>) -> Option<Key> {
    if let Value::Key(type_id, key) = value { Some((type_id, key)) } else { None }
}
