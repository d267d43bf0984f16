//! One finding.

use jitlens_model::{MethodId, MethodName, Uptime};
use serde::Serialize;

use crate::evidence::{Evidence, Pauses};
use crate::units::{duration, percent};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// It costs little, or it is in the JDK's own code.
    #[default]
    Info,
    Warning,
    Critical,
}

impl Severity {
    pub fn name(self) -> &'static str {
        ["info", "warning", "critical"][self as usize]
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Finding {
    pub id: &'static str,
    pub severity: Severity,
    /// What the user would edit: a method, a class or a flag.
    pub subject: Option<String>,
    /// `Cart.java:12`, where the class file is at hand.
    pub source: Option<String>,
    pub evidence: String,
    pub cost: String,
    pub advice: String,
    /// What it is ranked by: about the share of CPU time or of the run that is at stake.
    pub weight: f64,
    pub at_ms: Option<Uptime>,
    /// Another finding of this run that may be its cause.
    pub caused_by: Option<&'static str>,
    /// How many lesser findings of this id were folded into it.
    pub similar: usize,
    #[serde(skip)]
    pub(crate) method: Option<MethodId>,
    #[serde(skip)]
    pub(crate) bci: i32,
}

impl Finding {
    pub(super) fn new(is_serious: bool, weight: f64) -> Finding {
        Finding { severity: if is_serious { Severity::Warning } else { Severity::Info }, weight, ..Finding::default() }
    }

    pub(super) fn critical_if(self, is_critical: bool) -> Finding {
        Finding {
            severity: if is_critical && self.severity > Severity::Info { Severity::Critical } else { self.severity },
            ..self
        }
    }

    /// What the user cannot change is never more than `info`.
    pub(super) fn in_method(self, evidence: &Evidence<'_>, method: MethodId, bci: i32) -> Finding {
        let name = evidence.scope.names.method(method);
        Finding {
            severity: if MethodName::is_jdks(name.class) { Severity::Info } else { self.severity },
            subject: Some(MethodName { class: MethodName::stable_class(name.class), ..name }.to_string()),
            method: Some(method),
            bci,
            ..self
        }
    }

    /// It is serious if it is `wrong`, and those pauses take a hundredth of the run or one of them 100 ms.
    pub(super) fn of_pauses(evidence: &Evidence<'_>, pauses: Pauses, is_wrong: bool) -> Finding {
        let share = evidence.paused_share(pauses.total);
        let of_run = share.map(|share| format!(" ({} of the run)", percent(share))).unwrap_or_default();
        let costs =
            share.is_some_and(|share| share >= 0.01) && pauses.total.millis() >= 20. || pauses.longest.millis() >= 100.;
        Finding {
            cost: format!("{} of pauses{of_run}, the longest {}.", duration(pauses.total), duration(pauses.longest)),
            at_ms: pauses.first,
            ..Finding::new(is_wrong && costs, share.unwrap_or(0.))
        }
    }
}

/// The option for a heap twice as large, or four times what survives a collection if that is more.
pub(super) fn larger_heap(evidence: &Evidence<'_>) -> String {
    let heap = evidence.gc.as_ref().and_then(|gc| gc.memory.heap.as_ref());
    let most = crate::flags::max_heap(&evidence.scope.run.jvm).or_else(|| heap?.max_capacity_bytes);
    let wanted =
        most.map(|most| most.saturating_mul(2).max(heap.map_or(0, |heap| heap.max_after_bytes.saturating_mul(4))));
    wanted.map_or("a larger -Xmx".to_owned(), |bytes| format!("-Xms{0} -Xmx{0}", crate::flags::size(bytes)))
}
