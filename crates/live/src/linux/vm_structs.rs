//! Finds the interpreter's code in a JVM's memory, through the table that HotSpot exports for debuggers.

use std::os::unix::fs::FileExt;

use jitlens_read::journal::Code;
use object::{Object, ObjectSymbol, ReadCache};

use super::process::JvmProcess;

/// The table has about a thousand entries.
const MOST_ENTRIES: u64 = 10_000;

/// It only reads, and does not stop the JVM. That takes the same permission as a debugger.
pub fn interpreter(jvm: &JvmProcess) -> Option<Code> {
    let (memory, library) = (jvm.process.mem().ok()?, ReadCache::new(jvm.open_library().ok()?));
    let elf = object::File::parse(&library).ok()?;
    let word = |address: u64| {
        let mut bytes = [0; 8];
        memory.read_exact_at(&mut bytes, address).ok().map(|()| u64::from_ne_bytes(bytes))
    };
    let exported = |name: &str| {
        let symbol = elf
            .dynamic_symbols()
            .find(|symbol| symbol.name().is_ok_and(|found| found.strip_prefix("gHotSpotVMStruct") == Some(name)))?;
        word(jvm.library.mapped.0.wrapping_add(symbol.address()))
    };
    let (table, stride) = (exported("s")?, exported("EntryArrayStride")?);
    let columns =
        ["TypeName", "FieldName", "Offset", "Address"].map(|column| exported(&format!("Entry{column}Offset")));
    let cell =
        |row: u64, column: usize| word(table.wrapping_add(row.wrapping_mul(stride)).wrapping_add(columns[column]?));
    let says = |address: Option<u64>, text: &str| {
        let mut bytes = vec![0; text.len() + 1];
        address.is_some_and(|address| memory.read_exact_at(&mut bytes, address).is_ok())
            && bytes.strip_suffix(b"\0") == Some(text.as_bytes())
    };
    let field = |owner: &str, name: &str, column: usize| {
        let mut rows = (0..MOST_ENTRIES).take_while(|&row| cell(row, 0).is_some_and(|name| name != 0));
        cell(rows.find(|&row| says(cell(row, 1), name) && says(cell(row, 0), owner))?, column)
    };
    let queue = word(field("AbstractInterpreter", "_code", 3)?).filter(|&queue| queue != 0)?;
    let start = word(queue.wrapping_add(field("StubQueue", "_stub_buffer", 2)?))?;
    Some((start, word(queue.wrapping_add(field("StubQueue", "_buffer_limit", 2)?))? as u32))
}
