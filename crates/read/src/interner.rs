//! One thread's way into the shared [`Names`].
//!
//! A log spells the same few thousand names millions of times. Each thread remembers the raw spellings that it has
//! met, so that only a new one is decoded and takes the lock.

use std::hash::{BuildHasher, Hasher};
use std::sync::Mutex;

use hashbrown::{DefaultHashBuilder, HashTable};
use jitlens_model::{MethodId, MethodName, Names, Symbol};

use crate::lock;

/// Remembers what each spelling stands for.
pub struct Spellings<V> {
    bytes: Vec<u8>,
    table: HashTable<(u32, u32, V)>,
    hasher: DefaultHashBuilder,
}

impl<V> Default for Spellings<V> {
    fn default() -> Self {
        Spellings { bytes: Vec::new(), table: HashTable::new(), hasher: DefaultHashBuilder::default() }
    }
}

impl<V: Copy> Spellings<V> {
    /// A program that keeps generating classes would otherwise fill every thread's memory with names seen once.
    const MOST_BYTES: usize = 2 << 20;

    #[inline]
    pub fn get(&mut self, spelling: &[u8], decode: impl FnOnce() -> Option<V>) -> Option<V> {
        let hash = hash(&self.hasher, spelling);
        let is_it = |&(start, end, _): &(u32, u32, V)| &self.bytes[start as usize..end as usize] == spelling;
        match self.table.find(hash, is_it) {
            Some(known) => Some(known.2),
            None => decode().inspect(|&value| self.insert(hash, spelling, value)),
        }
    }

    #[cold]
    fn insert(&mut self, spelling_hash: u64, spelling: &[u8], value: V) {
        let Spellings { bytes, table, hasher } = self;
        if bytes.len() > Self::MOST_BYTES {
            bytes.clear();
            table.clear();
        }
        let start = bytes.len() as u32;
        bytes.extend_from_slice(spelling);
        let rehash = |&(start, end, _): &(u32, u32, V)| hash(hasher, &bytes[start as usize..end as usize]);
        table.insert_unique(spelling_hash, (start, bytes.len() as u32, value), rehash);
    }
}

#[inline]
fn hash(builder: &DefaultHashBuilder, bytes: &[u8]) -> u64 {
    let mut hasher = builder.build_hasher();
    hasher.write(bytes);
    hasher.finish()
}

pub fn intern_class(names: &Mutex<Names>, class: &str) -> Symbol {
    let class = dotted(class);
    lock(names).intern(&class)
}

pub fn intern_method(names: &Mutex<Names>, class: &str, name: &str, descriptor: Option<&str>) -> MethodId {
    let class = dotted(class);
    lock(names).intern_method(MethodName { class: &class, name, descriptor })
}

/// A class as the model spells it. Packages come with slashes or dots, and a hidden class's address behind `/` or `+`.
fn dotted(class: &str) -> String {
    let is_address = |(_, suffix): &(&str, &str)| {
        let digits = suffix.strip_prefix("0x").unwrap_or(suffix);
        suffix.starts_with(|c: char| c.is_ascii_digit()) && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    // JFR puts the class's hash code behind its address.
    let class = class
        .rsplit_once(['/', '.'])
        .filter(|parts| is_address(parts) && parts.0.contains("+0x"))
        .map_or(class, |parts| parts.0);
    match class.rsplit_once(['/', '+', '.']).filter(is_address) {
        Some((class, address)) => [&class.replace('/', "."), "/", address].concat(),
        None => class.replace('/', "."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_jdk_spells_a_class_alike() {
        assert_eq!(dotted("java/lang/String"), "java.lang.String");
        assert_eq!(dotted("a/B$$Lambda$1/834600351"), "a.B$$Lambda$1/834600351");
        assert_eq!(dotted("a/B$$Lambda+0x00007f"), "a.B$$Lambda/0x00007f");
        assert_eq!(dotted("a.B$$Lambda/0x00007f"), "a.B$$Lambda/0x00007f");
        assert_eq!(dotted("a.B$$Lambda+0x00007f/674483268"), "a.B$$Lambda/0x00007f");
        assert_eq!(dotted("a/face"), "a.face");
    }
}
