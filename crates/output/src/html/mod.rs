//! The report as one HTML file. Its scripts, in `web/`, make the page from the data, and put text in only as text.

mod pack;

use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jitlens_analysis::report::Report;
use serde_json::{Map, json};

macro_rules! modules {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("web/", $name)))),*] };
}

const MODULES: [(&str, &str); 11] = modules!(
    "main.js",
    "data.js",
    "dom.js",
    "units.js",
    "address.js",
    "overview.js",
    "changes.js",
    "timeline.js",
    "methods.js",
    "method.js",
    "gc.js"
);

pub fn write(mut out: impl Write, report: &Report<'_>) -> io::Result<()> {
    let module = |(name, source): (&str, &str)| {
        (name.to_owned(), format!("data:text/javascript;charset=utf-8;base64,{}", STANDARD.encode(source)).into())
    };
    let data = pack::pack(report)?;
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:">
<title>jitlens report</title>
<link rel="icon" href="data:,">
<!-- uPlot:
{license}-->
<style>{chart_style}{style}</style>
<script>{charts}</script>
<script type="importmap">{imports}</script>
<script type="application/json" id="data">{data}</script>
<script type="module">import "main.js";</script>
</head>
<body><noscript>This report needs JavaScript.</noscript></body>
</html>
"#,
        data = String::from_utf8_lossy(&data),
        license = include_str!("uplot/LICENSE"),
        chart_style = include_str!("uplot/uPlot.min.css"),
        charts = include_str!("uplot/uPlot.iife.min.js"),
        style = include_str!("web/style.css"),
        imports = json!({ "imports": MODULES.into_iter().map(module).collect::<Map<_, _>>() }),
    )?;
    out.flush()
}
