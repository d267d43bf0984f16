//! The events that we want, each with its fields and what becomes of it. This file has those on the JVM as a whole.

use jitlens_model::{CpuSample, Nanos, Symbol, TOO_BIG, Uptime, WallTime};

use super::contents::{Contents, FlagValue};
use super::header::Header;
use super::layout::{Row, Value};
use super::metadata::Metadata;
use super::pools::Pools;
use super::settings::Setting;
use super::{collections, compilations, safepoints, surroundings, tree};
use crate::{Options, lock, scan};

/// Gives `None` if the event lacks what it must have.
pub type Handler = for<'v> fn(&mut Reading<'_>, &Row<'v>) -> Option<()>;

pub struct Wanted {
    /// Of types, between spaces.
    pub names: &'static str,
    pub fields: &'static str,
    pub handler: Handler,
    pub is_asked_for: fn(&Options) -> bool,
}

pub const fn always(names: &'static str, fields: &'static str, handler: Handler) -> Wanted {
    Wanted { names, fields, handler, is_asked_for: |_| true }
}

pub const WANTED: [&[Wanted]; 5] =
    [EVENTS, surroundings::EVENTS, compilations::EVENTS, collections::EVENTS, safepoints::EVENTS];

/// The state of a chunk that is being read.
pub struct Reading<'a> {
    metadata: &'a Metadata,
    pub pools: Pools<'a>,
    pub found: Contents,
    pub intrinsic: Symbol,
    pub too_big: Symbol,
}

impl<'a> Reading<'a> {
    pub fn new(header: Header, metadata: &'a Metadata, pools: Pools<'a>) -> Reading<'a> {
        let [intrinsic, too_big] = [tree::INTRINSIC, TOO_BIG].map(|text| lock(pools.names).intern(text));
        let found = Contents::new(header, metadata.id_of("SafepointBegin").is_some());
        Reading { metadata, pools, found, intrinsic, too_big }
    }

    pub fn finish(self) -> Contents {
        self.found
    }

    #[inline]
    pub fn time(&self, value: Value<'_>) -> Option<Nanos> {
        let time =
            if let Value::Nanos(nanos) = value { Nanos(nanos) } else { self.found.header.nanos(value.number()?) };
        Some(time).filter(|time| time.0 >= 0)
    }

    #[inline]
    pub fn moment(&self, ticks: Value<'_>) -> Option<Uptime> {
        Some(Uptime(self.found.header.nanos(ticks.number()?)))
    }
}

const EVENTS: &[Wanted] = &[
    always("JVMInformation", "jvmVersion jvmArguments javaArguments jvmStartTime pid", |chunk, row| {
        let [version, options, command] = [row[0], row[1], row[2]].map(|value| chunk.pools.text(value));
        let jvm = &mut chunk.found.jvm;
        // `OpenJDK 64-Bit Server VM (25.0.3+9-LTS) for linux-amd64 ...`, or from other writers the version alone.
        let in_brackets = |text: &str| {
            let inside = scan::around(scan::around(text.as_bytes(), b"VM (")?.1, b")")?.0;
            Some(String::from_utf8_lossy(inside).into_owned())
        };
        jvm.version = version.and_then(|text| in_brackets(&text).or(text.split(' ').next().map(str::to_owned)));
        jvm.set_flags(&options.unwrap_or_default());
        jvm.set_program(&command.unwrap_or_default());
        jvm.started = row[3].number().map(|millis| WallTime(Nanos::from_millis(millis)));
        jvm.pid = row[4].number().filter(|&pid| pid > 0);
        Some(())
    }),
    always("InitialSystemProperty", "key value", |chunk, row| {
        if chunk.pools.text(row[0]).is_some_and(|key| key == "java.class.path") {
            chunk.found.jvm.set_class_path(&chunk.pools.text(row[1]).unwrap_or_default());
        }
        Some(())
    }),
    always("BooleanFlag", "name value", |chunk, row| {
        chunk.found.flags.push((chunk.pools.symbol(row[0])?, FlagValue::Switch(row[1].is_true())));
        Some(())
    }),
    // Not `StringFlag`: those hold paths and commands.
    always("IntFlag UnsignedIntFlag LongFlag UnsignedLongFlag DoubleFlag", "name value", |chunk, row| {
        let value = if let Value::Decimal(value) = row[1] {
            FlagValue::Decimal(value)
        } else {
            FlagValue::Number(row[1].number()?)
        };
        chunk.found.flags.push((chunk.pools.symbol(row[0])?, value));
        Some(())
    }),
    always("ActiveSetting", "startTime id name value", |chunk, row| {
        let (at, declared) =
            (chunk.moment(row[0])?, row[1].number::<u64>().and_then(|id| chunk.metadata.types.get(&id)));
        let (name, value) = (chunk.pools.text(row[2]), chunk.pools.text(row[3]));
        let setting = || Setting::new(at, &declared?.name, &name?, &value?);
        chunk.found.settings.extend(setting());
        Some(())
    }),
    always("DataLoss", "amount", |chunk, row| {
        chunk.found.lost_bytes = chunk.found.lost_bytes.saturating_add(row[0].number()?);
        Some(())
    }),
    always("ExecutionSample", "startTime stackTrace", |chunk, row| {
        let at = chunk.moment(row[0])?;
        // A stack may be empty, or cut off among inlined frames.
        chunk.found.samples.extend(chunk.pools.spot(row[1]).map(|spot| CpuSample { at, spot }));
        Some(())
    }),
];
