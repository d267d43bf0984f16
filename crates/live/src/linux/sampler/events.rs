//! The kernel's perf events: a timer on each thread's CPU time, and a ring of samples for each processor.

#![allow(unsafe_code)]

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::atomic::{AtomicU64, Ordering};

use perf_event_open_sys::{bindings, ioctls, perf_event_open};
use rustix::mm::{MapFlags, ProtFlags, mmap, munmap};

/// A sample takes 32 bytes, so these last for seconds, and stay within what an ordinary user may lock.
const DATA_PAGES: usize = 32;

pub enum Record {
    Sample { pid: u32, thread: u32, monotonic_nanos: u64, address: u64 },
    Named { pid: u32, thread: u32, name: String },
    Exited { thread: u32 },
    Lost(u64),
}

/// Samples a thread, and all that it starts, while they run their own code on that processor.
pub fn open(thread: u32, processor: usize, period_nanos: u64) -> io::Result<OwnedFd> {
    let mut wanted = bindings::perf_event_attr {
        type_: bindings::PERF_TYPE_SOFTWARE,
        size: bindings::PERF_ATTR_SIZE_VER5,
        config: bindings::PERF_COUNT_SW_CPU_CLOCK.into(),
        sample_type: (bindings::PERF_SAMPLE_IP | bindings::PERF_SAMPLE_TID | bindings::PERF_SAMPLE_TIME).into(),
        clockid: libc::CLOCK_MONOTONIC,
        ..Default::default()
    };
    wanted.__bindgen_anon_1.sample_period = period_nanos;
    for set in [
        bindings::perf_event_attr::set_inherit,
        bindings::perf_event_attr::set_exclude_kernel,
        bindings::perf_event_attr::set_exclude_hv,
        bindings::perf_event_attr::set_comm,
        bindings::perf_event_attr::set_use_clockid,
    ] {
        set(&mut wanted, 1);
    }
    // SAFETY: the description is whole and outlives the call, and a new descriptor has no other owner.
    unsafe {
        match perf_event_open(&mut wanted, thread as i32, processor as i32, -1, bindings::PERF_FLAG_FD_CLOEXEC.into()) {
            ..0 => Err(io::Error::last_os_error()),
            descriptor => Ok(OwnedFd::from_raw_fd(descriptor)),
        }
    }
}

pub struct Ring {
    event: OwnedFd,
    /// A page that the kernel keeps the ring's state in, and then the ring.
    start: *mut u8,
    page: usize,
}

impl Ring {
    pub fn new(event: OwnedFd) -> io::Result<Ring> {
        let page = rustix::param::page_size();
        // SAFETY: the kernel chooses the address, so no other memory is replaced.
        let start = unsafe {
            mmap(
                std::ptr::null_mut(),
                (1 + DATA_PAGES) * page,
                ProtFlags::READ | ProtFlags::WRITE,
                MapFlags::SHARED,
                &event,
                0,
            )?
        };
        Ok(Ring { event, start: start.cast(), page })
    }

    /// Makes another event of the same processor write here.
    pub fn share_with(&self, other: &OwnedFd) -> io::Result<()> {
        // SAFETY: both descriptors are open, and the request takes no pointer.
        if unsafe { ioctls::SET_OUTPUT(other.as_raw_fd(), self.event.as_raw_fd()) } < 0 {
            Err(io::Error::last_os_error())
        } else {
            Ok(())
        }
    }

    pub fn drain(&mut self, records: &mut Vec<Record>) {
        let (state, size) = (self.start.cast::<bindings::perf_event_mmap_page>(), DATA_PAGES * self.page);
        // SAFETY: both counters lie aligned within the mapping, and the kernel changes them atomically.
        let (head, tail) = unsafe {
            (AtomicU64::from_ptr(&raw mut (*state).data_head), AtomicU64::from_ptr(&raw mut (*state).data_tail))
        };
        let (from, to) = (tail.load(Ordering::Relaxed), head.load(Ordering::Acquire));
        // SAFETY: every offset is within the ring and aligned, and the kernel leaves what lies before the head alone
        // until the tail has passed it.
        let word = |offset: u64| unsafe { self.start.add(self.page + offset as usize % size).cast::<u64>().read() };
        let words: Vec<u64> = (from..to).step_by(8).map(word).collect();
        tail.store(to, Ordering::Release);
        let mut rest = &words[..];
        while let Some(&[header, ref body @ ..]) =
            rest.first().and_then(|header| rest.split_off(..(header >> 48) as usize / 8))
        {
            records.extend(record(header as u32, body));
        }
    }
}

fn record(kind: u32, body: &[u64]) -> Option<Record> {
    let halves = |word: u64| (word as u32, (word >> 32) as u32);
    Some(match (kind, body) {
        (bindings::PERF_RECORD_SAMPLE, &[address, ids, monotonic_nanos]) => {
            let (pid, thread) = halves(ids);
            Record::Sample { pid, thread, monotonic_nanos, address }
        }
        (bindings::PERF_RECORD_COMM, &[ids, ref name @ ..]) => {
            let (pid, thread) = halves(ids);
            let bytes = name.iter().flat_map(|word| word.to_ne_bytes()).take_while(|&byte| byte != 0);
            Record::Named { pid, thread, name: bytes.map(char::from).collect() }
        }
        (bindings::PERF_RECORD_EXIT, &[_, threads, ..]) => Record::Exited { thread: halves(threads).0 },
        (bindings::PERF_RECORD_LOST, &[_, count, ..]) => Record::Lost(count),
        _ => return None,
    })
}

impl Drop for Ring {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, and nothing refers into it any more.
        let _ = unsafe { munmap(self.start.cast(), (1 + DATA_PAGES) * self.page) };
    }
}
