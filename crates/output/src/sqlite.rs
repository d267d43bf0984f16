//! The tables in SQLite: as a file, or in memory for a query.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::mpsc;

use jitlens_analysis::tables::{Kind, TABLES, Table, Value};
use jitlens_analysis::{Scope, percentile};
use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Result, Statement};

pub use rusqlite::Error;

/// A statement for many rows at once takes half the time of one for each.
const ROWS_AT_ONCE: usize = 32;

pub fn schema() -> String {
    let create = |table: &&Table| {
        let kind = |kind| {
            if kind == Kind::Real {
                "REAL"
            } else if kind == Kind::Text {
                "TEXT"
            } else {
                "INTEGER"
            }
        };
        let columns = table
            .columns
            .iter()
            .map(|column| format!("  , {} {} -- {}\n", column.name, kind(column.kind), column.about));
        format!(
            "CREATE TABLE {} ( -- {}\n    run INTEGER NOT NULL\n{});\n",
            table.name,
            table.about,
            columns.collect::<String>()
        )
    };
    TABLES.iter().map(create).collect()
}

fn bind(insert: &mut Statement<'_>, position: usize, value: &Value<'_>) -> Result<()> {
    insert.raw_bind_parameter(
        position + 1,
        match value {
            Value::Unknown => ValueRef::Null,
            Value::Flag(flag) => ValueRef::Integer((*flag).into()),
            Value::Integer(number) => ValueRef::Integer(*number),
            Value::Real(number) => ValueRef::Real(*number),
            Value::Text(text) => ValueRef::Text(text.as_bytes()),
        },
    )
}

fn fill(database: &Connection, table: &Table, scope: &Scope<'_>) -> Result<()> {
    let (width, row) = (table.columns.len(), format!("({}{})", scope.number, ",?".repeat(table.columns.len())));
    // The last parameter says how many of the rows are new. Were it bare, SQLite would parse anew for each binding.
    let text = format!(
        "INSERT INTO {} SELECT * FROM (VALUES {}) LIMIT ? + 0",
        table.name,
        [row.as_str(); ROWS_AT_ONCE].join(",")
    );
    let (mut insert, mut bound, mut result) = (database.prepare(&text)?, 0, Ok(()));
    let run = |insert: &mut Statement<'_>, rows: usize| {
        bind(insert, width * ROWS_AT_ONCE, &rows.into()).and_then(|()| insert.raw_execute()).map(drop)
    };
    (table.rows)(scope, &mut |values| {
        if result.is_ok() {
            result = (bound * width..).zip(values).try_for_each(|(position, value)| bind(&mut insert, position, value));
            bound = (bound + 1) % ROWS_AT_ONCE;
        }
        if result.is_ok() && bound == 0 {
            result = run(&mut insert, ROWS_AT_ONCE);
        }
    });
    result.and_then(|()| run(&mut insert, bound))
}

/// The file must be new or empty. After an error it is of no use.
pub fn write(path: &Path, scopes: &[Scope<'_>]) -> Result<()> {
    let database = Connection::open(path)?;
    database.execute_batch(&format!(
        "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; {}",
        schema()
    ))?;
    scopes.iter().try_for_each(|scope| TABLES.iter().try_for_each(|table| fill(&database, table, scope)))?;
    database.execute_batch("COMMIT")
}

/// A query that only reads, checked before any input is.
pub struct Query {
    database: Connection,
    text: String,
    tables: BTreeSet<String>,
}

pub struct Rows {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<serde_json::Value>>,
}

impl Query {
    pub fn new(text: &str) -> Result<Query> {
        let mut database = Connection::open_in_memory()?;
        database.execute_batch(&schema())?;
        database.create_aggregate_function(
            "percentile",
            2,
            FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC,
            Percentile,
        )?;
        let (sender, read) = mpsc::channel();
        database.authorizer(Some(move |context: AuthContext<'_>| match context.action {
            AuthAction::Read { table_name, .. } => {
                sender.send(table_name.to_owned()).map_or(Authorization::Deny, |()| Authorization::Allow)
            }
            AuthAction::Select | AuthAction::Function { .. } | AuthAction::Recursive => Authorization::Allow,
            _ => Authorization::Deny,
        }))?;
        if !database.prepare(text)?.readonly() {
            return Err(Error::InvalidQuery);
        }
        database.authorizer(None::<fn(AuthContext<'_>) -> Authorization>)?;
        // SQLite does not report a table of which only the columns in USING are read.
        let named = TABLES
            .iter()
            .map(|table| table.name.to_owned())
            .filter(|name| text.to_lowercase().contains(name) && text.to_lowercase().contains("join"));
        Ok(Query { database, text: text.to_owned(), tables: read.try_iter().chain(named).collect() })
    }

    pub fn reads(&self, table: &str) -> bool {
        self.tables.contains(table)
    }

    pub fn run(&self, scopes: &[Scope<'_>]) -> Result<Rows> {
        self.database.execute_batch("BEGIN")?;
        scopes.iter().try_for_each(|scope| {
            TABLES
                .iter()
                .filter(|table| self.reads(table.name))
                .try_for_each(|table| fill(&self.database, table, scope))
        })?;
        let mut statement = self.database.prepare(&self.text)?;
        let columns: Vec<String> = statement.column_names().map(str::to_owned).collect();
        let cell = |value: ValueRef<'_>| match value {
            ValueRef::Null => serde_json::Value::Null,
            ValueRef::Integer(number) => number.into(),
            ValueRef::Real(number) => number.into(),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
        };
        let rows = statement
            .query_map([], |row| (0..columns.len()).map(|index| row.get_ref(index).map(cell)).collect())?
            .collect::<Result<_>>()?;
        Ok(Rows { columns, rows })
    }
}

/// `percentile(x, 99.9)`, by nearest rank as in every view.
struct Percentile;

impl Aggregate<(Vec<f64>, f64), Option<f64>> for Percentile {
    fn init(&self, context: &mut Context<'_>) -> Result<(Vec<f64>, f64)> {
        let percent = Some(context.get(1)?).filter(|percent| (0.0..=100.).contains(percent));
        Ok((Vec::new(), percent.ok_or(Error::UserFunctionError("a percentile is from 0 to 100".into()))?))
    }

    fn step(&self, context: &mut Context<'_>, (values, _): &mut (Vec<f64>, f64)) -> Result<()> {
        values.extend(context.get::<Option<f64>>(0)?);
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, state: Option<(Vec<f64>, f64)>) -> Result<Option<f64>> {
        let (mut values, percent) = state.unwrap_or_default();
        values.sort_unstable_by(f64::total_cmp);
        Ok(percentile(&values, percent * 10.))
    }
}
