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
    files: Mutex<HashMap<String, Option<Vec<u8>>>>,
}

impl ClassPath {
    /// What the user has `named` comes before what the JVM had.
    pub fn new(named: &[PathBuf], recorded: &[PathBuf], sources: &[PathBuf]) -> ClassPath {
        let (classes, sources) =
            (Roots::new(named.iter().chain(recorded).cloned()), Roots::new(sources.iter().cloned()));
        ClassPath { classes, sources, has_jdk: !named.is_empty(), files: Mutex::default() }
    }
}

impl Classes for ClassPath {
    fn method(&self, method: MethodName<'_>, with_instructions: bool) -> Lookup {
        let is_jdks = ["java.", "jdk.", "sun."].iter().any(|start| method.class.starts_with(start));
        // A hidden class has its address in its name, and no file.
        if method.class.contains('/') || is_jdks && !self.has_jdk {
            return Lookup::NoClass;
        }
        let mut files = crate::lock(&self.files);
        let file = files
            .entry_ref(method.class)
            .or_insert_with(|| self.classes.read(&format!("{}.class", method.class.replace('.', "/"))));
        let Some(bytes) = file else { return Lookup::NoClass };
        let Ok(class) =
            cafebabe::parse_class_with_options(bytes, ParseOptions::default().parse_bytecode(with_instructions))
        else {
            return Lookup::Mismatch;
        };
        let is_it = |found: &&MethodInfo<'_>| {
            found.name == method.name && method.descriptor.is_none_or(|wanted| found.descriptor.to_string() == wanted)
        };
        match class.methods.iter().filter(is_it).collect::<Vec<_>>()[..] {
            [] => Lookup::Mismatch,
            [only] => code(&class, only).map_or(Lookup::NoClass, Lookup::Found),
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
