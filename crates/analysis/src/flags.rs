//! The values of HotSpot's limits in a given JVM. A log has only those that the user set, so the defaults are here.

use jitlens_model::Jvm;

/// The defaults are those of x86-64 and AArch64. `None` if the default depends on a version that is not known.
pub fn value(jvm: &Jvm, flag: &str) -> Option<u64> {
    let is_tiered = jvm.setting("TieredCompilation") != Some("false");
    let default = || {
        Some(match flag {
            "MaxInlineSize" => 35,
            "FreqInlineSize" => 325,
            "MaxRecursiveInlineLevel" => 1,
            "DesiredMethodLimit" | "HugeMethodLimit" => 8000,
            "MaxInlineLevel" => {
                if jvm.major()? <= 10 {
                    9
                } else {
                    15
                }
            }
            "InlineSmallCode" if !is_tiered => 1000,
            "InlineSmallCode" => {
                if jvm.major()? <= 15 {
                    2000
                } else {
                    2500
                }
            }
            "ReservedCodeCacheSize" => {
                if is_tiered {
                    240 << 20
                } else {
                    48 << 20
                }
            }
            _ => return None,
        })
    };
    jvm.setting(flag).map_or_else(default, with_unit)
}

pub fn max_heap(jvm: &Jvm) -> Option<u64> {
    let given = || jvm.flags.iter().rev().find_map(|flag| with_unit(flag.strip_prefix("-Xmx")?));
    value(jvm, "MaxHeapSize").or_else(given)
}

/// A size as a flag takes it, rounded up.
pub fn size(bytes: u64) -> String {
    match bytes.div_ceil(1 << 20) {
        megabytes @ ..4096 => format!("{megabytes}m"),
        megabytes => format!("{}g", megabytes.div_ceil(1024)),
    }
}

/// `64m`, `2G`.
pub fn with_unit(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let power = ["", "k", "m", "g", "t"].iter().position(|unit| text[digits.len()..].eq_ignore_ascii_case(unit))?;
    digits.parse::<u64>().ok()?.checked_mul(1 << (10 * power))
}
