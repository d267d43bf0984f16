//! Method patterns, as users paste them from stack traces, logs, profilers and IDEs.

use std::fmt;
use std::str::FromStr;

use jitlens_model::MethodName;

/// Matches the end of `package.Class.method`, from the start of any part; the end of `package.Class` alone; or a package.
#[derive(Clone, Debug)]
pub struct Pattern {
    typed: String,
    /// With dots for every separator.
    path: String,
    /// It had a separator that only stands before a method.
    names_method: bool,
    signature: Signature,
}

#[derive(Clone, Debug)]
enum Signature {
    Any,
    /// The text from the opening bracket on: the start of a descriptor, or parameters as in source.
    Is(String),
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(typed: &str) -> Result<Pattern, String> {
        let text = typed.trim();
        let text = text.strip_prefix("at ").unwrap_or(text);
        let (path, bracket) = text.split_at(text.find('(').unwrap_or(text.len()));
        let path = path.split(" @ ").next().unwrap_or(path).trim();
        // A stack trace has a place in the brackets and a module in front; -XX:+PrintCompilation has a size.
        let is_place = bracket.contains(':') || ["Native Method", "Unknown Source"].iter().any(|s| bracket.contains(s));
        let is_size = bracket.contains(" bytes)") || bracket.starts_with("(native)");
        let module =
            path.rsplit_once('/').filter(|(module, rest)| module.contains(['.', '/']) && !rest.starts_with('0'));
        let path = module.filter(|_| is_place).map_or(path, |(_, rest)| rest);
        if path.is_empty() {
            return Err("expected a method such as String::hashCode, a class, or a pattern with *".to_owned());
        }
        let any = bracket.is_empty() || is_place || is_size;
        Ok(Pattern {
            typed: typed.to_owned(),
            path: path.replace("::", ".").replace(['/', '#', ' '], "."),
            names_method: path.contains("::") || path.contains('#') || !bracket.is_empty(),
            signature: if any { Signature::Any } else { Signature::Is(bracket.to_owned()) },
        })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.typed)
    }
}

impl Pattern {
    pub fn matches(&self, method: MethodName<'_>) -> bool {
        // A hidden class is known with and without its address.
        let stable = MethodName::stable_class(method.class);
        let classes = std::iter::once(method.class).chain((stable != method.class).then_some(stable));
        classes.into_iter().any(|class| self.matches_path(class, method.name)) && self.matches_signature(method)
    }

    fn matches_path(&self, class: &str, name: &str) -> bool {
        let path = [class, ".", name].concat();
        let is_package = class.strip_prefix(&self.path).is_some_and(|rest| rest.starts_with('.'));
        let after_separators = class.match_indices(['.', '$']).map(|(at, _)| at + 1);
        let pattern = self.path.strip_prefix('.').unwrap_or(&self.path).as_bytes();
        is_package && !self.names_method
            || std::iter::once(0).chain(after_separators).chain([class.len() + 1]).any(|start| {
                let whole_class =
                    !self.names_method && class.get(start..).is_some_and(|end| glob(pattern, end.as_bytes()));
                whole_class || glob(pattern, &path.as_bytes()[start..])
            })
    }

    fn matches_signature(&self, method: MethodName<'_>) -> bool {
        let (Signature::Is(typed), Some(descriptor)) = (&self.signature, method.descriptor) else { return true };
        let simple =
            |parameter: &str| parameter.trim().replace("...", "[]").rsplit(['.', '$']).next().map(str::to_owned);
        let typed_parameters = typed.trim_matches(['(', ')']).split(',').filter(|parameter| !parameter.is_empty());
        descriptor.starts_with(typed.as_str())
            || method.parameters().is_some_and(|ours| ours.iter().map(|p| simple(p)).eq(typed_parameters.map(simple)))
    }

    /// Up to three of the methods whose names are most like this pattern.
    pub fn near<'a>(&self, methods: impl Iterator<Item = MethodName<'a>>) -> Vec<String> {
        let typed = self.path.replace('*', "").to_lowercase();
        let parts = typed.split('.').count();
        let mut scored: Vec<(f64, String)> = methods
            .map(|method| {
                let path = format!("{}.{}", method.class, method.name).to_lowercase();
                let start = path.rmatch_indices('.').nth(parts - 1).map_or(0, |(at, _)| at + 1);
                let by_method = strsim::normalized_damerau_levenshtein(&typed, &path[start..]);
                let by_class = strsim::normalized_damerau_levenshtein(&typed, &method.simple_class().to_lowercase());
                if by_class > by_method { (by_class, method.class.to_owned()) } else { (by_method, method.to_string()) }
            })
            .filter(|(score, _)| *score >= 0.6)
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        scored.dedup();
        scored.into_iter().take(3).map(|(_, name)| name).collect()
    }
}

/// `*` is any text, and a dot also stands for the `$` of a nested class and the `/` of a hidden one.
fn glob(pattern: &[u8], text: &[u8]) -> bool {
    let (mut p, mut t, mut last_star) = (0, 0, None);
    while t < text.len() {
        match pattern.get(p) {
            Some(b'*') => (last_star, p) = (Some((p + 1, t)), p + 1),
            Some(&byte) if byte == text[t] || (byte == b'.' && matches!(text[t], b'$' | b'/')) => {
                (p, t) = (p + 1, t + 1)
            }
            _ => {
                let Some((after_star, from)) = last_star else { return false };
                (p, t, last_star) = (after_star, from + 1, Some((after_star, from + 1)));
            }
        }
    }
    pattern[p..].iter().all(|&byte| byte == b'*')
}

#[cfg(test)]
mod tests {
    use super::*;

    const GET: MethodName<'_> =
        MethodName { class: "java.util.Map$Entry", name: "get", descriptor: Some("(I[Ljava/lang/String;)V") };

    fn matches(pattern: &str) -> bool {
        pattern.parse::<Pattern>().unwrap().matches(GET)
    }

    #[test]
    fn takes_a_method_as_people_paste_it() {
        for pattern in [
            "java.util.Map$Entry::get",
            "java/util/Map$Entry.get",
            "java/util/Map$Entry get (I[Ljava/lang/String;)V",
            "Map.Entry#get(int, java.lang.String...)",
            "at java.base/java.util.Map$Entry.get(Map.java:12)",
            "java.util.Map$Entry::get @ 4 (55 bytes)",
            "Entry.get",
            "Entry",
            "get",
            "::get",
            "java.util.*",
            "java.util",
            "*Ent*::g*",
        ] {
            assert!(matches(pattern), "{pattern}");
        }
    }

    #[test]
    fn a_part_of_a_name_needs_a_star() {
        for pattern in ["ntry.get", "Entry::ge", "et", "Map::Entry", "Entry::get(long)", "Entry::get()", "java.ut"] {
            assert!(!matches(pattern), "{pattern}");
        }
    }

    #[test]
    fn suggests_near_names() {
        let near = |pattern: &str| pattern.parse::<Pattern>().unwrap().near([GET, GET].into_iter());
        assert_eq!(near("Map$entry::gte"), ["java.util.Map$Entry::get"]);
        assert!(near("unrelated").is_empty());
    }
}
