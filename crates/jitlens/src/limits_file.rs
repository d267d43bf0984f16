//! The TOML file of `check`.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use jitlens_analysis::check::Rule;
use toml::Spanned;

const MOST_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub struct LimitsFile {
    pub rules: Vec<Rule>,
    pub baseline: Vec<PathBuf>,
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    rules: Vec<Spanned<String>>,
    /// From the file's own folder.
    baseline: Option<PathBuf>,
}

impl LimitsFile {
    pub fn read(path: &Path) -> Result<LimitsFile> {
        let mut text = String::new();
        let decoded = |file: std::fs::File| {
            encoding_rs_io::DecodeReaderBytes::new(file.take(MOST_BYTES)).read_to_string(&mut text)
        };
        std::fs::File::open(path).and_then(decoded).with_context(|| path.display().to_string())?;
        let origin = |offset: usize| {
            format!("{}:{}", path.display(), text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1)
        };
        let written: Written = toml::from_str(&text)
            .map_err(|error| anyhow!("{}: {}", origin(error.span().unwrap_or_default().start), error.message()))?;
        let rule = |written: &Spanned<String>| {
            let origin = origin(written.span().start);
            let mut rule: Rule = written.get_ref().parse().map_err(|why| anyhow!("{origin}: {why}"))?;
            rule.origin = Some(origin);
            Ok(rule)
        };
        Ok(LimitsFile {
            rules: written.rules.iter().map(rule).collect::<Result<_>>()?,
            baseline: written.baseline.map(|baseline| path.with_file_name("").join(baseline)).into_iter().collect(),
        })
    }
}
