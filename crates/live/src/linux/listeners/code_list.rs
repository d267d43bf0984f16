//! Lists a running JVM's compiled code at the start and at the end, so that CPU samples can be given to methods.

use std::rc::Rc;

use jitlens_read::journal::Entry;

use super::Listener;
use crate::linux::feed::Outlet;
use crate::linux::process::JvmProcess;
use crate::linux::{attach, clock};

pub struct CodeList {
    jvm: Rc<JvmProcess>,
    has_listed: bool,
}

impl CodeList {
    pub fn new(jvm: &Rc<JvmProcess>) -> CodeList {
        CodeList { jvm: jvm.clone(), has_listed: false }
    }
}

impl Listener for CodeList {
    fn poll(&mut self, out: &mut Outlet<'_>, last: bool) {
        if !std::mem::replace(&mut self.has_listed, true) || last {
            match (attach::command(&self.jvm, "Compiler.codelist"), clock::now()) {
                (Ok(list), now) => list.lines().filter_map(resident).for_each(|entry| out.saved(now, entry)),
                (Err(_), _) if self.jvm.has_exited_within(std::time::Duration::from_millis(200)) => {}
                (Err(error), _) => {
                    let note =
                        format!("The JVM did not list its code ({error}), so CPU samples may lack their methods.");
                    out.logged(None, jitlens_model::Event::Note(note));
                }
            }
        }
    }
}

/// `12 4 0 java.lang.String.hashCode()I [0x7f01, 0x7f02 - 0x7f03]`: an id, a tier, a state, and where its parts lie.
fn resident(line: &str) -> Option<Entry> {
    let (head, addresses) = line.strip_suffix(']')?.rsplit_once(" [")?;
    let mut words = head.splitn(4, ' ');
    let (id, tier, method) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?, words.nth(1)?);
    let (path, descriptor) = method.split_at(method.rfind('(')?);
    let (class, name) = path.rsplit_once('.')?;
    let address = |text: &str| u64::from_str_radix(text.strip_prefix("0x")?, 16).ok();
    let (start, end) = (address(addresses.split(',').next()?)?, address(addresses.rsplit(' ').next()?)?);
    Some(Entry::Resident {
        id,
        tier,
        method: [class, name, descriptor].map(str::to_owned),
        code: (start, end.checked_sub(start)?.try_into().ok()?),
    })
}
