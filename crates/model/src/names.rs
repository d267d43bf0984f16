//! Interned strings and methods.

use std::hash::BuildHasher;
use std::num::NonZeroU32;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use crate::MethodName;

/// A string in [`Names`]. Which number a string gets depends on thread timing, so ids have no order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(NonZeroU32);

/// A class, name and descriptor in [`Names`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MethodId(NonZeroU32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Method {
    class: Symbol,
    name: Symbol,
    descriptor: Option<Symbol>,
}

/// Every string and method that the inputs name, each once.
#[derive(Debug, Default)]
pub struct Names {
    strings: Strings,
    symbols: HashTable<Symbol>,
    hasher: DefaultHashBuilder,
    methods: Vec<Method>,
    method_ids: HashMap<Method, MethodId>,
    /// Of the methods without a descriptor and with one. A log and a probe each name a method in their own way.
    counts: [usize; 2],
    limit: Option<Limit>,
}

#[derive(Clone, Copy, Debug)]
struct Limit {
    methods: usize,
    other_method: MethodId,
    other_text: Symbol,
}

#[derive(Debug, Default)]
struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    fn get(&self, symbol: Symbol) -> &str {
        let index = symbol.0.get() as usize - 1;
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.text[start..self.ends[index]]
    }
}

fn next_id(taken: usize) -> NonZeroU32 {
    NonZeroU32::MIN.saturating_add(taken as u32)
}

impl Names {
    /// For watching without end. Past `methods` methods, or 200 bytes of text for each, every new method gets the id
    /// [`Names::other_method`]. Other strings have a little more room.
    pub fn limited(methods: usize) -> Names {
        let mut names = Names::default();
        let other_method = names.intern_method(MethodName { class: "(other)", name: "(methods)", descriptor: None });
        names.limit = Some(Limit { methods, other_method, other_text: names.intern("(other)") });
        names
    }

    pub fn other_method(&self) -> Option<MethodId> {
        self.limit.map(|limit| limit.other_method)
    }

    fn find(&self, text: &str) -> Option<Symbol> {
        self.symbols.find(self.hasher.hash_one(text), |&symbol| self.strings.get(symbol) == text).copied()
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        let Names { strings, symbols, hasher, limit, .. } = self;
        let hash = hasher.hash_one(text);
        if let Some(&known) = symbols.find(hash, |&symbol| strings.get(symbol) == text) {
            return known;
        }
        if let Some(limit) = limit.filter(|limit| strings.text.len() > limit.methods * 240) {
            return limit.other_text;
        }
        let symbol = Symbol(next_id(strings.ends.len()));
        strings.text.push_str(text);
        strings.ends.push(strings.text.len());
        symbols.insert_unique(hash, symbol, |&symbol| hasher.hash_one(strings.get(symbol)));
        symbol
    }

    pub fn intern_method(&mut self, method: MethodName<'_>) -> MethodId {
        if let Some(limit) = self.reached_limit(method.descriptor.is_some()) {
            let known = || {
                let descriptor = method.descriptor.map_or(Some(None), |text| self.find(text).map(Some))?;
                self.method_ids.get(&Method {
                    class: self.find(method.class)?,
                    name: self.find(method.name)?,
                    descriptor,
                })
            };
            return known().copied().unwrap_or(limit.other_method);
        }
        let (class, name) = (self.intern(method.class), self.intern(method.name));
        let descriptor = method.descriptor.map(|descriptor| self.intern(descriptor));
        self.method_of(class, name, descriptor)
    }

    /// The same, from parts that are interned already.
    pub fn method_of(&mut self, class: Symbol, name: Symbol, descriptor: Option<Symbol>) -> MethodId {
        let method = Method { class, name, descriptor };
        if let Some(limit) = self.reached_limit(descriptor.is_some()) {
            return self.method_ids.get(&method).copied().unwrap_or(limit.other_method);
        }
        *self.method_ids.entry(method).or_insert_with(|| {
            self.counts[usize::from(descriptor.is_some())] += 1;
            self.methods.push(method);
            MethodId(next_id(self.methods.len() - 1))
        })
    }

    fn reached_limit(&self, with_descriptor: bool) -> Option<Limit> {
        self.limit.filter(|limit| {
            self.counts[usize::from(with_descriptor)] > limit.methods || self.strings.text.len() > limit.methods * 200
        })
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        self.strings.get(symbol)
    }

    pub fn method(&self, id: MethodId) -> MethodName<'_> {
        let method = self.methods[id.0.get() as usize - 1];
        MethodName {
            class: self.text(method.class),
            name: self.text(method.name),
            descriptor: method.descriptor.map(|descriptor| self.text(descriptor)),
        }
    }
}
