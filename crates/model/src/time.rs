//! Durations and moments, in integer nanoseconds. Arithmetic saturates, because the numbers come from files.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use serde::{Serialize, Serializer};

/// A length of time. Serializes as milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Nanos(pub i64);

/// A moment, as the time since the JVM started. Serializes as milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Uptime(pub Nanos);

/// A moment, as the time since the Unix epoch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WallTime(pub Nanos);

impl Nanos {
    pub const ZERO: Nanos = Nanos(0);

    pub const fn from_millis(millis: i64) -> Nanos {
        Nanos(millis.saturating_mul(1_000_000))
    }

    pub fn millis(self) -> f64 {
        self.0 as f64 / 1e6
    }

    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1e9
    }

    pub fn abs(self) -> Nanos {
        Nanos(self.0.saturating_abs())
    }

    /// The mean of `count` durations that sum to this one.
    pub fn per(self, count: usize) -> Option<Nanos> {
        self.0.checked_div(count as i64).map(Nanos)
    }
}

impl Serialize for Nanos {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.millis())
    }
}

impl Add for Nanos {
    type Output = Nanos;
    fn add(self, other: Nanos) -> Nanos {
        Nanos(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Nanos {
    fn add_assign(&mut self, other: Nanos) {
        *self = *self + other;
    }
}

impl Sub for Nanos {
    type Output = Nanos;
    fn sub(self, other: Nanos) -> Nanos {
        Nanos(self.0.saturating_sub(other.0))
    }
}

impl Sum for Nanos {
    fn sum<I: Iterator<Item = Nanos>>(durations: I) -> Nanos {
        durations.fold(Nanos::ZERO, Add::add)
    }
}

macro_rules! moment_arithmetic {
    ($($moment:ident),*) => {$(
        impl Sub for $moment {
            type Output = Nanos;
            fn sub(self, earlier: $moment) -> Nanos {
                self.0 - earlier.0
            }
        }

        impl Add<Nanos> for $moment {
            type Output = $moment;
            fn add(self, duration: Nanos) -> $moment {
                $moment(self.0 + duration)
            }
        }

        impl Sub<Nanos> for $moment {
            type Output = $moment;
            fn sub(self, duration: Nanos) -> $moment {
                $moment(self.0 - duration)
            }
        }
    )*};
}
moment_arithmetic!(Uptime, WallTime);

/// A stretch of a run, both ends included. A missing end is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Window {
    #[serde(rename = "since_ms")]
    pub since: Option<Uptime>,
    #[serde(rename = "until_ms")]
    pub until: Option<Uptime>,
}

impl Window {
    pub fn is_whole(&self) -> bool {
        self.since.is_none() && self.until.is_none()
    }

    /// An event at an unknown time lies only in the window that is the whole run.
    pub fn contains(&self, moment: Option<Uptime>) -> bool {
        match moment {
            Some(at) => self.since.is_none_or(|since| since <= at) && self.until.is_none_or(|until| at <= until),
            None => self.is_whole(),
        }
    }
}
