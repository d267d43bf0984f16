//! The counters that a JVM keeps in `/tmp/hsperfdata_USER/PID`, which `jstat` reads too.

use hashbrown::HashMap;
use jitlens_model::{Collector, Jvm, Nanos, WallTime};

pub struct Counters<'a> {
    values: HashMap<&'a str, &'a [u8]>,
    big_endian: bool,
}

/// What one of the collector's counters says of its pauses.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PauseCounter {
    pub name: String,
    pub begun: u64,
    pub total: Nanos,
    /// The uptimes of the last start and the last end.
    pub last: (Nanos, Nanos),
}

impl<'a> Counters<'a> {
    /// `None` if these are no counters, or the JVM has not yet made them ready.
    pub fn parse(bytes: &'a [u8]) -> Option<Counters<'a>> {
        let [0xca, 0xfe, 0xc0, 0xc0, order, 2, _, 1, ..] = *bytes else { return None };
        let mut counters = Counters { values: HashMap::new(), big_endian: order == 0 };
        let word = |bytes: &[u8], at: usize| {
            let word = *bytes.get(at..)?.first_chunk()?;
            Some(if order == 0 { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) } as usize)
        };
        let mut rest = bytes.get(word(bytes, 24)?..)?;
        for _ in 0..word(bytes, 28)? {
            // Its length, its name's offset, its vector's length, four bytes of type, and its value's offset.
            let entry = rest.split_off(..word(rest, 0).filter(|&length| length >= 20)?)?;
            let name = entry.get(word(entry, 4)?..)?.split(|&byte| byte == 0).next()?;
            counters.values.insert(str::from_utf8(name).ok()?, entry.get(word(entry, 16)?..)?);
        }
        Some(counters)
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        let bytes = *self.values.get(name)?.first_chunk()?;
        Some(if self.big_endian { i64::from_be_bytes(bytes) } else { i64::from_le_bytes(bytes) }.max(0) as u64)
    }

    pub fn text(&self, name: &str) -> Option<String> {
        Some(String::from_utf8_lossy(self.values.get(name)?.split(|&byte| byte == 0).next()?).into_owned())
    }

    pub fn time(&self, name: &str) -> Option<Nanos> {
        let nanos = (u128::from(self.number(name)?) * 1_000_000_000)
            .checked_div(self.number("sun.os.hrt.frequency")?.into())?;
        nanos.try_into().ok().map(Nanos)
    }

    /// `None` while the JVM is still starting.
    pub fn jvm(&self) -> Option<Jvm> {
        let started = self.number("sun.rt.createVmBeginTime").filter(|&millis| millis > 0)?;
        let mut jvm = Jvm {
            version: self.text("java.property.java.vm.version"),
            started: Some(WallTime(Nanos::from_millis(started as i64))),
            collector: self.pauses().iter().find_map(|counter| Collector::of_manager(&counter.name)),
            ..Jvm::default()
        };
        jvm.set_flags(&self.text("java.rt.vmArgs").unwrap_or_default());
        jvm.set_program(&self.text("sun.rt.javaCommand").unwrap_or_default());
        self.text("java.property.java.class.path").inspect(|path| jvm.set_class_path(path));
        Some(jvm)
    }

    pub fn allows_attach(&self) -> Option<bool> {
        self.text("sun.rt.jvmCapabilities").map(|flags| flags.starts_with('1'))
    }

    /// Compilations that succeeded and that failed, and their time.
    pub fn jit(&self) -> Option<(u64, u64, Nanos)> {
        let failed = self.number("sun.ci.totalBailouts")?.saturating_add(self.number("sun.ci.totalInvalidates")?);
        Some((self.number("sun.ci.totalCompiles")?, failed, self.time("java.ci.totalTime")?))
    }

    pub fn loaded_classes(&self) -> Option<u64> {
        Some(
            self.number("java.cls.loadedClasses")?
                .saturating_add(self.number("java.cls.sharedLoadedClasses").unwrap_or(0)),
        )
    }

    pub fn pauses(&self) -> Vec<PauseCounter> {
        let counter = |index| {
            let name = |field| format!("sun.gc.collector.{index}.{field}");
            let last = (self.time(&name("lastEntryTime"))?, self.time(&name("lastExitTime"))?);
            Some(PauseCounter {
                name: self.text(&name("name"))?,
                begun: self.number(&name("invocations"))?,
                total: self.time(&name("time"))?,
                last,
            })
        };
        (0..4).filter_map(counter).collect()
    }

    /// The bytes in use and committed.
    pub fn heap(&self) -> Option<(u64, u64)> {
        let sum = |field: &str| {
            let spaces =
                self.values.keys().filter(|name| name.starts_with("sun.gc.generation.") && name.contains(".space."));
            spaces.filter(|name| name.ends_with(field)).filter_map(|name| self.number(name)).reduce(u64::saturating_add)
        };
        sum(".used").zip(sum(".capacity"))
    }
}
