//! Puts things that last a while on a time axis.

use jitlens_model::{Nanos, Uptime};

/// Equal stretches of time, end to end.
#[derive(Clone, Copy)]
pub struct Axis {
    pub from: Uptime,
    pub step: Nanos,
    pub steps: usize,
}

impl Axis {
    /// With at most `most` steps, each a whole multiple of `unit`.
    pub fn over((from, to): (Uptime, Uptime), unit: Nanos, most: usize) -> Axis {
        let units = ((to - from).0.max(1) as u64).div_ceil(unit.0 as u64);
        let per_step = units.div_ceil(most as u64);
        Axis { from, step: Nanos((per_step as i64).saturating_mul(unit.0)), steps: units.div_ceil(per_step) as usize }
    }

    pub fn start(&self, step: usize) -> Uptime {
        self.from + Nanos(self.step.0.saturating_mul(step as i64))
    }

    /// How much of the spans lies within each step. Spans that overlap all count.
    pub fn fill(&self, spans: impl Iterator<Item = (Uptime, Uptime)>) -> Vec<Nanos> {
        // Whole steps are counted at the ends of a span and summed afterwards, so a long one costs no more.
        let (mut partial, mut running) = (vec![0i64; self.steps + 1], vec![0i64; self.steps + 1]);
        let (step, limit) = (self.step.0, (self.start(self.steps) - self.from).0);
        for (at, sign) in spans.filter(|(start, end)| start < end).flat_map(|(start, end)| [(start, 1), (end, -1)]) {
            let offset = (at - self.from).0.clamp(0, limit);
            let index = (offset / step) as usize;
            running[index] += sign;
            partial[index] = partial[index].saturating_sub(sign * (offset % step));
        }
        let sum = |open: &mut i64, (change, partial): (i64, i64)| {
            *open += change;
            Some(Nanos(open.saturating_mul(step).saturating_add(partial)))
        };
        running.into_iter().zip(partial).take(self.steps).scan(0, sum).collect()
    }
}
