//! Loads the BPF program, puts it on a JVM's probes, and reads what it sends.

use std::borrow::Cow;
use std::error::Error;
use std::fs::File;
use std::num::NonZeroU32;

use aya::maps::{Array, MapData, RingBuf};
use aya::programs::UProbe;
use aya::programs::uprobe::{UProbeAttachPoint, UProbeLink, UProbeScope};
use aya::{Ebpf, EbpfLoader};

use super::notes::{Layout, PROBES, Probe, Site};
use crate::linux::process::path_of;

const OBJECT: &[u8] = aya::include_bytes_aligned!("probe.o");
const PERMISSION: &str = "probes need Linux 5.15, and root or CAP_SYS_ADMIN; CAP_BPF with CAP_PERFMON is enough only on kernels before July 2025";

// SAFETY: it is made of integers only, without padding.
#[allow(unsafe_code)]
unsafe impl aya::Pod for Layout {}

pub struct Ring {
    program: Ebpf,
    events: RingBuf<MapData>,
    lost: Array<MapData, u64>,
    links: Vec<UProbeLink>,
}

/// As `struct event` in probe.c.
pub struct Fired<'a> {
    pub probe: Probe,
    pub monotonic_nanos: u64,
    pub thread: u32,
    pub values: [u64; 9],
    text: &'a [u8],
}

impl<'a> Fired<'a> {
    fn parse(bytes: &'a [u8]) -> Option<Fired<'a>> {
        let (words, text) = bytes.split_at_checked(88)?;
        let word = |index: usize| u64::from_le_bytes(words.as_chunks().0[index]);
        let probe = PROBES.get((word(1) >> 32) as usize)?.0;
        Some(Fired {
            probe,
            monotonic_nanos: word(0),
            thread: word(1) as u32,
            values: std::array::from_fn(|index| word(2 + index)),
            text,
        })
    }

    /// The nth of the strings that its arguments start with. One that was too long to copy ends in an ellipsis.
    pub fn text(&self, index: usize) -> Cow<'a, str> {
        let start = (0..index).map(|earlier| self.values[2 * earlier] as usize).sum();
        let (copied, length) = (self.values[2 * index], self.values[2 * index + 1]);
        let text = simd_cesu8::mutf8::decode_lossy(self.text.get(start..start + copied as usize).unwrap_or_default());
        if copied < length { text + "…" } else { text }
    }
}

fn explain(error: impl Error + 'static) -> String {
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    format!("{PERMISSION} ({})", cause.lines().next().unwrap_or_default())
}

impl Ring {
    pub fn load() -> Result<Ring, String> {
        // The program reads no structure of the kernel, so the kernel's types need not be loaded.
        let mut program = EbpfLoader::new().btf(None).load(OBJECT).map_err(explain)?;
        uprobe(&mut program).load().map_err(explain)?;
        let mut map = |name| program.take_map(name).expect("a map of probe.c");
        let (events, lost) = (map("events").try_into().map_err(explain)?, map("lost").try_into().map_err(explain)?);
        Ok(Ring { program, events, lost, links: Vec::new() })
    }

    /// Only that process is affected. It need not have loaded the library yet.
    pub fn attach(&mut self, library: &File, sites: &[Site], pid: u32) -> Result<(), String> {
        let mut layouts: Array<_, Layout> =
            self.program.take_map("sites").expect("a map of probe.c").try_into().map_err(explain)?;
        for (index, site) in (0u32..).zip(sites) {
            layouts.set(index, site.layout, 0).map_err(explain)?;
            let link = self.link(library, site, index, pid)?;
            self.links.push(link);
        }
        Ok(())
    }

    /// The kernel may load the program and still refuse a probe. One on our own process is never reached.
    pub fn try_out(&mut self, library: &File, site: &Site) -> Result<(), String> {
        let link = self.link(library, site, 0, std::process::id())?;
        // Taking it off waits for the kernel, which need not hold up the launch.
        let _ = std::thread::Builder::new().spawn(move || drop(link));
        Ok(())
    }

    fn link(&mut self, library: &File, site: &Site, index: u32, pid: u32) -> Result<UProbeLink, String> {
        let scope = UProbeScope::OneProcess(NonZeroU32::new(pid).ok_or("no such process")?);
        let point = UProbeAttachPoint { location: site.file_offset.into(), cookie: Some(index.into()) };
        let program = uprobe(&mut self.program);
        program.attach(point, path_of(library), scope).and_then(|link| program.take_link(link)).map_err(explain)
    }

    /// Gives at most a ring's worth, so that a busy JVM cannot keep us here.
    pub fn drain(&mut self, mut take: impl FnMut(&Fired<'_>)) -> usize {
        let mut count = 0;
        while let Some(bytes) = (count < 50_000).then(|| self.events.next()).flatten() {
            Fired::parse(&bytes).inspect(&mut take);
            count += 1;
        }
        count
    }

    pub fn lost(&self) -> u64 {
        self.lost.get(&0, 0).unwrap_or(0)
    }
}

fn uprobe(program: &mut Ebpf) -> &mut UProbe {
    program.program_mut("on_probe").and_then(|program| program.try_into().ok()).expect("the program of probe.c")
}

impl Drop for Ring {
    /// The kernel waits for a grace period at each site, and several can wait at once.
    fn drop(&mut self) {
        std::thread::scope(|scope| {
            for link in self.links.drain(..) {
                let _ = std::thread::Builder::new().spawn_scoped(scope, move || drop(link));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use object::{Object, ObjectSection};

    #[test]
    fn the_object_was_built_from_the_source_as_it_is() {
        let object = object::File::parse(super::OBJECT).unwrap();
        let hash = jitlens_lab::fingerprint(include_bytes!("probe.c"));
        assert_eq!(
            object.section_by_name("source_hash").unwrap().data().unwrap(),
            hash.to_le_bytes(),
            "run `cargo xtask bpf`"
        );
    }
}
