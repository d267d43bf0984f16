//! JMH's `META-INF/BenchmarkList` and its command line, which together say what each fork will run.

use std::path::PathBuf;

use jitlens_model::BenchmarkPlan;

use crate::class_file::Roots;

const MAIN: &str = "org.openjdk.jmh.Main";
/// JMH's defaults since 1.21.
const FORKS: usize = 5;
const ITERATIONS: usize = 5;
const ITERATION_NANOS: i64 = 10_000_000_000;

/// `command` is the main class or jar, and the arguments. A harness with a `main` of its own gives nothing, since it
/// may set any option in code.
pub fn benchmark_plans(harness_pid: u32, command: &str, class_path: &[PathBuf]) -> Vec<BenchmarkPlan> {
    let roots = Roots::new(class_path.iter().cloned());
    let text = |name| roots.read(name).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default();
    let words: Vec<&str> = command.split(' ').flat_map(split_option).collect();
    let is_jar = words.iter().any(|word| word.ends_with(".jar"));
    if !(words[0] == MAIN || is_jar && text("META-INF/MANIFEST.MF").contains(&format!("Main-Class: {MAIN}"))) {
        return Vec::new();
    }
    let mut plans: Vec<_> =
        text("META-INF/BenchmarkList").lines().filter_map(|line| plan(harness_pid, line, &words)).collect();
    // Each mode has a line.
    plans.dedup();
    plans
}

/// `-f=2` and `-psize=1` mean `-f 2` and `-p size=1`.
fn split_option(word: &str) -> Vec<&str> {
    let glued = || {
        Some(word.split_at_checked(2)?).filter(|(option, value)| {
            *option == "-p" && value.contains('=') && !value.starts_with("rof=")
                || ["-f", "-i", "-r", "-w"].contains(option) && value.starts_with(|c: char| c.is_ascii_digit())
        })
    };
    let assigned =
        || word.split_once('=').filter(|(option, _)| ["-f", "-i", "-r", "-p", "-w", "-wi", "-wf"].contains(option));
    assigned().or_else(glued).map_or(vec![word], |(option, value)| vec![option, value])
}

fn plan(harness_pid: u32, line: &str, words: &[&str]) -> Option<BenchmarkPlan> {
    let mut line = Line(line.strip_prefix("JMH ")?);
    let fields: Vec<Field<'_>> = (0..20).map(|_| line.field()).collect::<Option<_>>()?;
    let given = |option: &'static str| words.windows(2).filter(move |pair| pair[0] == option).map(|pair| pair[1]);
    let value = |option, field: usize| given(option).next_back().or(fields[field].text);
    let number = |option, field, default| value(option, field).map_or(Some(default), |text| text.parse().ok());
    let parameter = |(name, values): &(&str, Vec<String>)| {
        let own = given("-p").filter_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        let own: Vec<String> = own.flat_map(|values| values.split(',')).map(str::to_owned).collect();
        ((*name).to_owned(), if own.is_empty() { values.clone() } else { own })
    };
    let length = |(count, count_field), (time, time_field)| {
        value(time, time_field).map_or(Some(ITERATION_NANOS), nanos)?.checked_mul(number(
            count,
            count_field,
            ITERATIONS,
        )? as i64)
    };
    Some(BenchmarkPlan {
        harness_pid,
        generated_class: fields[1].text?.to_owned(),
        parameters: fields[19].parameters.iter().map(parameter).collect(),
        forks: number("-f", 13, FORKS)?,
        warmup_forks: number("-wf", 14, 0)?,
        measured_nanos: length(("-i", 10), ("-r", 11)),
        warmup_nanos: length(("-wi", 7), ("-w", 8)),
    })
}

/// `200 ms`, `1s`, or a number of seconds.
fn nanos(text: &str) -> Option<i64> {
    let (count, unit) = crate::number::leading(text.as_bytes());
    let units = [("ns", 1), ("us", 1_000), ("ms", 1_000_000), ("s", 1_000_000_000), ("", 1_000_000_000)];
    let minutes = [("m", 60), ("min", 60), ("hr", 3600)].map(|(name, seconds)| (name, seconds * 1_000_000_000));
    let (_, nanos) = units.into_iter().chain(minutes).find(|(name, _)| name.as_bytes() == unit.trim_ascii())?;
    crate::number::scaled(count, nanos)
}

#[derive(Default)]
struct Field<'t> {
    text: Option<&'t str>,
    parameters: Vec<(&'t str, Vec<String>)>,
}

/// Fields are a letter and their parts, each text with its length in front.
struct Line<'t>(&'t str);

impl<'t> Line<'t> {
    fn word(&mut self) -> Option<&'t str> {
        let word;
        (word, self.0) = self.0.split_once(' ')?;
        Some(word)
    }

    fn text(&mut self) -> Option<&'t str> {
        let length = self.word()?.parse::<usize>().ok()?;
        let (text, rest) = self.0.split_at(self.0.char_indices().nth(length)?.0);
        self.0 = rest.strip_prefix(' ')?;
        Some(text)
    }

    fn list<T>(&mut self, mut element: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.word()?.parse::<usize>().ok()?).map(|_| element(self)).collect()
    }

    fn field(&mut self) -> Option<Field<'t>> {
        let parameter = |line: &mut Self| Some((line.text()?, line.list(|line| unarmor(line.text()?))?));
        Some(match self.word()? {
            "E" => Field::default(),
            "A" | "L" => self.list(Self::text).map(|_| Field::default())?,
            "M" => Field { text: None, parameters: self.list(parameter)? },
            _ => Field { text: Some(self.text()?), ..Field::default() },
        })
    }
}

/// UTF-16 in the digits of Base64, with the lowest bits first.
fn unarmor(text: &str) -> Option<String> {
    const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let (mut units, mut bits, mut count) = (Vec::new(), 0, 0);
    for digit in text.trim_end_matches('=').chars() {
        (bits, count) = (bits | DIGITS.find(digit)? << count, count + 6);
        if count >= 16 {
            units.push(bits as u16);
            (bits, count) = (bits >> 16, count - 16);
        }
    }
    String::from_utf16(&units).ok()
}
