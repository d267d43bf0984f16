#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let counters = jitlens_read::Counters::parse(bytes);
    drop(counters.map(|its| (its.jvm(), its.jit(), its.pauses(), its.heap(), its.loaded_classes())));
});
