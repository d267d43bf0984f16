//! How the log spells text, classes and methods.

use std::borrow::Cow;
use std::sync::Mutex;

use jitlens_model::{MethodId, Names, Symbol};

use crate::interner::{self, Spellings};
use crate::lock;

/// Turns the log's raw bytes into ids. Each gives `None` for a name that other output has torn apart.
pub struct Speller<'n> {
    names: &'n Mutex<Names>,
    texts: Spellings<Symbol>,
    classes: Spellings<Symbol>,
    methods: Spellings<MethodId>,
}

impl<'n> Speller<'n> {
    pub fn new(names: &'n Mutex<Names>) -> Speller<'n> {
        Speller { names, texts: Spellings::default(), classes: Spellings::default(), methods: Spellings::default() }
    }

    #[inline]
    pub fn text(&mut self, raw: &[u8]) -> Option<Symbol> {
        self.texts.get(raw, || Some(lock(self.names).intern(&unescape(raw))))
    }

    pub fn class(&mut self, raw: &[u8]) -> Option<Symbol> {
        self.classes.get(raw, || Some(interner::intern_class(self.names, &name(raw)?)))
    }

    /// From `holder name descriptor`.
    #[inline]
    pub fn method(&mut self, raw: &[u8]) -> Option<MethodId> {
        self.methods.get(raw, || {
            let text = name(raw)?;
            // Kotlin and Groovy put spaces and brackets in method names.
            let (class, rest) = text.split_once(' ')?;
            let (method, descriptor) = rest.split_at(rest.rfind(" (")?);
            // Inside a task the descriptor is put together from class names, which JDK 11 and later write with dots.
            Some(interner::intern_method(self.names, class, method, Some(&descriptor[1..].replace('.', "/"))))
        })
    }
}

fn name(raw: &[u8]) -> Option<Cow<'_, str>> {
    memchr::memchr(b'\n', raw).is_none().then(|| unescape(raw))
}

/// Undoes XML's five entities, and the `\uXXXX` that HotSpot writes for what is not ASCII in a symbol.
pub fn unescape(raw: &[u8]) -> Cow<'_, str> {
    const ENTITIES: [(&str, char); 5] =
        [("&lt;", '<'), ("&gt;", '>'), ("&apos;", '\''), ("&quot;", '"'), ("&amp;", '&')];
    let text = simd_cesu8::mutf8::decode_lossy(raw);
    if memchr::memchr2(b'&', b'\\', raw).is_none() {
        return text;
    }
    let (mut rest, mut plain) = (&*text, String::with_capacity(text.len()));
    while let Some(first) = rest.chars().next() {
        let mut units = Vec::new();
        while let Some(unit) = rest.strip_prefix("\\u").and_then(|hex| u16::from_str_radix(hex.get(..4)?, 16).ok()) {
            units.push(unit);
            rest = &rest[6..];
        }
        if units.is_empty() {
            let entity = ENTITIES.iter().find(|(entity, _)| first == '&' && rest.starts_with(entity));
            plain.push(entity.map_or(first, |entity| entity.1));
            rest = &rest[entity.map_or(first.len_utf8(), |entity| entity.0.len())..];
        } else {
            plain.push_str(&String::from_utf16_lossy(&units));
        }
    }
    plain.into()
}

#[cfg(test)]
mod tests {
    use jitlens_model::MethodName;

    use super::*;

    #[test]
    fn escapes_are_undone_once() {
        assert_eq!(
            unescape(br"&lt;init&gt; &amp;lt; gr\u00f6\u00dfe \ud835\udc65 \u12 &"),
            r"<init> &lt; größe 𝑥 \u12 &"
        );
        assert_eq!(unescape("größe".as_bytes()), "größe");
    }

    #[test]
    fn a_method_name_may_hold_spaces() {
        let names = Mutex::default();
        let id = Speller::new(&names).method(b"a/Spec adds (two) numbers (Ljava.lang.String;)V").unwrap();
        let expected =
            MethodName { class: "a.Spec", name: "adds (two) numbers", descriptor: Some("(Ljava/lang/String;)V") };
        assert_eq!(lock(&names).method(id), expected);
    }
}
