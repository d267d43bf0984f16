//! Graal's `compilations_*.csv`, which is separated by tabs and has no ids, stamps or outcomes.

use std::borrow::Cow;
use std::io::Read;
use std::sync::Mutex;

use jitlens_model::{
    Compilation, CompileKind, Compiler, Event, Names, Nanos, Outcome, Sink, Source, SourceKind, Topic,
};

use crate::damage::Damage;
use crate::{Cause, interner, number, scan};

const COLUMNS: [&str; 8] =
    ["bytecodeCount", "codeSize", "duration", "memoryUsed", "osr", "holder", "name", "signature"];
/// A hundred bytes to a row make ten million compilations.
const MOST_BYTES: u64 = 1 << 30;

pub fn is_statistics(head: &[u8]) -> bool {
    scan::contains(first_line(head), b"CompilationStatistics.bytecodeCount")
}

pub fn is_timeline(head: &[u8]) -> bool {
    let mut cells = first_line(head).split(|&byte| byte == b';').skip(1).peekable();
    cells.peek().is_some() && cells.all(|cell| cell.iter().all(u8::is_ascii_digit))
}

fn first_line(text: &[u8]) -> &[u8] {
    text.trim_ascii_start().split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii_end()
}

pub fn read(name: &str, text: impl Read, names: &Mutex<Names>, sink: &mut impl Sink) -> Result<(), Cause> {
    let mut bytes = Vec::new();
    if text.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_BYTES {
        return Err(Cause::Limit("it has over 1 GiB of Graal's statistics".to_owned()));
    }
    // Graal escapes with a backslash, and a spreadsheet that saves the file again doubles the quotes.
    let mut reader =
        csv::ReaderBuilder::new().delimiter(b'\t').escape(Some(b'\\')).flexible(true).from_reader(&bytes[..]);
    let header = reader.byte_headers().map_err(std::io::Error::from)?;
    // Each heading is a whole field declaration, whose package differs between releases.
    let place = |column: &str| {
        header.iter().position(|cell| cell.rsplit(|&byte| byte == b'.').next() == Some(column.as_bytes()))
    };
    let places: Vec<usize> = COLUMNS.into_iter().map_while(place).collect();
    let places: [usize; 8] =
        places.try_into().map_err(|_| Cause::Unsupported("Graal's statistics, without their tabs or some columns"))?;
    let mut damage = Damage::default();
    for record in reader.byte_records() {
        let record = record.map_err(std::io::Error::from)?;
        match compilation(places.map(|place| record.get(place).unwrap_or_default()), names) {
            Some(row) => sink.accept(Event::Compilation(Box::new(row))),
            None if record.iter().all(|cell| cell.trim_ascii().is_empty()) => {}
            None => damage.add(record.position().map_or(0, csv::Position::line)),
        }
    }
    let source = Source {
        name: name.to_owned(),
        kind: SourceKind::GraalStatistics,
        span: None,
        ends_early: false,
        damaged: damage.any(),
    };
    let gap = "Graal's statistics leave out what other compilers did, unless jitlens exported them.".to_owned();
    let gaps = [gap].into_iter().chain(damage.note(name, "unreadable row")).map(Event::JitGap);
    gaps.chain([Event::Records(Topic::Compilations), Event::Source(source), Event::End])
        .for_each(|event| sink.accept(event));
    Ok(())
}

fn compilation(cells: [&[u8]; 8], names: &Mutex<Names>) -> Option<Compilation> {
    let [bytecode, code, duration, memory, osr, holder, name, signature] = cells.map(<[u8]>::trim_ascii);
    let (bytecode, code, memory): (u32, u32, u64) =
        (number::unsigned(bytecode)?, number::unsigned(code)?, number::unsigned(memory)?);
    let duration = Nanos(number::scaled(duration, number::MILLISECOND)?);
    let [holder, name, signature]: [Cow<'_, str>; 3] =
        [holder.strip_prefix(b"L")?.strip_suffix(b";")?, name, signature].map(String::from_utf8_lossy);
    let method = interner::intern_method(names, &holder, &name, Some(&*signature).filter(|text| !text.is_empty()));
    let kind = if osr.eq_ignore_ascii_case(b"true") { CompileKind::Osr } else { CompileKind::Standard };
    // A row of zeros was still being compiled at the dump.
    let is_done = (code, duration, memory) != (0, Nanos::ZERO, 0);
    Some(Compilation {
        // Graal always takes memory, so a row without is one that jitlens exported from another compiler.
        compiler: (memory > 0 || !is_done).then_some(Compiler::Graal),
        tier: (memory > 0 || !is_done).then_some(4),
        duration: is_done.then_some(duration),
        // The layout has 0 for a size that is not known.
        bytecode_bytes: Some(bytecode).filter(|&bytes| bytes > 0),
        native_bytes: Some(code).filter(|&bytes| bytes > 0),
        compiler_bytes: Some(memory).filter(|&bytes| bytes > 0),
        ..Compilation::new(None, method, kind, if is_done { Outcome::Compiled } else { Outcome::Unfinished })
    })
}
