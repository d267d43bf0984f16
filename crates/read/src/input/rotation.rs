//! What the names of a rotated log's files tell: `gc.log`, `gc.log.3`, `gc.log.3.gz`, and JDK 8's `gc.log.3.current`.

#[derive(Clone, Copy)]
pub struct Rotated<'a> {
    pub set: &'a str,
    pub number: Option<u16>,
}

impl Rotated<'_> {
    pub fn of(name: &str) -> Rotated<'_> {
        let name = [".gz", ".zst", ".current"].iter().fold(name, |name, end| name.strip_suffix(end).unwrap_or(name));
        let numbered = name
            .rsplit_once('.')
            .and_then(|(set, number)| Some((set, number.parse().ok().filter(|&number| number < 1000)?)));
        Rotated { set: numbered.map_or(name, |(set, _)| set), number: numbered.map(|(_, number)| number) }
    }
}

/// What two files' names say to the idea that the second goes on from the first, from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Succession {
    /// The JVM counts up, and then starts again at 0.
    Next,
    /// logrotate counts down.
    Previous,
    Untold,
    /// A file between them is not among those given.
    AcrossLostFile,
    /// The first is the one still being written.
    Impossible,
}

pub fn succession(earlier: &str, later: &str, all: &[String]) -> Succession {
    let (earlier, later) = (Rotated::of(earlier), Rotated::of(later));
    let is_there = |number| {
        all.iter().map(|name| Rotated::of(name)).any(|file| (file.set, file.number) == (later.set, Some(number)))
    };
    match (earlier.number, later.number) {
        _ if earlier.set != later.set => Succession::Untold,
        (None, None) => Succession::Untold,
        (None, Some(_)) => Succession::Impossible,
        (Some(from), None | Some(0)) if !is_there(from + 1) => Succession::Next,
        (Some(from), Some(to)) if to == from + 1 => Succession::Next,
        (Some(from), Some(to)) if to + 1 == from => Succession::Previous,
        (Some(from), Some(to @ 1..)) if !(from.min(to)..from.max(to)).all(is_there) => Succession::AcrossLostFile,
        _ => Succession::Untold,
    }
}
