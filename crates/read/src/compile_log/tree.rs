//! Builds a compilation's inlining tree from the order in which the compiler logs its work.
//!
//! The usual order is `bc`, `call`, a verdict, and for an inlined call a nested `parse`. The exceptions:
//! - A virtual call or a method-handle call is logged once as declared, without a verdict, and again for each target
//!   that the compiler found. The first target takes the declared call's place.
//! - With two targets, both verdicts come before either body, and the bodies come in reverse.
//! - A late inline comes after the root `parse` has closed, with a path of frames that leads to its site.

use jitlens_model::{Call, CallIndex, Frame, MethodId, Receiver, Symbol, Verdict};

use super::ids::Method;

/// Compilers stop near 15 levels, and at 100 for forced inlining, unless told otherwise.
const MOST_DEPTH: usize = 1000;

/// A method has room for fewer calls in its 64 KiB of bytecode.
const MOST_CALLS_IN_BODY: usize = 1 << 15;

/// A method that is being parsed: the root, or the body of an inlined call.
#[derive(Clone, Copy)]
struct Body {
    call: Option<CallIndex>,
    method: MethodId,
}

#[derive(Clone, Copy, Default)]
struct Links {
    newest_child: Option<CallIndex>,
    older_sibling: Option<CallIndex>,
    parsed: bool,
}

/// A site that the compiler has come back to.
#[derive(Clone, Copy)]
struct LateSite {
    body: Body,
    bci: i32,
    method: MethodId,
}

#[derive(Default)]
pub struct Tree {
    calls: Vec<Call>,
    links: Vec<Links>,
    root_links: Links,
    root: Option<MethodId>,
    open: Vec<Body>,
    late: Option<LateSite>,
    /// JDK 8 logs a late call and its verdict before it says where the site is.
    homeless: Option<Call>,
    /// The compiler met a failure, so a new parse of the root is a new attempt.
    failed: bool,
}

impl Tree {
    pub fn clear(&mut self) {
        self.calls.clear();
        self.links.clear();
        self.open.clear();
        (self.root_links, self.root, self.late, self.homeless, self.failed) =
            (Links::default(), None, None, None, false);
    }

    /// `None` if the compiler logged no parsing.
    pub fn calls(&self) -> Option<Vec<Call>> {
        self.root.map(|_| self.calls.clone())
    }

    /// The method whose bytecode at `bci` the compiler is working on.
    pub fn method_at(&self, bci: i32) -> Option<MethodId> {
        let late = self.late.filter(|late| late.bci == bci).map(|late| late.body);
        self.open.last().copied().or(late).map(|body| body.method)
    }

    pub fn note_failure(&mut self) {
        self.failed = true;
    }

    /// Whether a parse of `method` now would begin an attempt at the whole compilation.
    pub fn begins_attempt(&self, method: MethodId) -> bool {
        self.root.is_none_or(|root| self.failed && self.open.is_empty() && root == method)
    }

    pub fn begin_attempt(&mut self, method: MethodId) {
        self.clear();
        self.root = Some(method);
        self.open.push(Body { call: None, method });
    }

    #[inline]
    pub fn call(&mut self, bci: i32, callee: Method, count: Option<u32>, receivers: [Option<Receiver>; 2]) {
        let mut call = new_call(callee, count, receivers);
        let Some((body, bci)) = self.site(bci) else {
            self.homeless = Some(call);
            return;
        };
        call.late = self.open.is_empty();
        self.place(body, bci, call);
    }

    #[inline]
    fn place(&mut self, body: Body, bci: i32, mut call: Call) -> CallIndex {
        (call.parent, call.bci) = (body.call, bci);
        let late_method = self.late.filter(|_| call.late).map(|late| late.method);
        // A late target takes the place of the call that was waiting for it.
        let waiting =
            late_method.and_then(|method| self.find(body, |old, parsed| is_call(old, bci, method) && !parsed));
        let newest = if call.late { self.find(body, |old, _| old.bci == bci) } else { self.newest_at(body, bci) };
        if let Some(old) = waiting.or(newest) {
            let previous = &mut self.calls[old.get()];
            if call.receivers[0].is_none() {
                call.receivers = previous.receivers;
            }
            if waiting.is_some() || previous.verdict == Verdict::Unknown {
                *previous = call;
                return old;
            }
            // The virtual call that was left for other receivers is what has now found a target.
            previous.virtual_fallback &= !call.late;
        }
        let index = CallIndex::new(self.calls.len());
        let older_sibling = self.links_of(body.call).newest_child.replace(index);
        self.calls.push(call);
        self.links.push(Links { older_sibling, ..Links::default() });
        index
    }

    #[inline]
    pub fn verdict(&mut self, bci: i32, verdict: Verdict, reason: Option<Symbol>) {
        if let Some(call) = self.current(bci) {
            (call.verdict, call.reason) = (verdict, reason);
        }
    }

    /// The compiler emitted a real call. That is the only sign of a refusal where it logs no verdict, as on JDK 8.
    pub fn emitted_call(&mut self, bci: i32, virtual_reason: Option<Symbol>) {
        let Some(call) = self.current(bci) else { return };
        if call.verdict == Verdict::Unknown {
            (call.verdict, call.reason) = (Verdict::Refused, virtual_reason);
        } else if virtual_reason.is_some() && call.reason != virtual_reason && call.receivers[0].is_some() {
            call.virtual_fallback = true;
        }
    }

    #[inline]
    pub fn open_body(&mut self, bci: i32, method: Method) -> Option<()> {
        let (body, bci) = self.site(bci).filter(|_| self.open.len() < MOST_DEPTH)?;
        let late = self.open.is_empty();
        // The body may be of a more exact method than the call named: C1 logs the call before it resolves it.
        let index = self
            .find_at(body, bci, |call, parsed| call.callee == method.id && !parsed)
            .or_else(|| self.find_at(body, bci, |call, parsed| call.verdict != Verdict::Refused && !parsed))
            .unwrap_or_else(|| self.place(body, bci, Call { late, ..new_call(method, None, [None; 2]) }));
        let call = &mut self.calls[index.get()];
        (call.callee, call.callee_bytes) = (method.id, method.bytes);
        call.late |= late;
        // An intrinsic with a precondition has the method's own body as its slow path.
        if call.verdict != Verdict::Intrinsic {
            call.verdict = Verdict::Inlined;
        }
        self.links[index.get()].parsed = true;
        self.open.push(Body { call: Some(index), method: method.id });
        Some(())
    }

    /// Gives the bci of the site whose body this was.
    #[inline]
    pub fn close_body(&mut self) -> Option<i32> {
        let call = self.open.pop()?.call?;
        if self.open.is_empty() {
            self.late = None;
        }
        Some(self.calls[call.get()].bci)
    }

    /// `path` is innermost first.
    pub fn return_to(&mut self, method: MethodId, path: &[Frame]) -> Option<()> {
        let (outermost, inner) = path.split_last()?;
        let (mut body, mut bci) = (Body { call: None, method: outermost.method }, outermost.bci);
        for frame in inner.iter().rev() {
            let call = self.find(body, |call, parsed| parsed && is_call(call, bci, frame.method))?;
            (body, bci) = (Body { call: Some(call), method: frame.method }, frame.bci);
        }
        self.open.clear();
        self.late = Some(LateSite { body, bci, method });
        if let Some(call) = self.homeless.take() {
            self.place(body, bci, Call { late: true, ..call });
        }
        Some(())
    }

    /// Where the compiler is, given the last bci that it logged.
    #[inline]
    fn site(&self, bci: i32) -> Option<(Body, i32)> {
        match self.open.last() {
            Some(&body) => Some((body, bci)),
            None => self.late.map(|late| (late.body, late.bci)),
        }
    }

    /// The call that a verdict is about.
    #[inline]
    fn current(&mut self, bci: i32) -> Option<&mut Call> {
        let Some((body, bci)) = self.site(bci) else { return self.homeless.as_mut() };
        let index = if self.open.is_empty() {
            let waiting = self.late?.method;
            self.find(body, |call, parsed| call.bci == bci && !parsed && (call.late || call.callee == waiting))
        } else {
            self.newest_at(body, bci)
        };
        Some(&mut self.calls[index?.get()])
    }

    #[inline]
    fn newest_at(&self, body: Body, bci: i32) -> Option<CallIndex> {
        self.children(body).next().filter(|call| self.calls[call.get()].bci == bci)
    }

    /// While a body is open, the current site's calls are its newest. A late site's can be anywhere in their body.
    #[inline]
    fn find_at(&self, body: Body, bci: i32, wanted: impl Fn(&Call, bool) -> bool) -> Option<CallIndex> {
        let late = self.open.is_empty();
        let at_site = |index: &CallIndex| self.calls[index.get()].bci == bci;
        let mut calls = self.children(body).take_while(|index| late || at_site(index)).filter(at_site);
        calls.find(|index| wanted(&self.calls[index.get()], self.links[index.get()].parsed))
    }

    fn find(&self, body: Body, wanted: impl Fn(&Call, bool) -> bool) -> Option<CallIndex> {
        self.children(body).find(|index| wanted(&self.calls[index.get()], self.links[index.get()].parsed))
    }

    /// Newest first.
    #[inline]
    fn children(&self, body: Body) -> impl Iterator<Item = CallIndex> {
        let newest = body.call.map_or(self.root_links, |call| self.links[call.get()]).newest_child;
        std::iter::successors(newest, |call| self.links[call.get()].older_sibling).take(MOST_CALLS_IN_BODY)
    }

    #[inline]
    fn links_of(&mut self, call: Option<CallIndex>) -> &mut Links {
        call.map_or(&mut self.root_links, |call| &mut self.links[call.get()])
    }
}

fn is_call(call: &Call, bci: i32, callee: MethodId) -> bool {
    call.bci == bci && call.callee == callee
}

#[inline]
fn new_call(callee: Method, count: Option<u32>, receivers: [Option<Receiver>; 2]) -> Call {
    Call { callee_bytes: callee.bytes, count, receivers, ..Call::new(0, callee.id, Verdict::Unknown) }
}
