//! Figures in human units. Each takes a value that may be unknown, and shows that as `?`.

use jitlens_model::{MethodName, Nanos, Uptime, WallTime};

use crate::Counted;

fn shown<T>(value: impl Into<Option<T>>, show: impl FnOnce(T) -> String) -> String {
    value.into().map_or("?".to_owned(), show)
}

/// With a comma between thousands.
pub fn count(value: impl Into<Option<usize>>) -> String {
    shown(value, |value: usize| {
        let mut digits = value.to_string();
        (1..=(digits.len() - 1) / 3).fold(digits.len(), |end, _| {
            digits.insert(end - 3, ',');
            end - 3
        });
        digits
    })
}

/// `1 trap`, `2 traps`.
pub fn counted(value: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// Three significant digits, and no zeros at the end of a fraction.
fn rounded(value: f64) -> String {
    let decimals = [99.95, 9.995].iter().take_while(|&&limit| value.abs() < limit).count();
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

pub fn duration(value: impl Into<Option<Nanos>>) -> String {
    shown(value, |time: Nanos| {
        let whole = time.seconds().round() as i64;
        match time.0 {
            ..0 => format!("-{}", duration(time.abs())),
            0 => "0 ms".to_owned(),
            1..999_500 => format!("{} µs", rounded(time.0 as f64 / 1e3)),
            999_500..999_500_000 => format!("{} ms", rounded(time.millis())),
            999_500_000..119_500_000_000 => format!("{} s", rounded(time.seconds())),
            119_500_000_000..3_599_500_000_000 => format!("{} min {} s", whole / 60, whole % 60),
            _ => format!("{} h {} min", whole / 3600, whole % 3600 / 60),
        }
    })
}

/// A duration from a clock with steps of `step`, below which it can tell nothing.
pub fn measured(value: impl Into<Option<Nanos>>, step: Option<Nanos>) -> String {
    shown(value, |time: Nanos| match step {
        Some(step) if time < step => format!("<{}", duration(step)),
        // Among finer times, this is one that only the compile log has.
        None if time == Nanos::ZERO => "<1 ms".to_owned(),
        _ => duration(time),
    })
}

/// In seconds, as logs have it and as `--since` takes it.
pub fn uptime(value: impl Into<Option<Uptime>>) -> String {
    shown(value, |at: Uptime| format!("{:.3} s", at.0.seconds()))
}

/// The time of day in this machine's time zone.
pub fn clock(value: Option<WallTime>) -> String {
    let local = value.and_then(crate::timestamp).map(|at| jiff::tz::TimeZone::system().to_datetime(at).time());
    shown(local, |time: jiff::civil::Time| format!("{time:.3}"))
}

/// In powers of 1024, as the JVM counts.
pub fn bytes(value: impl Into<Option<u64>>) -> String {
    shown(value, |bytes: u64| {
        let units = ["B", "KiB", "MiB", "GiB", "TiB"];
        let power = (bytes.max(1).ilog2() as usize / 10).min(units.len() - 1);
        format!("{} {}", rounded(bytes as f64 / (1u64 << (10 * power)) as f64), units[power])
    })
}

pub fn signed_bytes(value: Option<i64>) -> String {
    shown(value, |value: i64| format!("{}{}", if value < 0 { "-" } else { "" }, bytes(value.unsigned_abs())))
}

/// A slow rate is given by the minute or the hour.
pub fn rate(bytes_per_second: f64) -> String {
    let per = [(1., "s"), (60., "min")]
        .into_iter()
        .find(|(seconds, _)| bytes_per_second * seconds >= 100_000. || bytes_per_second == 0.);
    let (seconds, unit) = per.unwrap_or((3600., "h"));
    format!("{}/{unit}", bytes((bytes_per_second * seconds) as u64))
}

pub fn size(value: Option<u32>) -> String {
    bytes(value.map(u64::from))
}

pub fn percent(share: impl Into<Option<f64>>) -> String {
    shown(share, |share: f64| match share * 100. {
        percent if percent > 0. && percent < 0.005 => "<0.01%".to_owned(),
        percent => format!("{}%", rounded(percent)),
    })
}

/// The first few, each with its count: `too big (12), virtual call (7), others (3)`.
pub fn leading(items: &[Counted<'_>], most: usize) -> String {
    let mut parts: Vec<String> =
        items.iter().take(most).map(|item| format!("{} ({})", item.name, count(item.count))).collect();
    if items.len() > most {
        parts.push(format!("others ({})", count(items[most..].iter().map(|item| item.count).sum::<usize>())));
    }
    parts.join(", ")
}

/// Without the package.
pub fn short(method: MethodName<'_>) -> String {
    format!("{}::{}", method.simple_class(), method.name)
}

/// With the parameters as in source, which tell overloads apart.
pub fn with_parameters(method: MethodName<'_>) -> String {
    let parameters = method.parameters().map(|parameters| format!("({})", parameters.join(", ")));
    format!("{method}{}", parameters.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_change_unit_where_they_would_round_up() {
        let shown = [0, 12_340, 999_600, 1_500_000, 999_600_000, 120_000_000_000, 7_260_000_000_000]
            .map(|n| duration(Nanos(n)));
        assert_eq!(shown, ["0 ms", "12.3 µs", "1 ms", "1.5 ms", "1 s", "2 min 0 s", "2 h 1 min"]);
        assert_eq!((duration(None), measured(Nanos(0), Some(Nanos::from_millis(1)))), ("?".into(), "<1 ms".into()));
    }

    #[test]
    fn counts_and_sizes() {
        assert_eq!([0, 999, 1000, 1_234_567].map(count), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([0, 100, 1536, 250 << 20].map(bytes), ["0 B", "100 B", "1.5 KiB", "250 MiB"]);
    }
}
