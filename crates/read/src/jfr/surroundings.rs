//! The events on what holds a JVM's threads back, other than the JVM itself.

use jitlens_model::{ClassCount, Event, Throttling, Wait, WaitKind};

use super::events::{Handler, Reading, Wanted, always};
use super::layout::Row;

const WAIT_FIELDS: &str = "startTime duration eventThread stackTrace monitorClass parkedClass";

const fn waits(names: &'static str, handler: Handler) -> Wanted {
    Wanted { is_asked_for: |options| options.waits, ..always(names, WAIT_FIELDS, handler) }
}

pub const EVENTS: &[Wanted] = &[
    always("ContainerConfiguration", "cpuQuota cpuSlicePeriod effectiveCpuCount memoryLimit", |chunk, row| {
        let quota = chunk.time(row[0]).zip(chunk.time(row[1])).filter(|(quota, period)| quota.0 > 0 && period.0 > 0);
        let machine = &mut chunk.found.jvm.machine;
        machine.cpu_quota = quota.map(|(quota, period)| quota.seconds() / period.seconds());
        (machine.processors, machine.memory_bytes) = (row[2].number(), row[3].number());
        Some(())
    }),
    always("ContainerCPUThrottling", "startTime cpuElapsedSlices cpuThrottledSlices cpuThrottledTime", |chunk, row| {
        // Without a quota they are -1.
        let level = || {
            let (periods, throttled_periods) = (row[1].number()?, row[2].number()?);
            Some(Throttling { at: chunk.moment(row[0])?, periods, throttled_periods, time: chunk.time(row[3])? })
        };
        chunk.found.events.extend(level().map(Event::Throttling));
        Some(())
    }),
    always("ClassLoadingStatistics", "startTime loadedClassCount", |chunk, row| {
        chunk.found.events.push(Event::ClassCount(ClassCount { at: chunk.moment(row[0])?, loaded: row[1].number()? }));
        Some(())
    }),
    waits("JavaMonitorEnter", |chunk, row| wait(chunk, row, WaitKind::Monitor)),
    waits("ThreadPark", |chunk, row| wait(chunk, row, WaitKind::Park)),
    waits("SocketRead SocketWrite", |chunk, row| wait(chunk, row, WaitKind::Socket)),
    waits("FileRead FileWrite FileForce", |chunk, row| wait(chunk, row, WaitKind::File)),
];

fn wait(chunk: &mut Reading<'_>, row: &Row<'_>, kind: WaitKind) -> Option<()> {
    let wait = Wait {
        kind,
        thread: chunk.pools.thread(row[2]),
        start: chunk.moment(row[0])?,
        duration: chunk.time(row[1])?,
        class: chunk.pools.class(row[4]).or_else(|| chunk.pools.class(row[5])),
        method: chunk.pools.caller(row[3]),
    };
    chunk.found.events.push(Event::Wait(wait));
    Some(())
}
