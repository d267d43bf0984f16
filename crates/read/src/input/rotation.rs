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

/// Whether a file that was written between these two is not among `all`. The JVM counts up and then starts again at
/// 0, and logrotate counts down.
pub fn lacks_file_between(earlier: &str, later: &str, all: &[String]) -> bool {
    let (earlier, later) = (Rotated::of(earlier), Rotated::of(later));
    let Some((from, to @ 1..)) = earlier.number.zip(later.number).filter(|_| earlier.set == later.set) else {
        return false;
    };
    let is_there = |number| {
        all.iter().map(|name| Rotated::of(name)).any(|file| (file.set, file.number) == (later.set, Some(number)))
    };
    !(from.min(to)..from.max(to)).all(is_there)
}
