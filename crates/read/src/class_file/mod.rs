//! Class files and source files, which give a site its line and a method its bytecode.

mod instructions;
mod roots;

use std::path::PathBuf;
use std::sync::Mutex;

use cafebabe::attributes::AttributeData;
use cafebabe::{ClassFile, MethodInfo, ParseOptions};
use hashbrown::HashMap;
use jitlens_model::{Classes, Lookup, MethodCode, MethodName};

pub(crate) use self::roots::Roots;

pub struct ClassPath {
    classes: Roots,
    sources: Roots,
    /// Whether the JDK's own classes may be there. Looking in vain would open every jar.
    has_jdk: bool,
    /// Those that were parsed without their instructions, and with them.
    parsed: Mutex<[HashMap<String, Class>; 2]>,
}

enum Class {
    Missing,
    Damaged,
    Methods(Vec<Method>),
}

struct Method {
    name: String,
    descriptor: String,
    code: Option<MethodCode>,
}

impl ClassPath {
    /// What the user has `named` comes before what the JVM had.
    pub fn new(named: &[PathBuf], recorded: &[PathBuf], sources: &[PathBuf]) -> ClassPath {
        let (classes, sources) =
            (Roots::new(named.iter().chain(recorded).cloned()), Roots::new(sources.iter().cloned()));
        ClassPath { classes, sources, has_jdk: !named.is_empty(), parsed: Mutex::default() }
    }

    fn parse(&self, name: &str, with_instructions: bool) -> Class {
        let Some(bytes) = self.classes.read(&format!("{}.class", name.replace('.', "/"))) else {
            return Class::Missing;
        };
        let mut options = ParseOptions::default();
        let Ok(class) = cafebabe::parse_class_with_options(&bytes, options.parse_bytecode(with_instructions)) else {
            return Class::Damaged;
        };
        let method = |found: &MethodInfo<'_>| Method {
            name: found.name.to_string(),
            descriptor: found.descriptor.to_string(),
            code: code(&class, found),
        };
        Class::Methods(class.methods.iter().map(method).collect())
    }
}

impl Classes for ClassPath {
    fn method(&self, method: MethodName<'_>, with_instructions: bool) -> Lookup {
        let is_jdks = ["java.", "jdk.", "sun."].iter().any(|start| method.class.starts_with(start));
        // A hidden class has its address in its name, and no file.
        if method.class.contains('/') || is_jdks && !self.has_jdk {
            return Lookup::NoClass;
        }
        let parsed = &mut crate::lock(&self.parsed)[usize::from(with_instructions)];
        let methods =
            match parsed.entry_ref(method.class).or_insert_with(|| self.parse(method.class, with_instructions)) {
                Class::Missing => return Lookup::NoClass,
                Class::Damaged => return Lookup::Mismatch,
                Class::Methods(methods) => methods,
            };
        let is_it = |found: &&Method| {
            found.name == method.name && method.descriptor.is_none_or(|wanted| found.descriptor == wanted)
        };
        match methods.iter().filter(is_it).collect::<Vec<_>>()[..] {
            [] => Lookup::Mismatch,
            [only] => only.code.clone().map_or(Lookup::NoClass, Lookup::Found),
            // Text does not say which overload.
            _ => Lookup::NoClass,
        }
    }

    fn source(&self, class: &str, file: &str) -> Option<String> {
        let folder = class.rsplit_once('.').map(|(package, _)| package.replace('.', "/") + "/").unwrap_or_default();
        self.sources.read(&(folder + file)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// `None` for an abstract or a native method.
fn code(class: &ClassFile<'_>, method: &MethodInfo<'_>) -> Option<MethodCode> {
    let code = method
        .attributes
        .iter()
        .find_map(|found| if let AttributeData::Code(code) = &found.data { Some(code) } else { None })?;
    let tables = code
        .attributes
        .iter()
        .filter_map(|found| if let AttributeData::LineNumberTable(table) = &found.data { Some(table) } else { None });
    let mut lines: Vec<(u32, u32)> =
        tables.flatten().map(|entry| (entry.start_pc.into(), entry.line_number.into())).collect();
    lines.sort_unstable();
    let opcodes = code.bytecode.iter().flat_map(|bytecode| &bytecode.opcodes);
    Some(MethodCode {
        bytes: code.code.len() as u32,
        source_file: class.attributes.iter().find_map(|found| {
            if let AttributeData::SourceFile(name) = &found.data { Some(name.to_string()) } else { None }
        }),
        lines,
        instructions: opcodes.map(|(bci, opcode)| (*bci as u32, instructions::spell(*bci, opcode))).collect(),
    })
}
