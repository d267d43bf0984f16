//! A moment as users type it: an uptime or a clock time.

use std::str::FromStr;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, civil};
use jitlens_model::{Nanos, Run, Uptime, WallTime};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    Uptime(Uptime),
    Instant(Timestamp),
    /// In this machine's time zone.
    Local(civil::DateTime),
    /// In this machine's time zone, on the last day that puts it within the run, or else nearest to it.
    TimeOfDay(civil::Time),
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Moment, String> {
        let uptime = |duration: SignedDuration| i64::try_from(duration.as_nanos()).ok().filter(|nanos| *nanos >= 0);
        let moment = if text.contains(':') || text.contains('-') {
            let instant = text.parse().map(Moment::Instant);
            instant.or_else(|_| text.parse().map(Moment::Local)).or_else(|_| text.parse().map(Moment::TimeOfDay)).ok()
        } else {
            let duration = text.parse().or_else(|_| format!("{text}s").parse());
            duration.ok().and_then(uptime).map(|nanos| Moment::Uptime(Uptime(Nanos(nanos))))
        };
        moment.ok_or_else(|| {
            "expected an uptime (93.5s, 500ms, 2m30s) or a clock time (14:05:30, 2027-01-02T14:05:30Z)".to_owned()
        })
    }
}

impl Moment {
    /// `None` for a clock time if the run has no clock.
    pub fn in_run(self, run: &Run) -> Option<Uptime> {
        let since_start = |at: Timestamp| {
            let nanos = at.as_nanosecond().clamp(i64::MIN.into(), i64::MAX.into()) as i64;
            Some(Uptime(WallTime(Nanos(nanos)) - run.jvm.started?))
        };
        let local = |at: civil::DateTime| since_start(TimeZone::system().to_timestamp(at).ok()?);
        match self {
            Moment::Uptime(at) => Some(at),
            Moment::Instant(at) => since_start(at),
            Moment::Local(at) => local(at),
            Moment::TimeOfDay(time) => {
                let (first, last) = run.span().unwrap_or_default();
                let day = TimeZone::system().to_datetime(timestamp(run.jvm.started? + last.0)?).date();
                let days = [day.tomorrow().ok()?, day, day.yesterday().ok()?];
                let candidates = days.into_iter().filter_map(|day| local(day.to_datetime(time)));
                candidates.min_by_key(|&at| (first - at).max(at - last).max(Nanos::ZERO))
            }
        }
    }
}

pub fn parse_duration(text: &str) -> Result<Nanos, String> {
    match text.parse() {
        Ok(Moment::Uptime(Uptime(time))) if time.0 > 0 => Ok(time),
        _ => Err("expected a time such as 500ms, 10s or 2m".to_owned()),
    }
}

pub fn timestamp(at: WallTime) -> Option<Timestamp> {
    Timestamp::from_nanosecond(at.0.0.into()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn millis(text: &str) -> Option<f64> {
        let mut run = Run::default();
        run.jvm.started = Some(WallTime(Nanos::from_millis(1_798_848_000_000)));
        text.parse::<Moment>().ok()?.in_run(&run).map(|at| at.0.millis())
    }

    #[test]
    fn uptimes_and_instants() {
        assert_eq!(["93.5s", "93.5", "500ms", "2m30s"].map(millis), [93_500., 93_500., 500., 150_000.].map(Some));
        assert_eq!(millis("2027-01-02T01:00:01.5+01:00"), Some(1500.));
        assert_eq!(["-1s", "soon", ""].map(millis), [None; 3]);
    }

    #[test]
    fn a_clock_time_needs_a_clock() {
        assert_eq!("14:05".parse::<Moment>().unwrap().in_run(&Run::default()), None);
    }
}
