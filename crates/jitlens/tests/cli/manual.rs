//! The manual's examples run, and its links lead somewhere.

use std::path::PathBuf;
use std::process::Command;

use jitlens_lab::{repository, stdout};
use regex::Regex;

use crate::assert_has;
use crate::driver::{Scratch, example_text, fixture_bytes, stderr};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = std::fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .chain([repository().join("README.md")]);
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// An example that reads files runs on the example recording under each name that the manual uses. For one that needs a
/// JVM, only the options are checked.
#[cfg(unix)]
#[test]
fn the_examples_run() {
    let scratch = Scratch::new();
    for name in ["jit.log", "gc.log", "measured.jsonl"] {
        ["", "recording/", "before/", "after/"]
            .iter()
            .for_each(|folder| _ = scratch.write(&format!("{folder}{name}"), example_text(name)));
    }
    std::fs::copy(jitlens_lab::fixture("jmh-before.tar.zst"), scratch.path().join("bench")).unwrap();
    scratch.write("app.jfr", fixture_bytes("tour-jdk25.jfr.gz"));
    let (block, mut count) = (Regex::new(r"(?s)```(sh|toml)\n(.*?)```").unwrap(), 0);
    let live = Regex::new(r"^jitlens (run|trace|top|ps|doctor|serve)\b(.*?)( -- .*| +#.*)?$").unwrap();
    let path = format!("{}:/usr/bin:/bin", PathBuf::from(env!("CARGO_BIN_EXE_jitlens")).parent().unwrap().display());
    for (page, text) in pages() {
        for (_, [language, code]) in block.captures_iter(&text).map(|found| found.extract()) {
            if language == "toml" {
                scratch.write("limits.toml", code);
            }
            for line in code
                .replace("\\\n", "")
                .lines()
                .filter(|line| line.starts_with("jitlens ") || line.contains("<(jitlens "))
            {
                let script = live.replace(line, "jitlens $1$2 --help");
                let output = Command::new("bash")
                    .args(["-c", &script])
                    .env("PATH", &path)
                    .env("HOME", scratch.path())
                    .current_dir(scratch.path())
                    .output()
                    .unwrap();
                assert!(
                    output.status.success(),
                    "{}: {line}\n{}{}",
                    page.display(),
                    String::from_utf8_lossy(&output.stdout),
                    stderr(&output)
                );
                count += 1;
            }
        }
    }
    assert!(count > 40, "{count}");
}

#[test]
fn the_links_lead_to_files_and_headings() {
    let (link, odd) = (Regex::new(r"\]\(([\w./-]*)(?:#([\w-]+))?\)").unwrap(), Regex::new(r"[^\w -]").unwrap());
    for (page, text) in pages() {
        for found in link.captures_iter(&text) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            assert!(target.exists(), "{}: {}", page.display(), &found[0]);
            let Some(anchor) = found.get(2) else { continue };
            let text = std::fs::read_to_string(&target).unwrap().to_lowercase();
            let mut headings = text
                .lines()
                .filter(|line| line.starts_with('#'))
                .map(|line| odd.replace_all(line, "").trim().replace(' ', "-"));
            assert!(headings.any(|heading| heading == anchor.as_str()), "{}: {}", page.display(), &found[0]);
        }
    }
}

#[cfg(unix)]
#[test]
fn completions_and_man_pages_know_the_commands() {
    let scratch = Scratch::new();
    scratch.write("complete", scratch.text("completions bash"));
    let script =
        "source complete; COMP_WORDS=(jitlens adv); COMP_CWORD=1; _jitlens jitlens adv jitlens; echo $COMPREPLY";
    assert_eq!(stdout(Command::new("bash").args(["-c", script]).current_dir(scratch.path())).unwrap(), "advise\n");
    scratch.text("man pages");
    assert_has!(scratch.read("pages/jitlens-run.1"), "max\\-size");
    assert_has!(scratch.read("pages/jitlens-check.1"), ".SH RULES\n.nf\n");
    assert_has!(scratch.read("pages/jitlens-report.1"), "output <FILE> <INPUT>...");
}
