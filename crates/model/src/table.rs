//! Rows that may be unknown.

use std::hash::Hash;
use std::ops::{Deref, DerefMut};

use hashbrown::HashMap;

/// The rows of one kind of event. It derefs to a slice, which is empty both when nothing happened and when no input
/// records such events: ask [`Table::known`] before reporting a count.
#[derive(Clone, Debug, PartialEq)]
pub struct Table<T> {
    rows: Vec<T>,
    known: bool,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { rows: Vec::new(), known: false }
    }
}

impl<T> Table<T> {
    /// The rows, if some input records this kind of event.
    pub fn known(&self) -> Option<&[T]> {
        self.known.then_some(&self.rows)
    }

    pub(crate) fn set_known(&mut self) {
        self.known = true;
    }

    pub(crate) fn adopt(&mut self, rows: Vec<T>) {
        *self = Table { rows, known: true };
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.rows.reserve(more);
    }

    pub(crate) fn push(&mut self, row: T) {
        self.known = true;
        self.rows.push(row);
    }

    /// Gives up the rows, and makes `into` known if this table is.
    pub(crate) fn into_rows_for(self, into: &mut Table<T>) -> Vec<T> {
        into.known |= self.known;
        self.rows
    }

    /// Adds those of another source's rows that are `new`, or all if this table is unknown.
    pub(crate) fn extend_where(&mut self, other: Table<T>, new: impl Fn(&T) -> bool) {
        if self.known {
            self.rows.extend(other.rows.into_iter().filter(new));
        } else {
            *self = other;
        }
    }

    /// Adds another source's rows. The nth row with some key there is the nth row with that key here.
    pub(crate) fn unite<K: Hash + Eq>(&mut self, other: Table<T>, key: impl Fn(&T) -> K) {
        let rows = other.into_rows_for(self);
        if self.rows.is_empty() {
            self.rows = rows;
        } else if !rows.is_empty() {
            let mut unmatched = HashMap::<K, usize>::new();
            self.rows.iter().for_each(|row| *unmatched.entry(key(row)).or_default() += 1);
            self.rows.extend(rows.into_iter().filter(|row| match unmatched.get_mut(&key(row)) {
                Some(left @ 1..) => {
                    *left -= 1;
                    false
                }
                _ => true,
            }));
        }
    }
}

impl<T> Deref for Table<T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &self.rows
    }
}

impl<T> DerefMut for Table<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.rows
    }
}
