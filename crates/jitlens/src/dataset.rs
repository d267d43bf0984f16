//! Names the files of a Parquet dataset, so that no stretch of a JVM's life is lost or is there twice.

use std::path::Path;

use anyhow::{Result, ensure};
use jitlens_model::Uptime;

/// Two files of a rotated log may share the lines of one event.
const SEAM_MILLIS: i64 = 2;

/// The name for that stretch of that run, and the names of the earlier files that it holds all of.
pub fn place(dataset: &Path, run: &str, span: Option<(Uptime, Uptime)>) -> Result<(String, Vec<String>)> {
    let (from, to) = span.map_or((0, 0), |(from, to)| (from.0.millis().max(0.) as i64, to.0.millis().max(0.) as i64));
    let (name, mut replaced) = (format!("{run}-{from}-{to}.parquet"), Vec::new());
    let stretch = |other: String| {
        let (start, end) = other.strip_prefix(run)?.strip_prefix('-')?.strip_suffix(".parquet")?.split_once('-')?;
        Some((start.parse::<i64>().ok()?, end.parse::<i64>().ok()?, other))
    };
    let names = std::fs::read_dir(dataset.join("runs"))
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|file| file.file_name().into_string().ok());
    for (start, end, other) in names.filter(|other| *other != name).filter_map(stretch) {
        if from <= start && end <= to {
            replaced.push(other);
        } else {
            ensure!(
                end.min(to) - start.max(from) <= SEAM_MILLIS,
                "the dataset already has this JVM from {start} ms to {end} ms; export the rest with --since {}ms, or remove the files {other}",
                end + 1
            );
        }
    }
    Ok((name, replaced))
}
