//! What the names of a rotated log's files tell: `gc.log`, `gc.log.3`, `gc.log.3.gz`, and JDK 8's `gc.log.3.current`.

#[derive(Clone, Copy)]
pub struct Rotated<'a> {
    pub set: &'a str,
    number: Option<u16>,
    /// Its JVM wrote no file after it.
    is_last: bool,
}

impl Rotated<'_> {
    pub fn of(name: &str) -> Rotated<'_> {
        let packed = [".gz", ".zst"].iter().fold(name, |name, end| name.strip_suffix(end).unwrap_or(name));
        let name = packed.strip_suffix(".current").unwrap_or(packed);
        // A larger number is a date.
        let numbered = name
            .rsplit_once('.')
            .and_then(|(set, number)| Some((set, number.parse().ok().filter(|&number| number < 1000)?)));
        let (set, number) = (numbered.map_or(name, |(set, _)| set), numbered.map(|(_, number)| number));
        Rotated { set, number, is_last: number.is_none() || name != packed }
    }
}

/// What two files' names say to the idea that the second goes on from the first, from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Succession {
    Next,
    /// The next, if the set counts the other way than it seems to.
    Neighbour,
    Untold,
    /// A file between them is not among those given.
    AcrossLostFile,
    Impossible,
}

/// The names of the files that were given.
#[derive(Default)]
pub struct Files {
    pub with_text: Vec<String>,
    /// logrotate leaves these where nothing happened.
    pub empty: Vec<String>,
}

fn numbers<'a>(names: &'a [String], set: &'a str) -> impl Iterator<Item = u16> {
    names.iter().map(|name| Rotated::of(name)).filter(move |file| file.set == set).filter_map(|file| file.number)
}

impl Files {
    /// It is the file without a number, which may go on from any of those with one.
    pub fn is_live(&self, name: &str) -> bool {
        let file = Rotated::of(name);
        file.number.is_none() && numbers(&self.with_text, file.set).next().is_some()
    }

    pub fn succession(&self, earlier: &str, later: &str) -> Succession {
        let (first, second) = (Rotated::of(earlier), Rotated::of(later));
        let is_empty = |number| numbers(&self.empty, first.set).any(|other| other == number);
        let has = |number| is_empty(number) || numbers(&self.with_text, first.set).any(|other| other == number);
        let adjoin = |from: u16, to: u16| (from.min(to) + 1..from.max(to)).all(is_empty);
        match first.number.zip(second.number) {
            _ if first.set != second.set || earlier == later => Succession::Untold,
            _ if first.is_last && second.number.is_some() => Succession::Impossible,
            // The JVM counts up from 0 and then starts again, and logrotate counts down to 1.
            Some((from, to)) if adjoin(from, to) && (to > from) == has(0) => Succession::Next,
            Some((from, 0)) if !has(from + 1) => Succession::Next,
            Some((from, to)) if adjoin(from, to) => Succession::Neighbour,
            Some((from, to @ 1..)) if !(from.min(to)..from.max(to)).all(has) => Succession::AcrossLostFile,
            _ => Succession::Untold,
        }
    }
}
