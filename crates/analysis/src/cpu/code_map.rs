//! What lay at an address at a moment. Addresses are used again once code is freed, so the moment matters.

use jitlens_model::{CodeOwner, CompileId, Compiler, MethodId, Nanos, Run, Uptime};

/// A log's stamps are in milliseconds, and its clock is matched with the samples' to about that.
const SLACK: Nanos = Nanos::from_millis(3);

#[derive(Clone, Copy)]
pub struct Code {
    pub method: MethodId,
    pub id: Option<CompileId>,
    pub tier: Option<u8>,
    pub is_c1: bool,
}

struct Range {
    start: u64,
    end: u64,
    /// The highest end among this and the ranges before it, where a search backwards can stop.
    reach: u64,
    since: Uptime,
    code: Code,
}

pub struct CodeMap {
    ranges: Vec<Range>,
    interpreter: Option<(u64, u64)>,
    /// Also the code that was compiled before the inputs begin.
    pub has_all_code: bool,
}

impl CodeMap {
    pub fn new(run: &Run) -> CodeMap {
        let range = |start: u64, bytes: u32, since, code| Range {
            start,
            end: start.saturating_add(bytes.into()),
            reach: 0,
            since,
            code,
        };
        let logged = run.compilations.iter().filter_map(|row| {
            let (nmethod, is_c1) =
                (row.nmethod?, row.compiler == Some(Compiler::C1) || matches!(row.tier, Some(1..=3)));
            Some(range(
                nmethod.address,
                nmethod.bytes,
                row.ready()?,
                Code { method: row.method, id: row.id, tier: row.tier, is_c1 },
            ))
        });
        let (mut ranges, mut interpreter, mut has_list): (Vec<Range>, _, _) = (logged.collect(), None, false);
        for found in run.resident_code.iter() {
            let CodeOwner::Nmethod { id, tier, method } = found.owner else {
                interpreter = Some((found.address, found.address.saturating_add(found.bytes.into())));
                continue;
            };
            let known = [false, true].into_iter().find_map(|osr| run.compilation(CompileId { number: id, osr }));
            let code =
                Code { method, id: known.and_then(|row| row.id), tier: Some(tier), is_c1: (1..=3).contains(&tier) };
            ranges.push(range(
                found.address,
                found.bytes,
                known.and_then(|row| row.ready()).unwrap_or(found.seen),
                code,
            ));
            has_list = true;
        }
        ranges.sort_by_key(|range| range.start);
        ranges.iter_mut().fold(0, |reach, range| {
            range.reach = range.end.max(reach);
            range.reach
        });
        let from_start = run.span().is_some_and(|(first, _)| first.0 < Nanos::from_millis(100));
        CodeMap { has_all_code: has_list || from_start && !ranges.is_empty(), ranges, interpreter }
    }

    pub fn knows_interpreter(&self) -> bool {
        self.interpreter.is_some()
    }

    pub fn is_interpreter(&self, address: u64) -> bool {
        self.interpreter.is_some_and(|(start, end)| (start..end).contains(&address))
    }

    /// The newest code that was there by then; or else the first that was found there later.
    pub fn find(&self, address: u64, at: Uptime) -> Option<Code> {
        let before = self.ranges[..self.ranges.partition_point(|range| range.start <= address)].iter().rev();
        let holding = before.take_while(|range| range.reach > address).filter(|range| range.end > address);
        holding.min_by_key(|range| (range.since > at + SLACK, (range.since - at).abs())).map(|range| range.code)
    }
}
