//! How much of a program's work some calls or a method stand for.

use jitlens_model::MethodId;

use super::Finding;
use crate::cpu::WeighedCall;
use crate::evidence::Evidence;
use crate::units::{count, percent};

/// Of the samples, or without any, of all the calls that the final code had seen.
const HOT_SHARE: f64 = 0.05;
const NOTEWORTHY_SHARE: f64 = 0.01;
const LEAST_SAMPLES: f64 = 10.;
/// What it takes to reach C2 at all.
const LEAST_CALLS: f64 = 5000.;

pub struct Stake {
    cpu: Option<f64>,
    samples: f64,
    calls: f64,
    share: f64,
}

impl Stake {
    /// `samples` are those that the calls stand for.
    pub fn of(evidence: &Evidence<'_>, calls: &[WeighedCall<'_>], samples: f64) -> Stake {
        let (cpu, calls) =
            (evidence.heat.share(samples), calls.iter().filter_map(|found| found.count).map(f64::from).sum::<f64>());
        Stake { cpu, samples, calls, share: cpu.unwrap_or(calls / evidence.profiled_calls.max(1.)) }
    }

    pub fn share_of_calls(&self, evidence: &Evidence<'_>) -> f64 {
        self.calls / evidence.profiled_calls.max(1.)
    }

    pub fn is_hot(&self) -> bool {
        self.share >= HOT_SHARE
            && if self.cpu.is_some() { self.samples >= LEAST_SAMPLES } else { self.calls >= LEAST_CALLS }
    }

    /// `None` if it is not worth a word. `whose` names what the samples were in.
    pub fn finding(&self, can_be_mended: bool, whose: &str) -> Option<Finding> {
        let cost = match self.cpu {
            Some(share) => format!("Part of the {} of CPU time that {whose} takes.", percent(share)),
            None => format!(
                "{} calls were profiled, {} of all in the final code. CPU samples would give the time.",
                count(self.calls as usize),
                percent(self.share)
            ),
        };
        // A count says less than a sample.
        let weight = self.cpu.unwrap_or(self.share / 4.);
        let is_seen = if self.cpu.is_some() { self.samples >= 3. } else { self.calls >= LEAST_CALLS };
        (self.share >= NOTEWORTHY_SHARE && is_seen)
            .then(|| Finding { cost, ..Finding::new(can_be_mended && self.is_hot(), weight) })
    }
}

/// For a fault of a method's own, which shows that it is hot. With samples it must also have its share of them.
pub fn of_method(evidence: &Evidence<'_>, samples: usize, method: MethodId, bci: i32) -> Finding {
    let share = evidence.heat.share(samples as f64);
    let cost = share.map_or("Unknown without CPU samples.".to_owned(), |share| {
        format!("Its code has {} of CPU time.", percent(share))
    });
    let finding = Finding::new(share.is_none_or(|share| share >= NOTEWORTHY_SHARE), share.unwrap_or(HOT_SHARE * 5.));
    Finding { cost, ..finding }.in_method(evidence, method, bci)
}
