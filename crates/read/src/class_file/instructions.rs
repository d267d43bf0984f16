//! Bytecode as `javap` spells it, with short names.

use cafebabe::bytecode::Opcode;
use cafebabe::constant_pool::{LiteralConstant, Loadable, ObjectArrayType};

pub fn spell(bci: usize, opcode: &Opcode<'_>) -> String {
    use Opcode::*;
    let simple = |class: &str| class.rsplit('/').next().unwrap_or(class).to_owned();
    let described = format!("{opcode:?}");
    let (variant, fields) =
        described.split_once('(').map_or((&*described, ""), |(name, rest)| (name, rest.trim_end_matches(')')));
    let operand = match opcode {
        Getfield(member)
        | Getstatic(member)
        | Putfield(member)
        | Putstatic(member)
        | Invokespecial(member)
        | Invokestatic(member)
        | Invokevirtual(member)
        | Invokeinterface(member, _) => format!("{}.{}", simple(&member.class_name), member.name_and_type.name),
        Invokedynamic(site) => site.name_and_type.name.to_string(),
        Anewarray(class) | Checkcast(class) | Instanceof(class) | Multianewarray(class, _) => match class {
            ObjectArrayType::ArrayType(array) => array.to_string(),
            ObjectArrayType::BinaryName(name) => simple(name),
        },
        New(class) => simple(class),
        Ldc(constant) | LdcW(constant) | Ldc2W(constant) => match constant {
            // A string may be a secret.
            Loadable::LiteralConstant(LiteralConstant::String(_) | LiteralConstant::StringBytes(_)) => {
                "a string".to_owned()
            }
            Loadable::LiteralConstant(number) => {
                format!("{number:?}").replace('(', " ").replace(')', "").to_lowercase()
            }
            Loadable::ClassInfo(class) => format!("{}.class", simple(class)),
            _ => String::new(),
        },
        Lookupswitch(_) | Tableswitch(_) => String::new(),
        // A jump is stored as a distance.
        _ if variant.starts_with("If") || ["Goto", "Jsr"].contains(&variant) => {
            fields.parse().map_or(String::new(), |by: i64| (bci as i64 + by).to_string())
        }
        _ => fields.to_lowercase(),
    };
    format!("{} {operand}", mnemonic(variant)).trim_end().to_owned()
}

/// `IfIcmpge` is `if_icmpge`, and `Iconst0` is `iconst_0`.
fn mnemonic(variant: &str) -> String {
    let mut spelled = String::new();
    for (at, letter) in variant.char_indices() {
        if at > 0 && (letter.is_ascii_uppercase() || letter.is_ascii_digit() && spelled.ends_with("const")) {
            spelled.push('_');
        }
        spelled.push(letter.to_ascii_lowercase());
    }
    spelled
}
