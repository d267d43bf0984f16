//! What log collectors do to a line beyond putting text in front of it, which needs no undoing.

use std::fmt;
use std::hash::BuildHasher;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use crate::{number, scan};

/// Calls `take` with every string value of a line that is a JSON object, as Docker and journald write them. Says
/// whether it was one.
pub fn json_strings(line: &[u8], take: &mut dyn FnMut(&[u8])) -> bool {
    let object = line.ends_with(b"}").then(|| scan::around(line, b"{\"")).flatten();
    object.is_some_and(|(before, _)| {
        Strings(take).deserialize(&mut serde_json::Deserializer::from_slice(&line[before.len()..])).is_ok()
    })
}

struct Strings<'t>(&'t mut dyn FnMut(&[u8]));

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
            (self.0)(text.as_bytes());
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

/// For a line of Kubernetes' own log files, `TIME stdout P text`: whether the text goes on in the next, and the text.
#[inline]
pub fn container_fragment(line: &[u8]) -> Option<(bool, &[u8])> {
    let after_time =
        &line[scan::find(line.first().filter(|first| first.is_ascii_digit()).and(line.get(..40))?, b' ')?..];
    match after_time.strip_prefix(b" stdout ").or(after_time.strip_prefix(b" stderr "))? {
        [flag @ (b'P' | b'F'), b' ', text @ ..] => Some((*flag == b'P', text)),
        _ => None,
    }
}

/// Tells apart the processes of a log that interleaves several: `web-1 | ` from compose, `java[812]: ` from syslog and
/// journald, and `[pod/web/app] ` from kubectl. It is 0 for any other line.
#[inline]
pub fn stream(line: &[u8]) -> u64 {
    let name = if line.starts_with(b"[") {
        line.starts_with(b"[pod/").then(|| scan::around(line, b"] ")).flatten().map(|(pod, _)| pod)
    } else {
        let (prefix, bracketed) = scan::around(line, b"[").unwrap_or((line, b""));
        let pid = Some(number::leading(bracketed)).filter(|(pid, rest)| !pid.is_empty() && rest.starts_with(b"]: "));
        let service = || {
            scan::around(prefix, b"| ")
                .map(|(name, _)| name.trim_ascii_end())
                .filter(|name| !name.contains(&b' ') && !name.contains(&b':'))
        };
        pid.map(|(pid, _)| pid).or_else(service)
    };
    name.map_or(0, |name| std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(name))
}
