//! Where CPU time went: each sample is given to a tier, a method and a compilation.

mod code_map;
mod heat;
mod hot;

use hashbrown::{HashMap, HashSet};
use jitlens_model::{Compilation, CompileId, FrameKind, GivenUp, MethodId, Nanos, Spot, ThreadKind, Uptime};
use serde::Serialize;

pub use hot::{Hot, HotMethod, hot};

use self::code_map::CodeMap;
pub(crate) use self::heat::{Heat, WeighedCall};
use crate::Scope;
use crate::statistics::group;

pub(crate) const NO_SAMPLES: &str =
    "The inputs have no CPU samples. `jitlens run` and `jitlens trace --output` take them, and JFR has its own.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Interpreter,
    C1,
    C2,
    /// Compiled code of a tier that cannot be told.
    Compiled,
    Compiler,
    Gc,
    Other,
}

pub(crate) struct Sample {
    pub at: Uptime,
    pub place: Place,
    /// The method whose own code it was. What was inlined there counts as that method's.
    pub method: Option<MethodId>,
    pub compilation: Option<CompileId>,
    pub tier: Option<u8>,
}

/// The samples within a scope's window.
pub(crate) struct Profile {
    pub samples: Vec<Sample>,
    period: Option<Nanos>,
    /// Whether each place can be told from the others, in the order of [`Place`].
    known: [bool; 7],
    has_addresses: bool,
    /// Some are from after the compile log was given up, and in no code that it lists.
    has_unlisted: bool,
}

#[derive(Debug, Serialize)]
pub struct Cpu {
    pub samples: usize,
    /// In user mode. The kernel's time is not sampled.
    pub time_ms: Option<Nanos>,
    /// The samples are JFR's: of Java code only, and with each tier concluded from the method's compilations.
    pub tier_inferred: bool,
    pub share: Shares,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Shares {
    pub interpreter: Option<f64>,
    pub c1: Option<f64>,
    /// Or Graal.
    pub c2: Option<f64>,
    /// Compiled code whose tier cannot be told.
    pub unknown_tier: Option<f64>,
    pub compiler: Option<f64>,
    pub gc: Option<f64>,
    /// The JVM's runtime and stubs, native code, and whatever is unknown above.
    pub other: Option<f64>,
}

impl Profile {
    pub fn of(scope: &Scope<'_>) -> Option<Profile> {
        let run = scope.run;
        run.cpu_samples.first().filter(|_| !scope.is_outside())?;
        let (map, is_ours, is_whole) = (CodeMap::new(run), run.sample_period.is_some(), run.jit_gaps.is_empty());
        let in_code = |spot| if let Spot::Frame(method, FrameKind::Compiled) = spot { Some(method) } else { None };
        let sampled: HashSet<MethodId> = run.cpu_samples.iter().filter_map(|sample| in_code(sample.spot)).collect();
        let compiled = run.compilations.iter().filter(|row| sampled.contains(&row.method) && row.is_compiled());
        let by_method: HashMap<MethodId, Vec<&Compilation>> = group(compiled, |row| row.method);
        let unlisted_from = scope.given_up(GivenUp::CompileLog);
        let attribute = |at: Uptime, spot: Spot| {
            let plain = |place| Sample { at, place, method: None, compilation: None, tier: None };
            match spot {
                Spot::Address(address, _) if map.is_interpreter(address) => plain(Place::Interpreter),
                Spot::Address(_, ThreadKind::Compiler) => plain(Place::Compiler),
                Spot::Address(_, ThreadKind::Gc) => plain(Place::Gc),
                Spot::Address(address, ThreadKind::Other) => {
                    let unlisted =
                        if unlisted_from.is_some_and(|from| at >= from) { Place::Compiled } else { Place::Other };
                    map.find(address, at).map_or(plain(unlisted), |code| {
                        let place = if code.tier == Some(0) {
                            Place::Other
                        } else if code.is_c1 {
                            Place::C1
                        } else {
                            Place::C2
                        };
                        Sample { at, place, method: Some(code.method), compilation: code.id, tier: code.tier }
                    })
                }
                Spot::Frame(method, FrameKind::Compiled) => {
                    // Where compilations are missing, one of C1 may not be the latest.
                    let ready = by_method.get(&method).into_iter().flatten().filter(|row| row.ready() <= Some(at));
                    let latest = ready.max_by_key(|row| row.ready()).filter(|row| is_whole || row.tier == Some(4));
                    let place = latest
                        .and_then(|row| row.tier)
                        .map_or(Place::Compiled, |tier| if tier == 4 { Place::C2 } else { Place::C1 });
                    Sample {
                        at,
                        place,
                        method: Some(method),
                        compilation: latest.and_then(|row| row.id),
                        tier: latest.and_then(|row| row.tier),
                    }
                }
                Spot::Frame(method, kind) => {
                    let place = match kind {
                        FrameKind::Interpreted => Place::Interpreter,
                        FrameKind::C1 => Place::C1,
                        _ => Place::Other,
                    };
                    Sample { method: Some(method), ..plain(place) }
                }
            }
        };
        let within = run.cpu_samples.iter().filter(|sample| scope.window.contains(Some(sample.at)));
        let samples: Vec<Sample> = within.map(|sample| attribute(sample.at, sample.spot)).collect();
        let has = |place| samples.iter().any(|sample| sample.place == place);
        let tiers = |place| (!is_ours || map.has_all_code) && (has(place) || !has(Place::Compiled));
        let known =
            [!is_ours || map.knows_interpreter(), tiers(Place::C1), tiers(Place::C2), true, is_ours, is_ours, true];
        let has_unlisted = is_ours && has(Place::Compiled);
        Some(Profile { samples, period: run.sample_period, known, has_addresses: map.has_all_code, has_unlisted })
    }

    pub fn time(&self, samples: usize) -> Option<Nanos> {
        self.period.map(|period| Nanos(period.0.saturating_mul(samples as i64)))
    }

    pub fn share(&self, samples: usize) -> f64 {
        samples as f64 / self.samples.len().max(1) as f64
    }

    pub fn shares(&self, samples: &[Sample]) -> Shares {
        let mut counts = [0usize; 7];
        samples.iter().for_each(|sample| {
            counts[if self.known[sample.place as usize] { sample.place } else { Place::Other } as usize] += 1
        });
        let share = |index: usize| {
            (self.known[index] && !samples.is_empty()).then(|| counts[index] as f64 / samples.len() as f64)
        };
        let [interpreter, c1, c2, unknown_tier, compiler, gc, other] = std::array::from_fn(share);
        Shares { interpreter, c1, c2, unknown_tier, compiler, gc, other }
    }

    /// A sample that has no compilation was in none.
    pub fn knows_all_code(&self) -> bool {
        self.period.is_some() && self.has_addresses && !self.has_unlisted && !self.samples.is_empty()
    }

    /// Whether a method without samples took no time.
    pub fn names_methods(&self) -> bool {
        self.period.is_none() || self.has_addresses
    }

    pub fn between(&self, from: Uptime, to: Uptime) -> &[Sample] {
        let position = |at| self.samples.partition_point(|sample| sample.at < at);
        &self.samples[position(from)..position(to.max(from))]
    }

    pub fn totals(&self) -> Cpu {
        let samples = self.samples.len();
        Cpu {
            samples,
            time_ms: self.time(samples),
            tier_inferred: self.period.is_none(),
            share: self.shares(&self.samples),
        }
    }

    /// What the shares cannot tell.
    pub fn notes(&self) -> Vec<String> {
        let notes = [
            (
                !self.known[Place::Interpreter as usize],
                "The interpreter's code was not found, so its time is within `other`. That needs leave to read the JVM's memory; see `jitlens doctor`.",
            ),
            (
                self.has_unlisted,
                "After the compile log was given up, newer compiled code and native code count as of unknown tier.",
            ),
            (
                self.period.is_some() && !self.has_addresses,
                "The addresses of compiled code are not known, so its time is within `other`. `jitlens run` records them, without --light.",
            ),
        ];
        notes.into_iter().filter(|note| note.0).map(|note| note.1.to_owned()).collect()
    }
}
