//! The numbers by which a task refers to types, classes and methods. They hold for that task alone.

use jitlens_model::{MethodId, MethodName};

use super::spelling::Speller;
use super::tag::Attributes;
use crate::number;

/// Real ids stay below a few ten thousand.
const MOST_IDS: usize = 1 << 20;

/// A class file allows 65,535 bytes each for a class's name, a method's name and a descriptor.
const MOST_SPELLING_BYTES: usize = 3 << 16;
const ACC_SYNCHRONIZED: u32 = 0x20;

#[derive(Clone, Copy)]
pub struct Method {
    pub id: MethodId,
    /// Unknown while its class is not loaded.
    pub bytes: Option<u32>,
    pub synchronized: bool,
}

#[derive(Clone, Copy)]
enum Meaning<'a> {
    /// Its letter in a descriptor.
    Primitive(u8),
    Klass(&'a [u8]),
    Method(Method),
}

#[derive(Default)]
pub struct Ids<'a> {
    /// By id, a position in `meanings`. What earlier tasks left here fails the check against the id stored there.
    positions: Vec<u32>,
    meanings: Vec<(u32, Meaning<'a>)>,
    spelling: Vec<u8>,
}

impl<'a> Ids<'a> {
    pub fn clear(&mut self) {
        self.meanings.clear();
    }

    #[inline]
    pub fn define_klass(&mut self, mut attributes: Attributes<'a>) -> Option<()> {
        self.define(attributes.take_number(b"id='")?, Meaning::Klass(attributes.take_text(b"name='")?))
    }

    pub fn define_type(&mut self, mut attributes: Attributes<'a>) -> Option<()> {
        let (id, name) = (attributes.take_number(b"id='")?, attributes.take_text(b"name='")?);
        let primitive = MethodName::PRIMITIVES.iter().find(|(_, primitive)| primitive.as_bytes() == name);
        // The others, such as "return address", are in no descriptor.
        primitive.map_or(Some(()), |(code, _)| self.define(id, Meaning::Primitive(code.as_bytes()[0])))
    }

    #[inline]
    pub fn define_method(&mut self, mut attributes: Attributes<'a>, speller: &mut Speller<'_>) -> Option<()> {
        let (id, holder) = (attributes.take_number(b"id='")?, attributes.take_number(b"holder='")?);
        let (name, returns) = (attributes.take_text(b"name='")?, attributes.take_number(b"return='")?);
        let arguments = attributes.take_text(b"arguments='");
        let (flags, bytes) = (attributes.take_number(b"flags='"), attributes.take_number(b"bytes='"));
        // Spelled as the `tty` section does, so that both lead to the same method.
        let holder = self.klass(holder)?;
        self.spelling.clear();
        self.spelling.extend_from_slice(holder);
        self.spelling.push(b' ');
        self.spelling.extend_from_slice(name);
        self.spelling.extend_from_slice(b" (");
        for argument in arguments.into_iter().flat_map(|ids| ids.split(|&byte| byte == b' ')) {
            self.spell_type(number::unsigned(argument)?).filter(|()| self.spelling.len() <= MOST_SPELLING_BYTES)?;
        }
        self.spelling.push(b')');
        self.spell_type(returns)?;
        let synchronized = flags.is_some_and(|flags| flags & ACC_SYNCHRONIZED != 0);
        self.define(id, Meaning::Method(Method { id: speller.method(&self.spelling)?, bytes, synchronized }))
    }

    #[inline(always)]
    pub fn method(&self, id: u32) -> Option<Method> {
        if let Meaning::Method(method) = self.meaning(id)? { Some(method) } else { None }
    }

    #[inline(always)]
    pub fn klass(&self, id: u32) -> Option<&'a [u8]> {
        if let Meaning::Klass(name) = self.meaning(id)? { Some(name) } else { None }
    }

    #[inline(always)]
    fn spell_type(&mut self, id: u32) -> Option<()> {
        match self.meaning(id)? {
            Meaning::Primitive(code) => self.spelling.push(code),
            Meaning::Klass(name @ ([b'[', ..] | [.., b';'])) => self.spelling.extend_from_slice(name),
            Meaning::Klass(name) => {
                self.spelling.push(b'L');
                self.spelling.extend_from_slice(name);
                self.spelling.push(b';');
            }
            Meaning::Method(_) => return None,
        }
        Some(())
    }

    #[inline(always)]
    fn meaning(&self, id: u32) -> Option<Meaning<'a>> {
        let &(defined, meaning) = self.meanings.get(*self.positions.get(id as usize)? as usize)?;
        (defined == id).then_some(meaning)
    }

    #[inline(always)]
    fn define(&mut self, id: u32, meaning: Meaning<'a>) -> Option<()> {
        let slot = Some(id as usize).filter(|&slot| slot < MOST_IDS)?;
        if self.positions.len() <= slot {
            self.positions.resize(slot + 1, 0);
        }
        self.positions[slot] = self.meanings.len() as u32;
        self.meanings.push((id, meaning));
        Some(())
    }
}
