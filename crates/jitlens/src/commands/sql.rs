use anyhow::anyhow;
use jitlens_analysis::Focus;
use jitlens_analysis::tables::TABLES;
use jitlens_output::sqlite::{Error, Query};
use jitlens_read::Detail;

use crate::inputs::{self, Inputs};
use crate::printer::say;

#[derive(clap::Args)]
#[command(after_help = tables())]
pub struct Sql {
    /// A SELECT in SQLite's dialect; percentile(x, 99) is there too
    query: String,
    #[command(flatten)]
    inputs: Inputs,
}

fn tables() -> String {
    let line = |table: &&jitlens_analysis::tables::Table| {
        format!(
            "\n  {}(run, {})",
            table.name,
            table.columns.iter().map(|column| column.name).collect::<Vec<_>>().join(", ")
        )
    };
    format!("Tables:{}", TABLES.iter().map(line).collect::<String>())
}

fn explain(error: Error) -> anyhow::Error {
    match error.to_string() {
        text if matches!(error, Error::InvalidQuery | Error::MultipleStatement)
            || text.contains("not authorized")
            || text.contains("authorization denied") =>
        {
            anyhow!("the query must be one SELECT")
        }
        text => {
            anyhow!("{}; `jitlens sql --help` lists the tables", text.split_whitespace().collect::<Vec<_>>().join(" "))
        }
    }
}

impl Sql {
    pub fn execute(self) -> anyhow::Result<()> {
        let query = Query::new(&self.query).map_err(explain)?;
        let options = if query.reads("calls") || query.reads("findings") {
            inputs::with(Detail::TopTier)
        } else {
            inputs::with(Detail::None)
        };
        let scopes = self.inputs.scopes(options, Focus::Forks)?;
        let rows = query.run(&scopes).map_err(explain)?;
        for scope in &scopes {
            let unrecorded = TABLES.iter().filter(|table| query.reads(table.name) && !table.is_recorded(scope));
            unrecorded.for_each(|table| {
                say(&format!("the inputs do not record {} for {}, so it has no rows there.", table.name, scope.label()))
            });
            scope.lacks().iter().for_each(|note| say(note));
        }
        let objects = if self.inputs.format == crate::printer::Format::Json { rows.objects() } else { Vec::new() };
        Ok(self.inputs.printer().print_rows("rows", &objects, |page| rows.text(page), |out| rows.csv(out))?)
    }
}
