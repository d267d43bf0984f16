//! Says what a run's compile log leaves out, once the log and the compiler threads' files are joined.

use jitlens_model::{Compilation, GivenUp, Nanos, Run, Source, SourceKind, Topic};

pub fn judge_coverage(run: &mut Run) {
    let (of_jit, others) = run.given_up.iter().partition::<Vec<_>, _>(|(what, _)| *what <= GivenUp::CompileLog);
    run.notes.extend(others.iter().map(|&&(what, at)| what.note(at)));
    let thread_files = run.sources.iter().filter(|source| source.kind == SourceKind::CompilerThreadLog).count();
    let logs = || run.sources.iter().filter(|source| source.kind == SourceKind::CompileLog);
    // Of several copies, the best counts.
    let log = logs().min_by_key(|source| (source.ends_early, source.damaged));
    if log.is_none() && thread_files == 0 {
        return;
    }
    let tasks = run.compilations.iter().filter(|row| has_task(row)).count();
    let taskless = run.compilations.iter().filter(|row| row.is_compiled() && !has_task(row)).count();
    let mut gaps = Vec::new();
    match log {
        _ if !of_jit.is_empty() => gaps.extend(of_jit.iter().map(|&&(what, at)| what.note(at))),
        None => gaps.push(
            "These are compiler threads' files without their compile log, which has the sizes, traps and \
             invalidations. Name it too."
                .to_owned(),
        ),
        Some(log) if log.ends_early => {
            let state = format!("{} ends early: its JVM was killed or still runs, or the file was cut.", log.name);
            let pattern = format!("hs_c*_pid{}.log", run.jvm.pid.map_or("*".to_owned(), |pid| pid.to_string()));
            let recovery = match (thread_files, taskless) {
                (0, 0) => String::new(),
                (_, 0) => format!(" Recovered {tasks} tasks from the compiler threads' files."),
                _ => format!(
                    " {taskless} compilations have no task, which holds the time, the inlining and any failure. A \
                     JVM keeps its tasks in /tmp/{pattern} until it exits in order: put those files beside the log."
                ),
            };
            gaps.push(state + &recovery);
        }
        Some(log) if taskless > 0 && (tasks == 0 || taskless > installed_at_exit(run, log)) => {
            let lost = if log.damaged {
                "They were in the damaged part."
            } else {
                "Compiler threads write their tasks to /tmp, or else the working folder, until the JVM exits: this \
                 happens when neither is writable, or when the files there are removed."
            };
            gaps.push(format!(
                "{}: {taskless} compilations have no task, which holds the time, the inlining and any failure. {lost}",
                log.name
            ));
        }
        Some(log) if log.damaged => gaps.push(format!("{} is damaged, so events may be missing.", log.name)),
        Some(_) => {}
    }
    if gaps.is_empty() {
        // What other sources leave out, this one has.
        run.jit_gaps.clear();
    }
    run.topics.extend((tasks > 0 || gaps.is_empty()).then_some(Topic::Failures));
    run.jit_gaps.extend(gaps);
}

/// A compiler thread may install code while the exiting JVM is already copying that thread's file.
fn installed_at_exit(run: &Run, log: &Source) -> usize {
    let exiting = log.span.map(|(_, exit)| exit - Nanos::from_millis(250));
    run.compilations.iter().filter(|row| row.is_compiled() && !has_task(row) && row.installed() >= exiting).count()
}

fn has_task(row: &Compilation) -> bool {
    row.thread.is_some() || row.duration.is_some()
}
