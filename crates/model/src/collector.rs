//! HotSpot's garbage collectors.

use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collector {
    Serial,
    Parallel,
    Cms,
    G1,
    Z,
    GenerationalZ,
    Shenandoah,
    GenerationalShenandoah,
    Epsilon,
}

impl Collector {
    /// Each collector with the flag that selects it.
    pub const FLAGS: [(Collector, &'static str); 7] = [
        (Collector::Serial, "UseSerialGC"),
        (Collector::Parallel, "UseParallelGC"),
        (Collector::Cms, "UseConcMarkSweepGC"),
        (Collector::G1, "UseG1GC"),
        (Collector::Z, "UseZGC"),
        (Collector::Shenandoah, "UseShenandoahGC"),
        (Collector::Epsilon, "UseEpsilonGC"),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Collector::Serial => "Serial",
            Collector::Parallel => "Parallel",
            Collector::Cms => "CMS",
            Collector::G1 => "G1",
            Collector::Z => "ZGC",
            Collector::GenerationalZ => "Generational ZGC",
            Collector::Shenandoah => "Shenandoah",
            Collector::GenerationalShenandoah => "Generational Shenandoah",
            Collector::Epsilon => "Epsilon",
        }
    }

    /// From the name of a memory manager or of a collector's counter.
    pub fn of_manager(name: &str) -> Option<Collector> {
        let starts = [
            ("G1", Collector::G1),
            ("PS", Collector::Parallel),
            ("Parallel", Collector::Parallel),
            ("Copy", Collector::Serial),
            ("Serial", Collector::Serial),
            ("PCopy", Collector::Cms),
            ("ParNew", Collector::Cms),
            ("CMS", Collector::Cms),
            ("ConcurrentMarkSweep", Collector::Cms),
            ("ZGC M", Collector::GenerationalZ),
            ("ZGC m", Collector::GenerationalZ),
            ("Z", Collector::Z),
            ("Shenandoah", Collector::Shenandoah),
        ];
        starts.into_iter().find(|(start, _)| name.starts_with(start)).map(|(_, collector)| collector)
    }

    /// Without regard to generations, which a source may not show.
    pub fn family(self) -> Collector {
        match self {
            Collector::GenerationalZ => Collector::Z,
            Collector::GenerationalShenandoah => Collector::Shenandoah,
            other => other,
        }
    }

    /// What is known after two pieces of evidence. The first holds, unless the second adds generations to it.
    pub fn refine(known: Option<Collector>, more: Option<Collector>) -> Option<Collector> {
        more.filter(|more| known.is_none_or(|known| more.family() == known)).or(known)
    }
}

impl Serialize for Collector {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
