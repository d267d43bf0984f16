//! Places in bytecode, and the paths of inlined calls that lead to them.

use jitlens_analysis::compiles::Site;
use jitlens_model::MethodName;

use super::units::short;

/// With its file and line where those are known, and else with its bci.
pub fn place(method: MethodName<'_>, bci: i32, source: Option<&str>) -> String {
    source.map_or_else(|| format!("{} @ {bci}", short(method)), |source| format!("{} ({source})", short(method)))
}

/// From the innermost frame outwards. The middle of a long path is left out.
pub fn path(frames: &[Site<'_>]) -> String {
    let mut steps: Vec<String> =
        frames.iter().map(|site| place(site.method, site.bci, site.source.as_deref())).collect();
    if steps.len() > 4 {
        steps.splice(2..steps.len() - 1, [format!("{} more", steps.len() - 3)]);
    }
    steps.join(" < ")
}
