//! The JVM's own events, and the attributes that they share with a task. Each gives `None` for a torn tag.

use jitlens_model::{
    CodeCacheLevel, Compilation, CompileId, CompileKind, Compiler, DependencyFailure, Frame, Invalidation,
    InvalidationCause, Nmethod, Outcome, Trap, Unload, Uptime,
};

use super::record::Record;
use super::spelling::Speller;
use super::tag::{self, Attributes};
use crate::number;

/// Reads a `task_queued`, a `task` or an `nmethod`, and gives its stamp too.
pub fn compilation(attributes: Attributes<'_>, speller: &mut Speller<'_>) -> Option<(Box<Compilation>, Uptime)> {
    let (mut number, mut kind, mut method, mut stamp) = (None, CompileKind::Standard, None, None);
    let (mut tier, mut compiler, mut osr_bci, mut blocking) = (None, None, None, false);
    let (mut bytes, mut invocations, mut backedges) = (None, None, Some(0));
    let (mut address, mut size, mut instructions, mut stubs) = (None, None, None::<u32>, None::<u32>);
    for (key, value) in attributes {
        match key {
            b"compile_id" => number = number::unsigned(value),
            b"compile_kind" if value == b"osr" => kind = CompileKind::Osr,
            b"compile_kind" => kind = CompileKind::NativeWrapper,
            b"compiler" => compiler = Compiler::from_name(value),
            b"level" => tier = number::unsigned(value),
            b"method" => method = speller.method(value),
            b"bytes" => bytes = number::unsigned(value),
            b"count" => invocations = number::unsigned(value),
            b"backedge_count" => backedges = number::unsigned(value),
            b"osr_bci" => osr_bci = number::unsigned(value),
            b"blocking" => blocking = true,
            b"address" => address = number::hexadecimal(value),
            b"size" => size = number::unsigned(value),
            b"insts_offset" => instructions = number::unsigned(value),
            b"stub_offset" => stubs = number::unsigned(value),
            b"stamp" => {
                stamp = tag::stamp(value);
                break;
            }
            _ => {}
        }
    }
    // The stamp comes after the rest, so with it the absence of an attribute means something.
    let stamp = stamp?;
    let id = CompileId { number: number?, osr: kind == CompileKind::Osr };
    let instruction_bytes = stubs.zip(instructions).and_then(|(stubs, instructions)| stubs.checked_sub(instructions));
    let wrapper = kind == CompileKind::NativeWrapper;
    let row = Compilation {
        tier: if wrapper { Some(0) } else { tier },
        compiler: compiler.filter(|_| !wrapper),
        osr_bci,
        blocking,
        invocations,
        backedges,
        bytecode_bytes: bytes,
        native_bytes: size,
        nmethod: address.zip(size).map(|(address, bytes)| Nmethod {
            address,
            bytes,
            installed: Some(stamp),
            instruction_bytes,
        }),
        ..Compilation::new(Some(id), method?, kind, Outcome::Queued)
    };
    Some((Box::new(row), stamp))
}

pub fn task_queued(attributes: Attributes<'_>, speller: &mut Speller<'_>) -> Option<Record> {
    let (mut row, stamp) = compilation(attributes, speller)?;
    row.queued = Some(stamp);
    Some(Record::Queued(row))
}

pub fn nmethod(attributes: Attributes<'_>, speller: &mut Speller<'_>) -> Option<Record> {
    let (mut row, _) = compilation(attributes, speller)?;
    row.outcome = Outcome::Compiled;
    Some(Record::Nmethod(row))
}

fn compile_id(attributes: Attributes<'_>) -> Option<CompileId> {
    Some(CompileId { number: attributes.number(b"compile_id")?, osr: attributes.get(b"compile_kind") == Some(b"osr") })
}

pub fn trap(attributes: Attributes<'_>, speller: &mut Speller<'_>) -> Option<Record> {
    let trap = Trap {
        at: Some(attributes.stamp()?),
        compilation: compile_id(attributes)?,
        reason: speller.text(attributes.get(b"reason")?)?,
        action: speller.text(attributes.get(b"action")?)?,
        frames: Vec::new(),
    };
    Some(Record::Trap { thread: attributes.number(b"thread"), trap })
}

pub fn frame(attributes: Attributes<'_>, speller: &mut Speller<'_>) -> Option<Frame> {
    Some(Frame { bci: number::signed(attributes.get(b"bci")?)?, method: speller.method(attributes.get(b"method")?)? })
}

pub fn not_entrant(attributes: Attributes<'_>, speller: &mut Speller<'_>) -> Option<Record> {
    // Up to JDK 19, code that no frame uses any more becomes a zombie, logged under the same tag.
    if attributes.get(b"zombie").is_some() {
        return unloaded(attributes);
    }
    let reason = attributes.get(b"reason");
    let invalidation = Invalidation {
        at: Some(attributes.stamp()?),
        compilation: compile_id(attributes)?,
        reason: reason.and_then(|reason| speller.text(reason)),
        cause: reason.map(InvalidationCause::from_reason),
        dependency: None,
    };
    Some(Record::NotEntrant { thread: attributes.number(b"thread"), invalidation })
}

pub fn unloaded(attributes: Attributes<'_>) -> Option<Record> {
    Some(Record::Unload(Unload { at: Some(attributes.stamp()?), compilation: Some(compile_id(attributes)?) }))
}

pub fn dependency_failed(attributes: Attributes<'_>, speller: &mut Speller<'_>) -> Option<Record> {
    Some(Record::DependencyFailure(DependencyFailure {
        at: attributes.stamp(),
        kind: speller.text(attributes.get(b"type")?)?,
        context: attributes.get(b"ctxk").and_then(|class| speller.class(class)),
        witness: attributes.get(b"witness").and_then(|class| speller.class(class)),
    }))
}

pub fn code_cache(attributes: Attributes<'_>, at: Uptime, full: bool) -> Option<CodeCacheLevel> {
    let (mut free_bytes, mut nmethods) = (None, None);
    for (key, value) in attributes {
        match key {
            b"nmethods" => nmethods = number::unsigned(value),
            b"free_code_cache" => free_bytes = number::unsigned(value),
            _ => {}
        }
    }
    Some(CodeCacheLevel { at, free_bytes: free_bytes?, nmethods, full })
}
