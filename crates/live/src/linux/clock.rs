//! The one anchor between the kernel's monotonic clock, which stamps probes and samples, and the wall clock.

use std::sync::LazyLock;

use jitlens_model::{Nanos, WallTime};
use rustix::time::{ClockId, clock_gettime};

fn read(clock: ClockId) -> Nanos {
    let time = clock_gettime(clock);
    Nanos(time.tv_sec * 1_000_000_000 + time.tv_nsec)
}

/// Taken once, so that setting the wall clock cannot reorder events.
static ZERO: LazyLock<WallTime> = LazyLock::new(|| WallTime(read(ClockId::Realtime) - read(ClockId::Monotonic)));

/// A time namespace shifts the clock that we read, but not the kernel's stamps.
static SHIFT: LazyLock<Nanos> = LazyLock::new(|| {
    let offsets = std::fs::read_to_string("/proc/self/timens_offsets").unwrap_or_default();
    let mut numbers = offsets.split_whitespace().filter_map(|word| word.parse::<i64>().ok());
    Nanos(numbers.next().zip(numbers.next()).map_or(0, |(seconds, nanos)| seconds * 1_000_000_000 + nanos))
});

/// Of a probe's or a sample's stamp.
pub fn at(monotonic_nanos: u64) -> WallTime {
    *ZERO + *SHIFT + Nanos(monotonic_nanos as i64)
}

pub fn now() -> WallTime {
    *ZERO + read(ClockId::Monotonic)
}

pub fn since_boot() -> Nanos {
    read(ClockId::Boottime)
}
