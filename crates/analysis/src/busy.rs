//! How busy the compilers were over time.

use jitlens_model::{Compilation, Nanos, Uptime};

/// The time that the given compilations ran within each of `steps` equal stretches after `from`, summed over threads.
pub fn busy<'a>(rows: impl Iterator<Item = &'a Compilation>, from: Uptime, step: Nanos, steps: usize) -> Vec<Nanos> {
    // Whole stretches are counted at their ends and summed afterwards, so a long compilation costs no more.
    let (mut partial, mut running) = (vec![0i64; steps + 1], vec![0i64; steps + 1]);
    let limit = step.0.saturating_mul(steps as i64);
    for (start, end) in rows.filter_map(|row| row.start.zip(row.end())) {
        for (at, sign) in [(start, 1), (end, -1)] {
            let offset = (at - from).0.clamp(0, limit);
            let index = (offset / step.0) as usize;
            running[index] += sign;
            partial[index] -= sign * (offset % step.0);
        }
    }
    let stretches = running.into_iter().zip(partial).take(steps);
    stretches
        .scan(0, |threads, (change, partial)| {
            *threads += change;
            Some(Nanos(*threads * step.0 + partial))
        })
        .collect()
}
