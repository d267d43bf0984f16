//! The HTML report, in Chromium.

use jitlens_lab::{Jdk, repository, stdout, tool};

use crate::driver::{Scratch, example_text};

#[test]
fn a_report_can_be_clicked_zoomed_and_searched_offline() {
    let (Some(mut node), Some(chromium), Some(_)) = (tool("node"), tool("chromium"), tool("playwright-core")) else {
        return;
    };
    let (scratch, jdk) = (Scratch::new(), Jdk::among(&[25]).remove(0));
    scratch.record(&jdk, "before", "-Xbatch Plant shapes mended");
    scratch.record(&jdk, "after", "-Xbatch Plant shapes");
    stdout(
        scratch
            .jitlens("report after --baseline before --output planted.html --sources")
            .arg(repository().join("crates/lab/workloads")),
    )
    .unwrap();

    let log = example_text("jit.log").replace("<command>\nShop", "<command>\n&lt;b&gt;Shop&lt;!--&lt;script&gt;");
    scratch.write(
        "hostile/jit.log",
        log.replace("Shop basket", "Shop &lt;img\\u0020src=x\\u0020onerror=alert&gt;&lt;/script&gt;"),
    );
    let gc = example_text("gc.log");
    scratch.write("hostile/gc.log", &gc);
    scratch.text("report hostile --output hostile.html");
    let pauses = gc.lines().filter(|line| line.contains("Pause") && line.ends_with("ms")).count().to_string();
    let reports = ["planted.html", "hostile.html"].map(|name| scratch.path().join(name));
    stdout(
        node.arg(repository().join("crates/lab/browser/report.js"))
            .arg(chromium.get_program())
            .args(reports)
            .arg(pauses),
    )
    .unwrap();
}
