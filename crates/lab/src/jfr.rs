//! Flight recordings with just the events that jitlens reads, and so with no path, property or environment.

use std::path::Path;

const EVENTS: &str = "ActiveSetting BooleanFlag CodeCacheFull CodeCacheStatistics Compilation CompilationFailure \
    CompilerInlining CompilerPhase CompilerQueueUtilization CompilerStatistics ConcurrentModeFailure DataLoss \
    Deoptimization EvacuationFailed ExecuteVMOperation ExecutionSample G1GarbageCollection G1HeapSummary GCCPUTime \
    GCConfiguration GCHeapSummary GCPhaseConcurrent GCPhasePause GCPhasePauseLevel1 GarbageCollection JVMInformation \
    LongFlag MetaspaceSummary PSHeapSummary PromotionFailed SafepointBegin SafepointEnd ZAllocationStall \
    ZOldGarbageCollection";

/// Writes the settings into `folder`, and gives the option that records into `file` with them.
pub fn record_everything(folder: &Path, file: &str) -> String {
    let event = |name: &str| {
        let period = if name == "ExecutionSample" { "10 ms" } else { "everyChunk" };
        let settings = [("enabled", "true"), ("threshold", "0 ms"), ("period", period)];
        let settings = settings.map(|(name, value)| format!("<setting name='{name}'>{value}</setting>"));
        format!("<event name='jdk.{name}'>{}</event>", settings.concat())
    };
    let events: String = EVENTS.split(' ').map(event).collect();
    let settings = format!("<configuration version='2.0'>{events}</configuration>");
    std::fs::write(folder.join("all.jfc"), settings).expect("a writable folder");
    format!("-XX:StartFlightRecording=filename={file},settings=./all.jfc")
}
