//! Finds the probes in `libjvm.so`, and where each has its arguments.

use std::io::{Read, Seek};

use object::{Object, ObjectSection, ObjectSegment, ReadCache};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    // Ends come first. Probes are attached in this order, so nothing is seen to begin and then missed at its end.
    CompileEnd,
    Load,
    Unload,
    GcEnd,
    PoolEnd,
    SafepointEnd,
    CompileBegin,
    PoolBegin,
    GcBegin,
    Operation,
    SafepointBegin,
}

/// Each probe's name, how many of its arguments we read, and how many strings those start with.
pub const PROBES: [(Probe, &str, usize, u32); 11] = [
    (Probe::CompileEnd, "method__compile__end", 9, 4),
    (Probe::Load, "compiled__method__load", 8, 3),
    (Probe::Unload, "compiled__method__unload", 0, 0),
    (Probe::GcEnd, "gc__end", 0, 0),
    (Probe::PoolEnd, "mem__pool__gc__end", 7, 2),
    (Probe::SafepointEnd, "safepoint__end", 0, 0),
    (Probe::CompileBegin, "method__compile__begin", 0, 0),
    (Probe::PoolBegin, "mem__pool__gc__begin", 7, 2),
    (Probe::GcBegin, "gc__begin", 1, 0),
    (Probe::Operation, "vmops__begin", 2, 1),
    (Probe::SafepointBegin, "safepoint__begin", 0, 0),
];

impl Probe {
    pub fn is_of_jit(self) -> bool {
        matches!(self, Probe::CompileBegin | Probe::CompileEnd | Probe::Load | Probe::Unload)
    }
}

/// As `struct argument` in probe.c.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Argument {
    value: i64,
    place: u32,
    register_offset: u32,
    bytes: u32,
    unused: u32,
}

/// As `struct site` in probe.c.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Layout {
    probe: u32,
    strings: u32,
    arguments: [Argument; 9],
}

pub struct Site {
    pub probe: Probe,
    pub file_offset: u64,
    pub layout: Layout,
}

impl Site {
    /// It then only says that it was reached.
    pub fn leave_out_arguments(&mut self) {
        self.layout = Layout { probe: self.layout.probe, ..Layout::default() };
    }
}

/// The sites of all of [`PROBES`], in that order. Gives the reason if any of them cannot be used.
pub fn sites(library: impl Read + Seek) -> Result<Vec<Site>, &'static str> {
    const ABSENT: &str = "this JDK was built without probes; Temurin's and those of Debian and Fedora have them";
    let cache = ReadCache::new(library);
    let elf = object::File::parse(&cache).map_err(|_| "libjvm.so cannot be read")?;
    let section = elf.section_by_name(".note.stapsdt").filter(|section| section.size() < 16 << 20).ok_or(ABSENT)?;
    if elf.architecture() != object::Architecture::X86_64 {
        return Err("jitlens reads probes only on x86-64");
    }
    let file_offset = |address: u64| {
        elf.segments().find_map(|segment| {
            let (offset, size) = segment.file_range();
            address.checked_sub(segment.address()).filter(|&within| within < size)?.checked_add(offset)
        })
    };
    let notes: Vec<_> = notes(section.data().map_err(|_| ABSENT)?).collect();
    let mut sites = Vec::new();
    for (probe, name, count, strings) in PROBES {
        let before = sites.len();
        for &(address, _, arguments) in notes.iter().filter(|note| note.1 == name) {
            let mut layout = Layout { probe: probe as u32, strings, ..Layout::default() };
            let mut given = arguments.split(' ');
            for slot in &mut layout.arguments[..count] {
                *slot = given
                    .next()
                    .and_then(argument)
                    .ok_or("a probe keeps an argument in a place that jitlens cannot read")?;
            }
            sites.push(Site { probe, file_offset: file_offset(address).ok_or(ABSENT)?, layout });
        }
        if sites.len() == before {
            return Err(ABSENT);
        }
    }
    Ok(sites)
}

/// Each note's address, its probe's name, and its arguments.
fn notes(mut bytes: &[u8]) -> impl Iterator<Item = (u64, &str, &str)> {
    std::iter::from_fn(move || {
        let (sizes, _) = bytes.split_off(..12)?.as_chunks::<4>();
        let [owner, content] = [sizes[0], sizes[1]].map(|size| (u32::from_le_bytes(size) as usize).next_multiple_of(4));
        // Its address, the address of a base for prelinking, and that of a semaphore, which HotSpot does not use.
        let (addresses, texts) = bytes.split_off(..owner + content)?.get(owner..)?.split_at_checked(24)?;
        let mut texts = texts.split(|&byte| byte == 0).skip(1).map(|text| str::from_utf8(text).unwrap_or_default());
        Some((u64::from_le_bytes(*addresses.first_chunk()?), texts.next()?, texts.next()?))
    })
}

/// `8@%rsi`, `-4@$1` or `1@37(%r14)`, in the assembler's words.
fn argument(text: &str) -> Option<Argument> {
    let (size, operand) = text.split_once('@')?;
    let bytes = size.trim_start_matches('-').parse().ok().filter(|bytes| [1, 2, 4, 8].contains(bytes))?;
    let (place, value, register) = match (operand.strip_prefix('$'), operand.split_once("(%")) {
        (Some(constant), _) => (0, constant, None),
        (None, None) => (1, "", Some(operand.strip_prefix('%')?)),
        (None, Some((offset, register))) => (2, offset, Some(register.strip_suffix(')')?)),
    };
    let value = if value.is_empty() { 0 } else { value.parse().ok()? };
    Some(Argument { value, place, register_offset: register.map_or(Some(0), register_offset)?, bytes, unused: 0 })
}

/// Within the kernel's `struct pt_regs`.
fn register_offset(name: &str) -> Option<u32> {
    const ORDER: [&str; 20] = [
        "r15", "r14", "r13", "r12", "bp", "bx", "r11", "r10", "r9", "r8", "ax", "cx", "dx", "si", "di", "", "", "", "",
        "sp",
    ];
    let is_it = |whole: &&str| match whole.as_bytes() {
        [] => false,
        [b'r', ..] => name.trim_end_matches(['d', 'w', 'b']) == *whole,
        [first, last] => {
            let low_byte = if *last == b'x' { format!("{}l", char::from(*first)) } else { format!("{whole}l") };
            name == low_byte || name.strip_prefix(['r', 'e']).unwrap_or(name) == *whole
        }
        _ => false,
    };
    ORDER.iter().position(is_it).map(|index| index as u32 * 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_constants_registers_or_memory() {
        let parts =
            |text| argument(text).map(|found| (found.place, found.value, found.register_offset / 8, found.bytes));
        assert_eq!(
            ["1@$1", "-4@%r11d", "1@%dil", "1@%al"].map(parts),
            [(0, 1, 0, 1), (1, 0, 6, 4), (1, 0, 14, 1), (1, 0, 10, 1)].map(Some)
        );
        assert_eq!(["8@-88(%rbp)", "8@(%rsp)"].map(parts), [(2, -88, 4, 8), (2, 0, 19, 8)].map(Some));
        assert_eq!(["8@8(%rax,%rbx,8)", "8@flag(%rip)", "1@%ah", "3@%eax"].map(parts), [None; 4]);
    }
}
