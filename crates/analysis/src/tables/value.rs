//! A cell of a table.

use std::borrow::Cow;

use jitlens_model::{MethodName, Nanos, Uptime};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Flag,
    Integer,
    Real,
    Text,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["boolean", "integer", "double", "text"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub enum Value<'a> {
    Unknown,
    Flag(bool),
    Integer(i64),
    Real(f64),
    Text(Cow<'a, str>),
}

macro_rules! values {
    ($($type:ty: $from:pat_param => $value:expr;)*) => {$(
        impl<'a> From<$type> for Value<'a> {
            fn from($from: $type) -> Value<'a> {
                $value
            }
        }
    )*};
}

values! {
    bool: flag => Value::Flag(flag);
    u8: number => Value::Integer(number.into());
    i32: number => Value::Integer(number.into());
    u32: number => Value::Integer(number.into());
    u64: number => number.try_into().map_or(Value::Unknown, Value::Integer);
    usize: number => (number as u64).into();
    f64: number => Value::Real(number);
    Nanos: time => Value::Real(time.millis());
    Uptime: at => at.0.into();
    &'a str: text => Value::Text(text.into());
    String: text => Value::Text(text.into());
    MethodName<'a>: method => [method.class, "::", method.name].concat().into();
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Value<'a> {
        value.map_or(Value::Unknown, Into::into)
    }
}

/// An enum's name as the JSON has it.
pub fn word(variant: impl serde::Serialize) -> Option<String> {
    serde_json::to_value(variant).ok()?.as_str().map(str::to_owned)
}
