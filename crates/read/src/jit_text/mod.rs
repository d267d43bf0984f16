//! The JIT's lines of text: `-XX:+PrintCompilation` and `-XX:+PrintInlining`, and `-Xlog` with the tags
//! `jit+compilation`, `jit+inlining` and `deoptimization`.
//!
//! They tell when a compilation began and whether it failed, but not when it ended. They have no descriptors, and an
//! inlining line does not say which compilation it is of.

mod assembler;
mod line;
mod parser;
mod trees;

pub use assembler::Assembler;
pub use line::Line;
pub use parser::Parser;
