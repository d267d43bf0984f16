//! Gives a place in bytecode its file and line, from class files that match the log.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

use hashbrown::HashMap;
use jitlens_model::{Classes, Lookup, MethodCode, MethodId, Names, Run};

pub struct Locator<'a> {
    run: &'a Run,
    names: &'a Names,
    pub(crate) classes: Box<dyn Classes>,
    /// The size of each method as the JVM had it.
    logged_bytes: OnceLock<HashMap<MethodId, u32>>,
    methods: Mutex<HashMap<MethodId, Option<Arc<MethodCode>>>>,
    mismatched: Mutex<BTreeSet<&'a str>>,
}

impl<'a> Locator<'a> {
    pub fn new(run: &'a Run, names: &'a Names, classes: Box<dyn Classes>) -> Locator<'a> {
        let (logged_bytes, methods, mismatched) = Default::default();
        Locator { run, names, classes, logged_bytes, methods, mismatched }
    }

    fn logged_bytes(&self, method: MethodId) -> Option<u32> {
        let all = || {
            // Text has no signatures, so there one name may have several sizes.
            let rows = || self.run.compilations.iter().filter(|row| self.names.method(row.method).descriptor.is_some());
            let calls = rows()
                .filter(|row| row.tier == Some(4))
                .filter_map(|row| row.decisions.as_ref()?.calls.as_ref())
                .flatten();
            let sizes = calls
                .map(|call| (call.callee, call.callee_bytes))
                .chain(rows().map(|row| (row.method, row.bytecode_bytes)));
            sizes.filter_map(|(method, bytes)| Some((method, bytes.filter(|&bytes| bytes > 0)?))).collect()
        };
        self.logged_bytes.get_or_init(all).get(&method).copied()
    }

    pub(crate) fn look_up(&self, method: MethodId, with_instructions: bool) -> Option<MethodCode> {
        let name = self.names.method(method);
        match self.classes.method(name, with_instructions) {
            Lookup::NoClass => return None,
            _ if self.mismatched.lock().ok()?.contains(name.class) => return None,
            Lookup::Found(code) if self.logged_bytes(method).is_none_or(|bytes| bytes == code.bytes) => {
                return Some(code);
            }
            Lookup::Found(_) | Lookup::Mismatch => self.mismatched.lock().ok()?.insert(name.class),
        };
        None
    }

    /// `Cart.java:12`. A negative bci is the method's entry.
    pub(crate) fn locate(&self, method: MethodId, bci: i32) -> Option<String> {
        let code = self
            .methods
            .lock()
            .ok()?
            .entry(method)
            .or_insert_with(|| self.look_up(method, false).map(Arc::new))
            .clone()?;
        let bci = bci.max(0) as u32;
        if bci >= code.bytes {
            self.mismatched.lock().ok()?.insert(self.names.method(method).class);
            return None;
        }
        Some(format!("{}:{}", code.source_file.as_ref()?, code.line_at(bci)?))
    }

    pub(crate) fn note(&self) -> Option<String> {
        let mismatched = self.mismatched.lock().ok()?;
        let more = if mismatched.len() > 3 { format!(" and {} more", mismatched.len() - 3) } else { String::new() };
        let names = mismatched.iter().take(3).copied().collect::<Vec<_>>().join(", ");
        (!mismatched.is_empty())
            .then(|| format!("The class files of {names}{more} are not those that the JVM ran, so they give no lines."))
    }
}
