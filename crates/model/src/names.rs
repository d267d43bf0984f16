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
    pub fn intern(&mut self, text: &str) -> Symbol {
        let Names { strings, symbols, hasher, .. } = self;
        let hash = hasher.hash_one(text);
        if let Some(&known) = symbols.find(hash, |&symbol| strings.get(symbol) == text) {
            return known;
        }
        let symbol = Symbol(next_id(strings.ends.len()));
        strings.text.push_str(text);
        strings.ends.push(strings.text.len());
        symbols.insert_unique(hash, symbol, |&symbol| hasher.hash_one(strings.get(symbol)));
        symbol
    }

    pub fn intern_method(&mut self, method: MethodName<'_>) -> MethodId {
        let method = Method {
            class: self.intern(method.class),
            name: self.intern(method.name),
            descriptor: method.descriptor.map(|descriptor| self.intern(descriptor)),
        };
        *self.method_ids.entry(method).or_insert_with(|| {
            self.methods.push(method);
            MethodId(next_id(self.methods.len() - 1))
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
