//! The numbers by which a task refers to types, classes and methods. They hold for that task alone.

use jitlens_model::{MethodId, Symbol};

use super::spelling::{Speller, push_descriptor};
use super::tag::Attributes;
use crate::number;

/// Real ids stay below a few ten thousand.
const MOST_IDS: usize = 1 << 20;

const ACC_SYNCHRONIZED: u16 = 0x20;

#[derive(Clone, Copy)]
pub struct Method {
    pub id: MethodId,
    /// Unknown while its class is not loaded.
    pub bytes: Option<u32>,
    pub synchronized: bool,
}

#[derive(Clone, Copy)]
enum Meaning<'a> {
    Type { name: &'a [u8], primitive: bool },
    Method(Method),
}

#[derive(Default)]
pub struct Ids<'a> {
    /// By id, a position in `meanings`. What earlier tasks left here fails the check against the id stored there.
    positions: Vec<u32>,
    meanings: Vec<(usize, Meaning<'a>)>,
    spelling: Vec<u8>,
}

impl<'a> Ids<'a> {
    pub fn clear(&mut self) {
        self.meanings.clear();
    }

    #[inline]
    pub fn define_type(&mut self, mut attributes: Attributes<'a>, primitive: bool) -> Option<()> {
        let ((b"id", id), (b"name", name)) = (attributes.next()?, attributes.next()?) else { return None };
        self.define(id, Meaning::Type { name, primitive })
    }

    #[inline]
    pub fn define_method(&mut self, attributes: Attributes<'a>, speller: &mut Speller<'_>) -> Option<()> {
        let (mut id, mut holder, mut name, mut returns, mut arguments) = (None, None, None, None, &b""[..]);
        let (mut flags, mut bytes) = (None, None);
        for (key, value) in attributes {
            match key {
                b"id" => id = Some(value),
                b"holder" => holder = Some(value),
                b"name" => name = Some(value),
                b"return" => returns = Some(value),
                b"arguments" => arguments = value,
                b"flags" => flags = number::unsigned::<u32>(value),
                b"bytes" => {
                    bytes = number::unsigned(value);
                    break;
                }
                _ => {}
            }
        }
        // Spelled as the `tty` section does, so that both lead to the same method.
        let (holder, _) = self.type_of(holder?)?;
        self.spelling.clear();
        self.spelling.extend_from_slice(holder);
        self.spelling.push(b' ');
        self.spelling.extend_from_slice(name?);
        self.spelling.extend_from_slice(b" (");
        for argument in arguments.split(|&byte| byte == b' ').filter(|id| !id.is_empty()) {
            self.spell_type(argument)?;
        }
        self.spelling.push(b')');
        self.spell_type(returns?)?;
        let synchronized = flags.is_some_and(|flags| flags & u32::from(ACC_SYNCHRONIZED) != 0);
        self.define(id?, Meaning::Method(Method { id: speller.method(&self.spelling)?, bytes, synchronized }))
    }

    #[inline]
    pub fn method(&self, id: &[u8]) -> Option<Method> {
        match self.meaning(id)? {
            Meaning::Method(method) => Some(method),
            Meaning::Type { .. } => None,
        }
    }

    pub fn class(&self, id: &[u8], speller: &mut Speller<'_>) -> Option<Symbol> {
        speller.class(self.type_of(id)?.0)
    }

    #[inline]
    fn spell_type(&mut self, id: &[u8]) -> Option<()> {
        let (name, primitive) = self.type_of(id)?;
        push_descriptor(&mut self.spelling, name, primitive)
    }

    #[inline]
    fn type_of(&self, id: &[u8]) -> Option<(&'a [u8], bool)> {
        match self.meaning(id)? {
            Meaning::Type { name, primitive } => Some((name, primitive)),
            Meaning::Method(_) => None,
        }
    }

    #[inline]
    fn meaning(&self, id: &[u8]) -> Option<Meaning<'a>> {
        let id: usize = number::unsigned(id)?;
        let &(defined, meaning) = self.meanings.get(*self.positions.get(id)? as usize)?;
        (defined == id).then_some(meaning)
    }

    #[inline]
    fn define(&mut self, id: &[u8], meaning: Meaning<'a>) -> Option<()> {
        let id = number::unsigned(id).filter(|&id| id < MOST_IDS)?;
        if self.positions.len() <= id {
            self.positions.resize(id + 1, 0);
        }
        self.positions[id] = self.meanings.len() as u32;
        self.meanings.push((id, meaning));
        Some(())
    }
}
