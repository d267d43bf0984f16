//! A run as flat tables, for SQL and Parquet. Each column is described once, and the manual is made from that.

/// `rows` is an iterator, `row` names its items, and each column has a kind, a value and a description.
macro_rules! table {
    ($name:literal, $about:literal, |$scope:ident| $rows:expr, |$row:pat_param| { $($column:ident: $kind:ident = $value:expr, $doc:literal;)* }) => {
        $crate::tables::Table {
            name: $name,
            about: $about,
            columns: &[$($crate::tables::Column { name: stringify!($column), kind: $crate::tables::Kind::$kind, about: $doc }),*],
            rows: |$scope, take| $rows.for_each(|$row| take(&[$($crate::tables::Value::from($value)),*])),
        }
    };
}

mod gc;
mod jit;
mod value;
mod whole;

pub use value::{Kind, Value};

use crate::Scope;

pub struct Table {
    pub name: &'static str,
    pub about: &'static str,
    /// Without `run`, which an export puts in front.
    pub columns: &'static [Column],
    pub rows: fn(&Scope<'_>, &mut TakeRow<'_>),
}

pub type TakeRow<'t> = dyn FnMut(&[Value<'_>]) + 't;

impl Table {
    /// Whether having no rows means that nothing of the kind happened.
    pub fn is_recorded(&self, scope: &Scope<'_>) -> bool {
        let run = scope.run;
        match self.name {
            "compilations" => run.compilations.known().is_some(),
            "calls" => {
                run.knows(jitlens_model::Topic::Queue) || run.compilations.iter().any(|row| !row.calls().is_empty())
            }
            "traps" => run.traps.known().is_some(),
            "invalidations" => run.invalidations.known().is_some(),
            "code_cache" => run.code_cache.known().is_some(),
            "samples" => run.cpu_samples.known().is_some(),
            "pauses" => run.gc.pauses.known().is_some(),
            "cycles" | "stalls" => run.gc.knows_collector(),
            "safepoints" => run.gc.safepoints.known().is_some(),
            _ => true,
        }
    }
}

pub struct Column {
    pub name: &'static str,
    pub kind: Kind,
    pub about: &'static str,
}

pub const TABLES: [&Table; 12] = [
    &whole::RUNS,
    &whole::FINDINGS,
    &jit::COMPILATIONS,
    &jit::CALLS,
    &jit::TRAPS,
    &jit::INVALIDATIONS,
    &jit::CODE_CACHE,
    &whole::SAMPLES,
    &gc::PAUSES,
    &gc::CYCLES,
    &gc::STALLS,
    &gc::SAFEPOINTS,
];

/// What tells a run from every other in a fleet, and stays the same when it is exported again.
pub fn run_id(scope: &Scope<'_>, host: Option<&str>) -> String {
    let (jvm, source) = (&scope.run.jvm, scope.run.sources.first().map(|source| &source.name));
    // A log without a clock has only its name and its content to go by.
    let start = jvm.started.map_or_else(
        || format!("{source:?} {} {:?}", scope.number, scope.run.gc.pauses.first().map(|pause| pause.duration)),
        |at| at.0.0.to_string(),
    );
    let identity = format!("{host:?} {:?} {start}", jvm.pid);
    // FNV-1a, which no release of Rust changes.
    format!(
        "{:016x}",
        identity
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_every_column_as_it_is_described_here() {
        let section = |table: &&Table| {
            let rows = table
                .columns
                .iter()
                .map(|column| format!("| `{}` | {} | {} |\n", column.name, column.kind.name(), column.about));
            format!(
                "\n## {}\n\n{}\n\n| column | type | meaning |\n|---|---|---|\n{}",
                table.name,
                table.about,
                rows.collect::<String>()
            )
        };
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/tables.md");
        let manual = std::fs::read_to_string(path).unwrap();
        let wanted = manual.split("\n## ").next().unwrap().to_owned() + &TABLES.iter().map(section).collect::<String>();
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, &wanted).unwrap();
        }
        assert!(manual == wanted, "docs/tables.md is stale; run this test with UPDATE_DOCS=1");
    }
}
