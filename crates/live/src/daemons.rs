//! Build tools that hand their work to a JVM that lives on.

pub struct Daemon {
    name: &'static str,
    /// A part of its main class.
    main: &'static str,
    pub stop: &'static str,
    /// What makes the tool do the work in a JVM of its own.
    instead: &'static str,
}

const DAEMONS: [Daemon; 3] = [
    Daemon { name: "Gradle", main: ".GradleDaemon", stop: "gradle --stop", instead: "add --no-daemon" },
    Daemon { name: "Maven", main: ".mvnd.", stop: "mvnd --stop", instead: "use mvn" },
    Daemon {
        name: "Kotlin",
        main: ".KotlinCompileDaemon",
        stop: "pkill -f KotlinCompileDaemon",
        instead: "add -Pkotlin.compiler.execution.strategy=in-process",
    },
];

pub fn find(command: &str) -> Option<&'static Daemon> {
    DAEMONS.iter().find(|daemon| command.contains(daemon.main))
}

impl Daemon {
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub fn did_the_work(&self, pid: u32, seconds: f64) -> String {
        let Daemon { name, stop, instead, .. } = self;
        format!(
            "A {name} daemon that was already running (pid {pid}) used {seconds:.1} s of CPU meanwhile, so it probably did the work, and it is not in the recording. Run `{stop}` first, or {instead}, or watch it with `jitlens trace -p {pid}`."
        )
    }
}
