//! Inlining trees, held against what the same JVM prints with `-XX:+PrintInlining`.

use std::collections::{BTreeMap, BTreeSet};

use jitlens_lab::{Jdk, log_compilation, stdout, workloads};
use regex::Regex;
use serde_json::Value;

use crate::driver::{Scratch, list, number};

/// Each decision as its path from the root, and for a refusal the reason: `5 A::b > 1 C::d: too big`.
#[derive(Debug, Default, PartialEq)]
struct Tree {
    inlined: BTreeSet<String>,
    refused: BTreeSet<String>,
    /// The starts of the paths that the printed text cannot be trusted on.
    left_out: Vec<String>,
}

#[derive(Default)]
struct TreeBuilder {
    tree: Tree,
    path: Vec<(usize, String)>,
}

impl TreeBuilder {
    fn add(&mut self, depth: usize, bci: &str, callee: &str, refusal: Option<&str>) {
        self.path.retain(|(its_depth, _)| *its_depth < depth);
        let above: String = self.path.iter().map(|(_, step)| format!("{step} > ")).collect();
        // C1 logs a call as declared, and prints it as resolved. So the class is left out.
        let step = format!("{bci} {}", callee.rsplit("::").next().unwrap().split('(').next().unwrap());
        match refusal {
            Some(reason) => self.tree.refused.insert(format!("{above}{step}: {reason}")),
            None => self.tree.inlined.insert(format!("{above}{step}")),
        };
        self.path.push((depth, step));
    }

    fn leave_out_site(&mut self) {
        let path = self.path.iter().map(|(_, step)| step.as_str()).collect::<Vec<_>>().join(" > ");
        self.tree.left_out.push(path.trim_end_matches(|c| c != ' ').to_owned());
    }
}

const SWITCH: &str = "another thread wrote here";

/// The log holds a copy of what the JVM printed, with marks that tell the threads' lines apart.
fn printed_text(log: &str) -> String {
    let (tags, mut threads) = (Regex::new("<[^>]*>\n?").unwrap(), BTreeMap::<&str, String>::new());
    for stretch in log.split("</tty>").next().unwrap().split("<writer thread='").skip(1) {
        let (thread, text) = stretch.split_once("'/>\n").unwrap();
        *threads.entry(thread).or_default() += &format!("\n{SWITCH}\n{}", tags.replace_all(text, ""));
    }
    threads.into_values().collect::<String>().replace("&lt;", "<").replace("&gt;", ">").replace("&apos;", "'")
}

/// A tree is `None` if another thread wrote in the middle of it, which may tear a line.
fn printed_trees(text: &str) -> BTreeMap<u64, Option<Tree>> {
    let head = Regex::new(r"^ *\d+ +(\d+) [ %s!]*b[ \d]+\S+::\S+ (@ \d+ )?\(\d+ bytes\)$").unwrap();
    let call = Regex::new(r"^([ !msn]+)@ (\d+) +(\S+) \([^)]*\) *(.*)$").unwrap();
    // JDK 25 puts all of a site's verdicts on one line, and mixes up the bodies of its targets.
    let second_verdict = Regex::new(r"callee changed to +\S+ \([^)]*\)   \w|\S   failed to inline").unwrap();
    // C1 of JDK 8 prints no words for a success.
    let successes = [
        "",
        "inline",
        "inline (hot)",
        "accessor",
        "force inline by annotation",
        "many throws",
        "receiver is statically known",
    ];
    let (mut trees, mut current) = (BTreeMap::<u64, TreeBuilder>::new(), 0);
    let (mut torn, mut switched) = (BTreeSet::new(), false);
    for line in text.lines().filter(|line| !line.is_empty() && !line.contains("made ")) {
        if let Some(found) = head.captures(line) {
            (current, switched) = (found[1].parse().unwrap(), false);
            trees.entry(current).or_default();
        } else if line == SWITCH {
            switched = true;
        } else if switched {
            torn.insert(current);
        } else if let Some(found) = call.captures(line) {
            let verdict = found[4].split("   ").next().unwrap().trim();
            let verdict = verdict.strip_prefix("failed to inline: ").unwrap_or(verdict);
            let overruled = ["intrinsic", "late inline succeeded"].iter().any(|words| found[4].contains(words));
            let builder = trees.entry(current).or_default();
            builder.add(
                found[1].len(),
                &found[2],
                &found[3],
                (!overruled && !successes.contains(&verdict)).then_some(verdict),
            );
            if second_verdict.is_match(&found[4]) {
                builder.leave_out_site();
            }
        }
    }
    trees.into_iter().map(|(id, builder)| (id, (!torn.contains(&id)).then_some(builder.tree))).collect()
}

fn our_tree(compile: &Value) -> Tree {
    let mut builder = TreeBuilder::default();
    for call in list(&compile["inlining"]) {
        let refusal = (call["verdict"] == "refused").then(|| call["reason"].as_str().unwrap_or_default());
        let callee: String = call["callee"].as_str().unwrap().encode_utf16().map(escape).collect();
        builder.add(number(&call["depth"]) as usize, &call["bci"].to_string(), &callee, refusal);
        // A virtual call that became direct after parsing is printed as still virtual, or as inlined.
        // C1 does not log which target of a method handle it refused.
        if refusal.is_some() && (call["late"] == true || callee.contains("MethodHandle::")) {
            builder.leave_out_site();
        }
    }
    builder.tree
}

fn escape(unit: u16) -> String {
    if unit < 128 { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") }
}

/// Gives how many decisions were compared.
fn compare(jdk: &Jdk, scratch: &Scratch) -> usize {
    let printed = printed_trees(&printed_text(&scratch.read("jit.log")));
    let (mut decisions, mut faults) = (0, Vec::new());
    for compile in
        list(&scratch.run("compiles jit.log --inlining")["compilations"]).iter().filter(|c| c["inlining"].is_array())
    {
        let Some(Some(theirs)) = printed.get(&compile["id"].as_u64().unwrap()) else { continue };
        let ours = our_tree(compile);
        decisions += theirs.inlined.len() + theirs.refused.len();
        let mut fault = |what: &str, path: &String| {
            if !ours.left_out.iter().chain(&theirs.left_out).any(|start| path.starts_with(start)) {
                faults.push(format!("{} {}: {what} {path}", compile["id"], compile["method"]));
            }
        };
        theirs.inlined.difference(&ours.inlined).for_each(|path| fault("we lack", path));
        ours.inlined.difference(&theirs.inlined).for_each(|path| fault("we invent", path));
        // The JVM prints a refusal even where an intrinsic or a late inline then takes the call's place.
        let site = |refusal: &str| refusal.rsplit_once(": ").unwrap().0.to_owned();
        let stands = |refusal: &&String| !theirs.inlined.contains(&site(refusal));
        // JDK 8 prints no virtual calls. The refusal of a method handle is not always logged with its reason.
        let is_told = |refusal: &&String| {
            let untold = if jdk.version > 8 { &["not constant"][..] } else { &["virtual call", ": ", "not constant"] };
            !untold.iter().any(|end| refusal.ends_with(end))
        };
        theirs.refused.difference(&ours.refused).filter(stands).filter(is_told).for_each(|path| fault("we lack", path));
        ours.refused.difference(&theirs.refused).filter(is_told).for_each(|path| fault("we invent", path));
    }
    assert!(faults.is_empty(), "JDK {}: {} of {decisions} differ:\n{}", jdk.version, faults.len(), faults.join("\n"));
    decisions
}

fn printing() -> Vec<String> {
    let flags = ["-Xbatch", "-XX:+PrintCompilation", "-XX:+PrintInlining"];
    log_compilation("jit.log").into_iter().chain(flags.map(str::to_owned)).collect()
}

#[test]
fn the_workloads_trees_are_those_that_the_jvm_prints() {
    for jdk in Jdk::all() {
        let scratch = Scratch::new();
        stdout(jdk.java(scratch.path()).args(printing()).arg("Tour")).unwrap();
        assert!(compare(&jdk, &scratch) > 200);
    }
}

#[test]
fn javacs_trees_are_those_that_the_jvm_prints() {
    for jdk in Jdk::all() {
        let scratch = Scratch::new();
        let eager = [
            "-XX:Tier4InvocationThreshold=600",
            "-XX:Tier4MinInvocationThreshold=200",
            "-XX:Tier4CompileThreshold=1500",
        ];
        let flags = printing().into_iter().chain(eager.map(str::to_owned)).map(|flag| format!("-J{flag}"));
        stdout(jdk.tool("javac", scratch.path()).args(flags).args(["-d", "."]).args(workloads())).unwrap();
        assert!(compare(&jdk, &scratch) > 5000);
    }
}
