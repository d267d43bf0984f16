//! Checks as JUnit's XML, which CI servers show: a suite for each run, and a case for each rule.

use std::io::{self, Write};

use jitlens_analysis::Answer;
use jitlens_analysis::check::{Checks, Verdict};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, Event};

use crate::text::harmless;

pub fn junit(out: impl Write, runs: &[Answer<'_, Checks>]) -> io::Result<()> {
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites")
        .write_inner_content(|xml| runs.iter().try_for_each(|answer| suite(xml, answer)))?;
    writeln!(xml.get_mut())
}

fn suite(xml: &mut Writer<impl Write>, answer: &Answer<'_, Checks>) -> io::Result<()> {
    let (checks, name) = (&answer.view.checks, format!("jitlens run {}: {}", answer.run, harmless(&answer.jvm.label)));
    let [failures, errors] = [Verdict::Failed, Verdict::Error]
        .map(|result| checks.iter().filter(|check| check.result == result).count().to_string());
    let totals = [("name", &*name), ("tests", &checks.len().to_string()), ("failures", &failures), ("errors", &errors)];
    let suite = xml.create_element("testsuite").with_attributes(totals).write_inner_content(|xml| {
        checks.iter().try_for_each(|check| {
            let case = xml
                .create_element("testcase")
                .with_attributes([("classname", &*name), ("name", &harmless(&check.rule))]);
            let tag = match check.result {
                Verdict::Passed => return case.write_empty().map(drop),
                Verdict::Failed => "failure",
                Verdict::Error => "error",
            };
            let message = ("message", &*harmless(&check.detail));
            case.write_inner_content(|xml| xml.create_element(tag).with_attribute(message).write_empty().map(drop))
                .map(drop)
        })
    });
    suite.map(drop)
}
