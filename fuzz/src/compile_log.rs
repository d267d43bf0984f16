#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| jitlens_fuzz::read_and_view(b"<hotspot_log version='160 1' process='1' time_ms='1'>\n", bytes));
