//! Makes a report's JSON small while it is written. `data.js` undoes it.
//!
//! The result is a list of texts and the value. In the value, a string is its position in that list, in base 36. An
//! object is the list of its values that are not null, and then `$` with the position of its shape: a list of each
//! key and whether it has a value.

use std::cell::RefCell;
use std::io::{self, Write};

use hashbrown::HashMap;
use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter};

pub fn pack(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let json = RefCell::default();
    let mut packer = Packer { json: &json, texts: Texts::default(), start: 0, shapes: Vec::new(), open: Vec::new() };
    value.serialize(&mut serde_json::Serializer::with_formatter(Appender(&json), &mut packer))?;
    Ok([b"[[", packer.texts.list.as_slice(), b"],", &json.borrow(), b"]"].concat())
}

#[derive(Default)]
struct Texts {
    positions: HashMap<Vec<u8>, u32>,
    list: Vec<u8>,
}

impl Texts {
    fn position(&mut self, json: &[u8]) -> u32 {
        let next = self.positions.len() as u32;
        *self.positions.entry_ref(json).or_insert_with(|| {
            self.list.extend((next > 0).then_some(b','));
            for &byte in json {
                // In JSON a `<` stands only within a string, and no other character can end the page's element.
                if byte == b'<' { self.list.extend(b"\\u003c") } else { self.list.push(byte) }
            }
            next
        })
    }
}

struct Appender<'j>(&'j RefCell<Vec<u8>>);

impl Write for Appender<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Lets the serializer write each string, key and null as usual, and then takes it back out.
struct Packer<'j> {
    json: &'j RefCell<Vec<u8>>,
    texts: Texts,
    /// Where the string that is being written begins.
    start: usize,
    /// Those of the open objects, end to end.
    shapes: Vec<u8>,
    open: Vec<Object>,
}

struct Object {
    shape_start: usize,
    is_at_key: bool,
}

fn push_position(json: &mut Vec<u8>, position: u32) {
    if position >= 36 {
        push_position(json, position / 36);
    }
    json.extend(char::from_digit(position % 36, 36).map(|digit| digit as u8));
}

impl Formatter for &mut Packer<'_> {
    /// Microseconds are as fine as a report gets, and most numbers are whole.
    fn write_f64<W: Write + ?Sized>(&mut self, out: &mut W, number: f64) -> io::Result<()> {
        match (number * 1e6).round() / 1e6 {
            whole if whole.fract() == 0. && whole.abs() < 1e15 => CompactFormatter.write_i64(out, whole as i64),
            rounded => CompactFormatter.write_f64(out, rounded),
        }
    }

    fn begin_string<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.start = self.json.borrow().len();
        out.write_all(b"\"")
    }

    fn end_string<W: Write + ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        let json = &mut *self.json.borrow_mut();
        json.push(b'"');
        if self.open.last_mut().is_some_and(|object| std::mem::take(&mut object.is_at_key)) {
            self.shapes.extend_from_slice(&json[self.start..]);
            json.truncate(self.start);
        } else {
            let position = self.texts.position(&json[self.start..]);
            json.truncate(self.start + 1);
            push_position(json, position);
            json.push(b'"');
        }
        Ok(())
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open.push(Object { shape_start: self.shapes.len(), is_at_key: false });
        self.shapes.push(b'[');
        out.write_all(b"[")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, _: &mut W, is_first: bool) -> io::Result<()> {
        self.shapes.extend_from_slice(if is_first { b"[" } else { b",[" });
        self.open.last_mut().into_iter().for_each(|object| object.is_at_key = true);
        Ok(())
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        Ok(())
    }

    fn end_object_value<W: Write + ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        let json = &mut *self.json.borrow_mut();
        let rest = json.strip_suffix(b"null").map(<[u8]>::len);
        match rest {
            Some(rest) => json.truncate(rest),
            None => json.push(b','),
        }
        self.shapes.extend_from_slice(if rest.is_some() { b",0]" } else { b",1]" });
        Ok(())
    }

    fn end_object<W: Write + ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        let (start, json) = (self.open.pop().map_or(0, |object| object.shape_start), &mut *self.json.borrow_mut());
        self.shapes.push(b']');
        json.extend(b"\"$");
        push_position(json, self.texts.position(&self.shapes[start..]));
        json.extend(b"\"]");
        self.shapes.truncate(start);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn texts_and_shapes_are_listed_once_and_null_fields_left_out() {
        let value =
            json!([{"a": "</p>", "b": null}, {"a": {}, "b": [null, 2.0, 0.12345678]}, {"a": "</p>", "b": null}]);
        let texts = r#"["\u003c/p>",[["a",1],["b",0]],[],[["a",1],["b",1]]]"#;
        let packed = r#"[["0","$1"],[["$2"],[null,2,0.123457],"$3"],["0","$1"]]"#;
        assert_eq!(String::from_utf8(super::pack(&value).unwrap()).unwrap(), format!("[{texts},{packed}]"));
    }
}
