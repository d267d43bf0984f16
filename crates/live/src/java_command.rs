//! Recognises a command that is itself a JVM, and finds the options that the user gives it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

/// The variables from which a JVM takes options, in the order in which it does, before and after its command line.
pub const TOOL_OPTIONS: &str = "JAVA_TOOL_OPTIONS";
pub const LAUNCHER_OPTIONS: &str = "JDK_JAVA_OPTIONS";
pub const LAST_OPTIONS: &str = "_JAVA_OPTIONS";

/// The launcher's options whose value is the next argument.
const TAKE_A_VALUE: &str = "-cp -classpath --class-path -p --module-path --upgrade-module-path --add-modules \
    --limit-modules --add-exports --add-opens --add-reads --patch-module --enable-native-access --source -d \
    --describe-module";

pub struct JavaCommand {
    pub home: PathBuf,
    /// JDK 9 or later, which has `-Xlog` and argument files.
    pub modular: bool,
    /// What stands before each JVM option: `-J` for javac.
    pub prefix: &'static str,
    /// From the environment, the command line and its argument files. A later one overrides an earlier one.
    pub options: Vec<String>,
}

impl JavaCommand {
    /// `None` for anything but the `java` or `javac` of a JDK, so also for a script or a shim of that name.
    pub fn recognise(command: &[OsString]) -> Option<JavaCommand> {
        let program = which::which(command.first()?).ok()?.canonicalize().ok()?;
        let arguments = command[1..].iter().map(|argument| argument.to_string_lossy().into_owned());
        let (prefix, given): (_, Vec<String>) = match program.file_stem()?.to_str()? {
            "java" => ("", launcher_options(arguments)),
            "javac" => {
                ("-J", arguments.filter_map(|argument| argument.strip_prefix("-J").map(str::to_owned)).collect())
            }
            _ => return None,
        };
        let home = program.ancestors().nth(2)?.to_owned();
        let modular = is_modular(&home)?;
        let variable = |name| words(&std::env::var(name).unwrap_or_default());
        let from_launcher = if modular && prefix.is_empty() { variable(LAUNCHER_OPTIONS) } else { Vec::new() };
        let options =
            [variable(TOOL_OPTIONS), launcher_options(from_launcher.into_iter()), given, variable(LAST_OPTIONS)];
        let expand =
            |option: String| option.strip_prefix("-XX:VMOptionsFile=").map_or_else(|| vec![option.clone()], words_in);
        Some(JavaCommand { home, modular, prefix, options: options.into_iter().flatten().flat_map(expand).collect() })
    }

    /// The `libjvm.so` that it will load, unless an option chooses another than the server's.
    #[cfg(target_os = "linux")]
    pub fn library(&self) -> Option<PathBuf> {
        let is_other = |option: &String| {
            ["-client", "-zero", "-minimal", "-XXaltjvm", "-dcevm"].iter().any(|other| option.starts_with(other))
        };
        let paths = ["lib", "jre/lib/amd64", "lib/amd64"].map(|folder| self.home.join(folder).join("server/libjvm.so"));
        paths.into_iter().find(|path| path.is_file()).filter(|_| !self.options.iter().any(is_other))
    }

    /// From the JDK's `release` file, which JDK 17 and later always have.
    #[cfg(target_os = "linux")]
    pub fn major(&self) -> Option<u32> {
        let release = fs::read_to_string(self.home.join("release")).ok()?;
        release.split_once("JAVA_VERSION=\"")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    }
}

/// By where the class library lies, since not every JDK has a `release` file. `None` if this is no Java home.
fn is_modular(home: &Path) -> Option<bool> {
    let libraries = [("lib/modules", true), ("lib/rt.jar", false), ("jre/lib/rt.jar", false)];
    libraries.into_iter().find(|(library, _)| home.join(library).is_file()).map(|(_, modular)| modular)
}

/// The options before the main class, jar or module. What follows is the program's own.
fn launcher_options(arguments: impl Iterator<Item = String>) -> Vec<String> {
    split_command(
        arguments.flat_map(|argument| argument.strip_prefix('@').map_or_else(|| vec![argument.clone()], words_in)),
    )
    .0
}

/// The options, and the main class, jar or module.
pub fn split_command(mut arguments: impl Iterator<Item = String>) -> (Vec<String>, Option<String>) {
    let mut options = Vec::new();
    while let Some(argument) = arguments.next() {
        if TAKE_A_VALUE.split(' ').any(|option| option == argument) {
            arguments.next();
        } else if argument.starts_with(['-', '@']) && !argument.starts_with("--module=") {
            options.push(argument);
        } else {
            return (options, Some(argument));
        }
    }
    (options, None)
}

/// A pipe, as from `@<(...)`, is left unread: its content is the JVM's to take.
fn words_in(file: &str) -> Vec<String> {
    let text = Path::new(file).is_file().then(|| fs::read_to_string(file).ok()).flatten().unwrap_or_default();
    text.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(words).collect()
}

/// Splits as the JVM does: at white space outside of quotes, which have no escapes.
pub fn words(text: &str) -> Vec<String> {
    let (mut words, mut quote) = (vec![String::new()], None);
    for c in text.chars() {
        match quote {
            None if c.is_whitespace() => words.push(String::new()),
            None if c == '"' || c == '\'' => quote = Some(c),
            Some(open) if c == open => quote = None,
            _ => words.last_mut().into_iter().for_each(|word| word.push(c)),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// The opposite of [`words`].
pub fn quoted(option: &str) -> String {
    let is_plain = !option.contains(|c: char| c.is_whitespace() || c == '"' || c == '\'');
    if is_plain { option.to_owned() } else { format!("'{}'", option.replace('\'', r#"'"'"'"#)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_programs_arguments_are_no_options() {
        let options = |line: &str| launcher_options(words(line).into_iter());
        assert_eq!(options("-cp lib -Xmx1g Main -Xloggc:x"), ["-Xmx1g"]);
        assert_eq!(options("-jar -Xss1m app.jar -XX:LogFile=x"), ["-jar", "-Xss1m"]);
    }

    #[test]
    fn quoting_survives_splitting() {
        let option = r#"-Xlog:gc:file="/it's a/b""#;
        assert_eq!(words(&format!("-a {} -b", quoted(option))), ["-a", option, "-b"]);
    }
}
