//! Lines that are JSON objects, as Docker and journald write them.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::StreamDeserializer;
use serde_json::de::SliceRead;

use crate::scan;

/// The string values of the object that the line ends in, a line each.
#[inline(never)]
pub fn messages(line: &[u8]) -> Option<String> {
    let (before, _) = scan::around(line, b"{\"")?;
    Objects::new(&line[before.len()..]).messages(0, &line[before.len()..])
}

/// One parser for line after line. A new one for each would take longer to get its buffer than to parse.
pub struct Objects<'t> {
    text: &'t [u8],
    /// With its start in the text, and where the line is that it will take next.
    parser: Option<(usize, usize, StreamDeserializer<'t, SliceRead<'t>, Messages>)>,
}

impl<'t> Objects<'t> {
    pub fn new(text: &'t [u8]) -> Objects<'t> {
        Objects { text, parser: None }
    }

    /// `None` unless the line, which is at that offset in the text, is one object and nothing else.
    #[inline(never)]
    pub fn messages(&mut self, offset: usize, line: &[u8]) -> Option<String> {
        let object = Some(line.trim_ascii_end()).filter(|line| line.starts_with(b"{\"") && line.ends_with(b"}"))?;
        let new = || (offset, offset, serde_json::Deserializer::from_slice(&self.text[offset..]).into_iter());
        let (start, _, mut parser) = self.parser.take().filter(|&(_, next, _)| next == offset).unwrap_or_else(new);
        let Messages(messages) =
            parser.next()?.ok().filter(|_| start + parser.byte_offset() == offset + object.len())?;
        self.parser = Some((start, offset + line.len() + 1, parser));
        Some(messages)
    }
}

struct Messages(String);

impl<'de> Deserialize<'de> for Messages {
    fn deserialize<D: de::Deserializer<'de>>(json: D) -> Result<Messages, D::Error> {
        let mut text = String::new();
        Strings(&mut text).deserialize(json).map(|()| Messages(text))
    }
}

struct Strings<'t>(&'t mut String);

impl<'de> DeserializeSeed<'de> for Strings<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

macro_rules! passed_over {
    ($($method:ident($($type:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $type)?) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Strings<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    passed_over!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        // Every message has a space, unlike the stamps, ids and names beside it.
        if scan::find(text.as_bytes(), b' ').is_some() {
            self.0.reserve(text.len() + 1);
            self.0.extend([text, "\n"]);
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Strings(self.0))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while fields.next_key::<de::IgnoredAny>()?.is_some() {
            fields.next_value_seed(Strings(self.0))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_is_not_one_object_does_not_shift_the_next() {
        let lines = [
            r#"{"a":"1 \u003e"}"#,
            r#"{"a":"x y"} {"a":"z z"}"#,
            r#"{"a":{"b":1}"#,
            "text",
            r#"{"a":"2 b"} "#,
            r#"{"a":["3 c"]}"#,
        ];
        let (text, mut found) = (lines.join("\n"), String::new());
        let mut objects = Objects::new(text.as_bytes());
        scan::split(text.as_bytes(), b'\n', |offset, line| found.extend(objects.messages(offset, line)));
        assert_eq!(found, "1 >\n2 b\n3 c\n");
    }
}
