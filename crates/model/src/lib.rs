//! What a HotSpot JVM did, as tables. No I/O happens here.
//!
//! A reader hands [`Event`]s to a [`Sink`]. The sink that keeps them is the [`RunBuilder`], which gives a [`Run`] for
//! each JVM in each file; [`merge`] joins the runs that are one JVM's life. All runs share one table of [`Names`], so
//! a method has the same id in every source.
//!
//! Whatever an input cannot tell is `None`, for a field, or an unknown [`Table`].
//!
//! ```
//! use jitlens_model::{Event, Names, Nanos, Pause, PauseKind, RunBuilder, Sink, merge};
//!
//! let (mut names, mut builder) = (Names::default(), RunBuilder::default());
//! builder.accept(Event::Pause(Pause::new(PauseKind::Young, names.intern("Young"), None, Nanos::from_millis(3))));
//! builder.accept(Event::End);
//! let runs = merge(builder.into_runs(), &names);
//! assert_eq!(runs[0].gc.pauses.len(), 1);
//! assert!(runs[0].traps.known().is_none());
//! ```

mod builder;
mod cap;
mod classes;
mod code_cache;
mod collector;
mod compilation;
mod cpu;
mod decisions;
mod deopt;
mod event;
mod gc;
mod gc_tables;
mod host;
mod identify;
mod jit_levels;
mod jmh;
mod jvm;
mod machine;
mod merge;
mod method_name;
mod names;
mod pairing;
mod run;
mod source;
mod table;
mod time;

pub use builder::RunBuilder;
pub use cap::GivenUp;
pub use classes::{Classes, Lookup, MethodCode};
pub use code_cache::CodeCacheLevel;
pub use collector::Collector;
pub use compilation::{Compilation, CompileId, CompileKind, Compiler, Nmethod, Outcome};
pub use cpu::{CodeOwner, CpuSample, FrameKind, ResidentCode, Spot, ThreadKind};
pub use decisions::{
    Call, CallIndex, Decisions, Eliminated, Elimination, Frame, HotThrow, Phase, PlantedTrap, Receiver, TOO_BIG, Tally,
    Verdict,
};
pub use deopt::{DependencyFailure, Invalidation, InvalidationCause, Trap, Unload};
pub use event::{Event, Sink, Topic};
pub use gc::{
    ConcurrentPhase, CpuTime, Cycle, CycleKind, GcFailure, HeapChange, Pause, PauseKind, Pool, PoolChange, Safepoint,
    Stall, StallKind,
};
pub use gc_tables::GcTables;
pub use host::{Capability, RunningJvm, Way};
pub use jit_levels::{JitTotals, QueueLevel};
pub use jmh::{BenchmarkPlan, Fork, Role, cast_roles};
pub use jvm::Jvm;
pub use machine::{ClassCount, Machine, Throttling, Wait, WaitKind};
pub use merge::merge;
pub use method_name::MethodName;
pub use names::{MethodId, Names, Symbol};
pub use pairing::differ;
pub use run::{Recording, Run, SOURCE_SLACK};
pub use source::{Source, SourceKind};
pub use table::Table;
pub use time::{Nanos, Uptime, WallTime, Window};
