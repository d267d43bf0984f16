//! HotSpot's USDT probes, through eBPF. They need no JVM flag and change nothing that the JVM does.

mod notes;
mod pairs;
mod ring;

use std::fs::File;

use jitlens_model::Way;
use jitlens_read::journal::Entry;

pub use notes::sites;
pub use ring::Ring;

use super::clock;
use super::feed::Outlet;
use super::listeners::Listener;
use super::watch::Topics;

pub struct Probes {
    ring: Ring,
    library: File,
    sites: Vec<notes::Site>,
    pairs: pairs::Pairs,
    /// Until it has been said.
    listening: Option<(jitlens_model::WallTime, Topics)>,
    lost: u64,
}

impl Probes {
    /// Gives the reason if the probes of this library cannot be used here.
    pub fn prepare(library: File, topics: Topics, is_saved: bool) -> Result<Probes, String> {
        let mut sites = sites(&library)?;
        sites.retain(|site| if site.probe.is_of_jit() { topics.jit } else { topics.gc });
        // Only a recording needs to know which code was loaded where.
        sites
            .iter_mut()
            .filter(|site| !is_saved && site.probe == notes::Probe::Load)
            .for_each(notes::Site::leave_out_arguments);
        Ok(Probes {
            ring: Ring::load()?,
            library,
            sites,
            pairs: Default::default(),
            listening: Some((clock::now(), topics)),
            lost: 0,
        })
    }

    /// Tells whether attaching will work, before a JVM is started without the logs that would do instead.
    pub fn tried_out(mut self) -> Result<Probes, String> {
        self.sites.first().map(|site| self.ring.try_out(&self.library, site)).transpose()?;
        Ok(self)
    }

    pub fn attach(&mut self, pid: u32) -> Result<(), String> {
        self.ring.attach(&self.library, &self.sites, pid)?;
        self.listening.iter_mut().for_each(|(since, _)| *since = clock::now());
        Ok(())
    }
}

impl Listener for Probes {
    fn poll(&mut self, out: &mut Outlet<'_>, last: bool) {
        if let Some((since, Topics { jit, gc })) = self.listening.take() {
            out.measured(since, Entry::Listening { way: Way::Probes, jit, gc });
        }
        let pairs = &mut self.pairs;
        let count = self.ring.drain(|fired| pairs.take(fired).for_each(|(at, entry)| out.measured(at, entry)));
        out.is_busy |= count > 500;
        pairs.wrappers((!last).then(clock::now)).for_each(|(at, entry)| out.measured(at, entry));
        let lost = if count > 0 { self.ring.lost() } else { self.lost };
        if lost > self.lost {
            out.measured(clock::now(), Entry::Lost { events: lost - std::mem::replace(&mut self.lost, lost) });
            pairs.forget_starts();
        }
    }
}
