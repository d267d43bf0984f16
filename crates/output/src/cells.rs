//! A row struct as a flat list of named cells, so that its `Serialize` is the one description of its columns.
//!
//! A row is a struct of plain values and of such structs, or a tuple of those. Lists within it are no columns, and are left out.

use std::fmt::{self, Write};

use serde::Serialize;
use serde::ser::{self, Impossible};

pub enum Cell<'a> {
    Unknown,
    Flag(bool),
    Integer(i128),
    Decimal(f64),
    Text(&'a str),
}

/// Calls `take` with each column's name and value, in order.
pub fn each(row: &impl Serialize, scratch: &mut String, take: impl FnMut(&'static str, Cell<'_>)) -> fmt::Result {
    row.serialize(&mut Cells { column: "", scratch, take })
}

struct Cells<'s, F> {
    column: &'static str,
    scratch: &'s mut String,
    take: F,
}

impl<F: FnMut(&'static str, Cell<'_>)> Cells<'_, F> {
    fn cell(&mut self, cell: Cell<'_>) -> fmt::Result {
        (self.take)(self.column, cell);
        Ok(())
    }
}

macro_rules! cells {
    ($($method:ident($($argument:tt: $type:ty),*) => $cell:expr;)*) => {$(
        fn $method(self, $($argument: $type),*) -> fmt::Result {
            self.cell($cell)
        }
    )*};
}

macro_rules! no_cells {
    ($($method:ident($($type:ty),*) -> $result:ty;)*) => {$(
        fn $method(self, $(_: $type),*) -> Result<$result, fmt::Error> {
            Err(fmt::Error)
        }
    )*};
}

impl<F: FnMut(&'static str, Cell<'_>)> ser::Serializer for &mut Cells<'_, F> {
    type Ok = ();
    type Error = fmt::Error;
    type SerializeSeq = LeftOut;
    type SerializeTuple = Self;
    type SerializeStruct = Self;
    type SerializeTupleStruct = Impossible<(), fmt::Error>;
    type SerializeTupleVariant = Impossible<(), fmt::Error>;
    type SerializeMap = Impossible<(), fmt::Error>;
    type SerializeStructVariant = Impossible<(), fmt::Error>;

    cells! {
        serialize_bool(value: bool) => Cell::Flag(value);
        serialize_i8(value: i8) => Cell::Integer(value.into());
        serialize_i16(value: i16) => Cell::Integer(value.into());
        serialize_i32(value: i32) => Cell::Integer(value.into());
        serialize_i64(value: i64) => Cell::Integer(value.into());
        serialize_u8(value: u8) => Cell::Integer(value.into());
        serialize_u16(value: u16) => Cell::Integer(value.into());
        serialize_u32(value: u32) => Cell::Integer(value.into());
        serialize_u64(value: u64) => Cell::Integer(value.into());
        serialize_f32(value: f32) => Cell::Decimal(value.into());
        serialize_f64(value: f64) => Cell::Decimal(value);
        serialize_char(value: char) => Cell::Text(value.encode_utf8(&mut [0; 4]));
        serialize_str(value: &str) => Cell::Text(value);
        serialize_none() => Cell::Unknown;
        serialize_unit() => Cell::Unknown;
        serialize_unit_variant(_: &'static str, _: u32, variant: &'static str) => Cell::Text(variant);
    }

    no_cells! {
        serialize_bytes(&[u8]) -> ();
        serialize_unit_struct(&'static str) -> ();
        serialize_map(Option<usize>) -> Self::SerializeMap;
        serialize_tuple_struct(&'static str, usize) -> Self::SerializeTupleStruct;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> Self::SerializeTupleVariant;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> Self::SerializeStructVariant;
    }

    fn collect_str<T: fmt::Display + ?Sized>(self, value: &T) -> fmt::Result {
        self.scratch.clear();
        write!(self.scratch, "{value}")?;
        (self.take)(self.column, Cell::Text(self.scratch));
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> fmt::Result {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> fmt::Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, _: &str, value: &T) -> fmt::Result {
        value.serialize(self)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<LeftOut, fmt::Error> {
        Ok(LeftOut)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, fmt::Error> {
        Ok(self)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self, fmt::Error> {
        Ok(self)
    }
}

impl<F: FnMut(&'static str, Cell<'_>)> ser::SerializeStruct for &mut Cells<'_, F> {
    type Ok = ();
    type Error = fmt::Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, column: &'static str, value: &T) -> fmt::Result {
        self.column = column;
        value.serialize(&mut **self)
    }

    fn end(self) -> fmt::Result {
        Ok(())
    }
}

impl<F: FnMut(&'static str, Cell<'_>)> ser::SerializeTuple for &mut Cells<'_, F> {
    type Ok = ();
    type Error = fmt::Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, part: &T) -> fmt::Result {
        part.serialize(&mut **self)
    }

    fn end(self) -> fmt::Result {
        Ok(())
    }
}

struct LeftOut;

impl ser::SerializeSeq for LeftOut {
    type Ok = ();
    type Error = fmt::Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, _: &T) -> fmt::Result {
        Ok(())
    }

    fn end(self) -> fmt::Result {
        Ok(())
    }
}
