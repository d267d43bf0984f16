//! Tracks in Perfetto's trace format: the few messages of its schema that they need, with its field numbers.

use std::io::{self, Write};

use jitlens_analysis::tables::Value;
use jitlens_analysis::tracks::{self, Slice};
use jitlens_analysis::{Scope, runs};
use jitlens_model::{Nanos, Uptime};
use prost::Message;

#[derive(Message)]
struct TracePacket {
    #[prost(uint64, optional, tag = 8)]
    timestamp: Option<u64>,
    #[prost(uint32, tag = 10)]
    trusted_packet_sequence_id: u32,
    #[prost(message, optional, tag = 11)]
    track_event: Option<TrackEvent>,
    #[prost(message, optional, tag = 60)]
    track_descriptor: Option<TrackDescriptor>,
}

#[derive(Message)]
struct TrackDescriptor {
    #[prost(uint64, tag = 1)]
    uuid: u64,
    #[prost(string, tag = 2)]
    name: String,
    #[prost(uint64, optional, tag = 5)]
    parent_uuid: Option<u64>,
    #[prost(message, optional, tag = 8)]
    counter: Option<CounterDescriptor>,
    #[prost(int32, tag = 11)]
    child_ordering: i32,
    #[prost(int32, tag = 12)]
    sibling_order_rank: i32,
}

#[derive(Message)]
struct CounterDescriptor {
    #[prost(int32, tag = 3)]
    unit: i32,
}

#[derive(Message)]
struct TrackEvent {
    #[prost(message, repeated, tag = 4)]
    debug_annotations: Vec<DebugAnnotation>,
    #[prost(int32, tag = 9)]
    r#type: i32,
    #[prost(uint64, tag = 11)]
    track_uuid: u64,
    #[prost(string, tag = 23)]
    name: String,
    #[prost(double, optional, tag = 44)]
    double_counter_value: Option<f64>,
}

#[derive(Message)]
struct DebugAnnotation {
    #[prost(int64, optional, tag = 4)]
    int_value: Option<i64>,
    #[prost(double, optional, tag = 5)]
    double_value: Option<f64>,
    #[prost(string, optional, tag = 6)]
    string_value: Option<String>,
    #[prost(string, tag = 10)]
    name: String,
}

const SLICE_BEGIN: i32 = 1;
const SLICE_END: i32 = 2;
const INSTANT: i32 = 3;
const COUNTER: i32 = 4;
const UNIT_SIZE_BYTES: i32 = 3;
const EXPLICIT_ORDER: i32 = 3;

struct Writer<W> {
    out: W,
    buffer: Vec<u8>,
    /// The last track's, which events go to.
    uuid: u64,
    /// How long after the first JVM this one started.
    offset: Nanos,
}

pub fn write(out: impl Write, scopes: &[Scope<'_>]) -> io::Result<()> {
    let first = scopes.iter().filter_map(|scope| scope.run.jvm.started).min();
    let mut writer = Writer { out, buffer: Vec::new(), uuid: 0, offset: Nanos::ZERO };
    for scope in scopes {
        writer.offset = scope.run.jvm.started.zip(first).map_or(Nanos::ZERO, |(started, first)| started - first);
        writer.track(format!("{} (run {})", runs::label(scope.run), scope.number), None, None)?;
        let parent = Some(writer.uuid);
        for track in tracks::tracks(scope) {
            writer.track(track.name, parent, None)?;
            track.slices.into_iter().try_for_each(|slice| writer.slice(slice))?;
        }
        for counter in tracks::counters(scope) {
            writer.track(
                counter.name.to_owned(),
                parent,
                Some(CounterDescriptor { unit: if counter.is_bytes { UNIT_SIZE_BYTES } else { 0 } }),
            )?;
            let point =
                |value| TrackEvent { r#type: COUNTER, double_counter_value: Some(value), ..TrackEvent::default() };
            counter.points.into_iter().try_for_each(|(at, value)| writer.event(at, point(value)))?;
        }
    }
    writer.out.flush()
}

impl<W: Write> Writer<W> {
    /// A trace is nothing but its repeated field 1.
    fn packet(&mut self, packet: TracePacket) -> io::Result<()> {
        self.buffer.clear();
        prost::encoding::message::encode(1, &TracePacket { trusted_packet_sequence_id: 1, ..packet }, &mut self.buffer);
        self.out.write_all(&self.buffer)
    }

    fn track(&mut self, name: String, parent_uuid: Option<u64>, counter: Option<CounterDescriptor>) -> io::Result<()> {
        self.uuid += 1;
        let child_ordering = if parent_uuid.is_none() { EXPLICIT_ORDER } else { 0 };
        let track = TrackDescriptor {
            uuid: self.uuid,
            name,
            parent_uuid,
            counter,
            child_ordering,
            sibling_order_rank: self.uuid as i32,
        };
        self.packet(TracePacket { track_descriptor: Some(track), ..TracePacket::default() })
    }

    fn event(&mut self, at: Uptime, event: TrackEvent) -> io::Result<()> {
        let (timestamp, track_event) =
            (Some((at.0 + self.offset).0.max(0) as u64), Some(TrackEvent { track_uuid: self.uuid, ..event }));
        self.packet(TracePacket { timestamp, track_event, ..TracePacket::default() })
    }

    fn slice(&mut self, slice: Slice<'_>) -> io::Result<()> {
        let annotation = |(name, value): (&str, Value<'_>)| {
            let named = DebugAnnotation { name: name.to_owned(), ..DebugAnnotation::default() };
            Some(match value {
                Value::Unknown => return None,
                Value::Flag(flag) => DebugAnnotation { int_value: Some(flag.into()), ..named },
                Value::Integer(number) => DebugAnnotation { int_value: Some(number), ..named },
                Value::Real(number) => DebugAnnotation { double_value: Some(number), ..named },
                Value::Text(text) => DebugAnnotation { string_value: Some(text.into_owned()), ..named },
            })
        };
        let (r#type, debug_annotations) = (
            if slice.duration.is_some() { SLICE_BEGIN } else { INSTANT },
            slice.details.into_iter().filter_map(annotation).collect(),
        );
        self.event(
            slice.start,
            TrackEvent { r#type, name: slice.name.into_owned(), debug_annotations, ..TrackEvent::default() },
        )?;
        slice.duration.map_or(Ok(()), |duration| {
            self.event(slice.start + duration, TrackEvent { r#type: SLICE_END, ..TrackEvent::default() })
        })
    }
}
