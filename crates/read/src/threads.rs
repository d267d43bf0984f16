//! Shares out work whose parts do not depend on each other.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// More threads mostly wait for the input, or for the table of names.
const MOST_THREADS: usize = 8;

pub(crate) fn usual() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS)
}

/// Gives the results in the order of the parts. `threads` is the most to use; by default one for each core.
pub fn in_parallel<T: Send, R: Send>(parts: Vec<T>, threads: Option<usize>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let helpers = if parts.len() > 1 { threads.unwrap_or_else(usual).min(parts.len()) } else { 1 };
    let (waiting, done) = (Mutex::new(parts.into_iter().enumerate()), Mutex::new(BTreeMap::new()));
    let next = || lock(&waiting).next();
    let work = || {
        std::iter::from_fn(next).for_each(|(index, part)| {
            let result = work(part);
            lock(&done).insert(index, result);
        })
    };
    std::thread::scope(|scope| {
        for _ in 1..helpers {
            // Where the system gives no more threads, those that run do all the work.
            let _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    std::mem::take(&mut *lock(&done)).into_values().collect()
}

/// A panic in another thread ends the process anyway.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
