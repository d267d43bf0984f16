//! What one line says.

use jitlens_model::{Call, Compilation, Compiler, InvalidationCause, Symbol, Trap};

pub enum Line {
    /// `by_xlog` tells the two sources of such lines apart, which may share a file.
    Task {
        row: Box<Compilation>,
        news: News,
        by_xlog: bool,
    },
    /// Its column gives its depth, and its words may give its compiler.
    Call {
        call: Call,
        column: usize,
        compiler: Option<Compiler>,
    },
    Trap(Trap),
}

#[derive(Clone, Copy, PartialEq)]
pub enum News {
    Began,
    Failed,
    NotEntrant(Option<(Symbol, InvalidationCause)>),
    Zombie,
}

impl Line {
    /// For the line of a JVM's very first compilation, whether `-Xlog` wrote it.
    pub fn first_of_jvm(&self) -> Option<bool> {
        match self {
            Line::Task { row, news: News::Began, by_xlog } if row.id?.number == 1 => Some(*by_xlog),
            _ => None,
        }
    }
}
