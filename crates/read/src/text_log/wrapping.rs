//! What log collectors put in front of a line. It needs no undoing, but may tell of fragments and of processes.

use std::hash::BuildHasher;

use crate::{number, scan};

/// For a line of Kubernetes' own log files, `TIME stdout P text`: whether the text goes on in the next, and the text.
#[inline]
pub fn container_fragment(line: &[u8]) -> Option<(bool, &[u8])> {
    let after_time =
        &line[scan::find(line.first().filter(|first| first.is_ascii_digit()).and(line.get(..40))?, b' ')?..];
    match after_time.strip_prefix(b" stdout ").or(after_time.strip_prefix(b" stderr "))? {
        [flag @ (b'P' | b'F'), b' ', text @ ..] => Some((*flag == b'P', text)),
        _ => None,
    }
}

/// Tells apart the processes of a log that interleaves several: `web-1 | ` from compose, `java[812]: ` from syslog and
/// journald, and `[pod/web/app] ` from kubectl. It is 0 for any other line.
#[inline]
pub fn stream(line: &[u8]) -> u64 {
    let name = if line.starts_with(b"[") {
        line.starts_with(b"[pod/").then(|| scan::around(line, b"] ")).flatten().map(|(pod, _)| pod)
    } else {
        let (prefix, bracketed) = scan::around(line, b"[").unwrap_or((line, b""));
        let pid = Some(number::leading(bracketed)).filter(|(pid, rest)| !pid.is_empty() && rest.starts_with(b"]: "));
        let service = || {
            scan::around(prefix, b"| ")
                .map(|(name, _)| name.trim_ascii_end())
                .filter(|name| !name.contains(&b' ') && !name.contains(&b':'))
        };
        pid.map(|(pid, _)| pid).or_else(service)
    };
    name.map_or(0, |name| std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(name))
}
