//! Gives each inlining line to a compilation. The line does not say which, so this goes by the compiler's wording and
//! by order, which is exact as long as each compiler works on one method at a time.

use jitlens_model::{Call, CallIndex, Compilation, Compiler, Decisions};

#[derive(Default)]
pub struct Trees {
    /// The compilations that C1 and the top tier began last.
    open: [Option<Open>; 2],
    /// Whose line was the last, whether of a compilation or of a call.
    last: usize,
    /// Lines in words that both compilers use, at the start of a block whose compiler is not yet clear.
    unclear: Vec<(Call, usize)>,
    in_block: bool,
    pub seen: bool,
    /// Trees that were given up, since they hold lines that cannot be theirs.
    pub given_up: u64,
}

struct Open {
    row: Compilation,
    calls: Vec<Call>,
    /// The columns of the calls that the next one may lie within.
    path: Vec<(usize, CallIndex)>,
    is_mixed: bool,
    /// C2 prints a tree in one piece, so a second piece is another thread's.
    is_closed: bool,
}

impl Trees {
    /// Gives the compiler's compilation before this one, with its tree.
    pub fn begin(&mut self, row: &Compilation) -> Option<Compilation> {
        self.place_unclear();
        let side = usize::from(row.compiler != Some(Compiler::C1));
        (self.last, self.in_block) = (side, false);
        if let Some(top) = &mut self.open[1] {
            top.is_closed = !top.calls.is_empty();
        }
        let open = Open { row: row.clone(), calls: Vec::new(), path: Vec::new(), is_mixed: false, is_closed: false };
        self.open[side].replace(open).and_then(|ended| self.close(ended))
    }

    pub fn call(&mut self, call: Call, column: usize, compiler: Option<Compiler>) {
        self.seen = true;
        self.unclear.push((call, column));
        if let Some(compiler) = compiler {
            (self.last, self.in_block) = (usize::from(compiler != Compiler::C1), true);
        }
        if self.in_block {
            self.place_unclear();
        }
    }

    fn place_unclear(&mut self) {
        for (call, column) in self.unclear.drain(..) {
            let Some(open) = &mut self.open[self.last] else { continue };
            open.path.truncate(open.path.partition_point(|&(outer, _)| outer < column));
            let parent = open.path.last().map(|&(_, parent)| parent);
            let caller_bytes = parent.map_or(open.row.bytecode_bytes, |parent| open.calls[parent.get()].callee_bytes);
            open.is_mixed |=
                open.is_closed || parent.is_none() && caller_bytes.is_some_and(|bytes| call.bci as u32 >= bytes);
            open.path.push((column, CallIndex::new(open.calls.len())));
            open.calls.push(Call { parent, ..call });
        }
    }

    fn close(&mut self, Open { row, calls, is_mixed, .. }: Open) -> Option<Compilation> {
        self.given_up += u64::from(is_mixed);
        let decisions = Some(Box::new(Decisions { calls: Some(calls), ..Decisions::default() }));
        (self.seen && !is_mixed).then_some(Compilation { decisions, ..row })
    }

    pub fn finish(&mut self) -> Vec<Compilation> {
        self.place_unclear();
        std::mem::take(&mut self.open).into_iter().flatten().filter_map(|open| self.close(open)).collect()
    }
}
