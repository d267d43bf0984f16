//! A method's name, and the ways to spell it.

use std::borrow::Cow;
use std::fmt;

use serde::{Serialize, Serializer};

/// Displays and serializes as `java.lang.String::hashCode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MethodName<'a> {
    /// With dots; a hidden class keeps the slash before its address: `app.Main$$Lambda/0x1234`.
    pub class: &'a str,
    pub name: &'a str,
    /// As in class files: `(Ljava/lang/Object;)Z`.
    pub descriptor: Option<&'a str>,
}

impl<'a> MethodName<'a> {
    /// The class without its package or address.
    pub fn simple_class(&self) -> &'a str {
        let class = self.class.split_once('/').map_or(self.class, |(class, _address)| class);
        class.rsplit_once('.').map_or(class, |(_package, simple)| simple)
    }

    /// The class without what changes from run to run: a hidden class's address and a lambda's serial number.
    pub fn stable_class(class: &str) -> &str {
        const LAMBDA: &str = "$$Lambda";
        let class = class.split_once('/').map_or(class, |(class, _address)| class);
        class.find(LAMBDA).map_or(class, |at| &class[..at + LAMBDA.len()])
    }

    /// Whether the class comes with the JDK, so that the user cannot change it.
    pub fn is_jdks(class: &str) -> bool {
        ["java.", "javax.", "jdk.", "sun.", "com.sun."].iter().any(|start| class.starts_with(start))
    }

    /// Whether two sources may mean the same method. Text has no descriptors, and each source numbers hidden classes
    /// in its own way.
    pub fn resembles(&self, other: MethodName<'_>) -> bool {
        self.name == other.name
            && Self::stable_class(self.class) == Self::stable_class(other.class)
            && self.descriptor.zip(other.descriptor).is_none_or(|(ours, theirs)| ours == theirs)
    }

    /// The parameters as in source, without packages: `int`, `String[]`. `None` without a valid descriptor.
    pub fn parameters(&self) -> Option<Vec<Cow<'a, str>>> {
        let mut rest = self.descriptor?.strip_prefix('(')?;
        let mut parameters = Vec::new();
        while !rest.starts_with(')') {
            let element = rest.trim_start_matches('[');
            let dimensions = rest.len() - element.len();
            let (name, after) = match element.strip_prefix('L') {
                Some(class) => class.split_once(';').map(|(class, after)| (class.rsplit('/').next(), after))?,
                None => {
                    let (letter, after) = element.split_at_checked(1)?;
                    (Self::PRIMITIVES.iter().find(|(code, _)| *code == letter).map(|(_, name)| *name), after)
                }
            };
            let name = name?;
            parameters.push(if dimensions == 0 {
                name.into()
            } else {
                format!("{name}{}", "[]".repeat(dimensions)).into()
            });
            rest = after;
        }
        Some(parameters)
    }

    /// Each primitive type's descriptor and name.
    pub const PRIMITIVES: [(&'static str, &'static str); 9] = [
        ("I", "int"),
        ("V", "void"),
        ("Z", "boolean"),
        ("J", "long"),
        ("C", "char"),
        ("B", "byte"),
        ("S", "short"),
        ("D", "double"),
        ("F", "float"),
    ];
}

impl fmt::Display for MethodName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        [self.class, "::", self.name].into_iter().try_for_each(|part| f.write_str(part))
    }
}

impl Serialize for MethodName<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_descriptor(descriptor: &str) -> MethodName<'_> {
        MethodName { class: "a.b.C$$Lambda$7/0x01", name: "run", descriptor: Some(descriptor) }
    }

    #[test]
    fn parameters_read_as_in_source() {
        let parameters = with_descriptor("(I[[Ljava/lang/String;LA$B;[J)V").parameters().unwrap();
        assert_eq!(parameters, ["int", "String[][]", "A$B", "long[]"]);
        for broken in ["", "(", "(Lx", "(é)V", "(Q)V"] {
            assert_eq!(with_descriptor(broken).parameters(), None);
        }
    }

    #[test]
    fn hidden_classes_lose_their_address() {
        let method = with_descriptor("()V");
        assert_eq!(method.simple_class(), "C$$Lambda$7");
        assert_eq!(MethodName::stable_class(method.class), "a.b.C$$Lambda");
    }
}
