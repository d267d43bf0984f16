"""Reads an export with its format's own reader, and prints JSON."""

import json
import sqlite3
import sys

import duckdb
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace, TrackEvent


def perfetto(path):
    trace, tracks = Trace(), {}
    with open(path, "rb") as file:
        size = trace.ParseFromString(file.read())
    trace.DiscardUnknownFields()
    assert trace.ByteSize() == size, "it has fields that the schema lacks"
    for packet in trace.packet:
        if packet.HasField("track_descriptor"):
            track = packet.track_descriptor
            assert not track.parent_uuid or track.parent_uuid in tracks
            tracks[track.uuid] = {
                "name": track.name,
                "count": 0,
                "ms": 0,
                "most": 0,
                "open": None,
                "end": 0,
                "names": [],
            }
            continue
        event, at = packet.track_event, packet.timestamp
        track = tracks[event.track_uuid]
        assert at >= track["end"] and (track["open"] is not None) == (event.type == TrackEvent.TYPE_SLICE_END), track
        track["ms"] += 0 if track["open"] is None else (at - track["open"]) / 1e6
        track["count"] += event.type != TrackEvent.TYPE_SLICE_END
        track["names"] += [note.string_value for note in event.debug_annotations if note.name == "method"]
        track.update(open=at if event.type == TrackEvent.TYPE_SLICE_BEGIN else None, end=at)
        track["most"] = max(track["most"], event.double_counter_value)
    return {track["name"]: track for track in tracks.values()}


kind, *arguments = sys.argv[1:]
if kind == "perfetto":
    print(json.dumps(perfetto(*arguments)))
else:
    database = duckdb.connect() if kind == "duckdb" else sqlite3.connect(arguments.pop(0))
    print(json.dumps([database.execute(query).fetchall() for query in arguments]))
