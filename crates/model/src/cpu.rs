//! Where the JVM's threads were when a sampler looked.

use serde::{Deserialize, Serialize};

use crate::{MethodId, Uptime};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CpuSample {
    pub at: Uptime,
    pub spot: Spot,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spot {
    /// The innermost Java frame that was not inlined.
    Frame(MethodId, FrameKind),
    /// The instruction that a thread was at. What lay there then is looked up later.
    Address(u64, ThreadKind),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FrameKind {
    Interpreted,
    /// HotSpot's own samples do not say by which compiler.
    Compiled,
    C1,
    Native,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ThreadKind {
    Compiler,
    Gc,
    Other,
}

/// Code that was found in the code cache at some moment, whenever it was compiled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ResidentCode {
    pub seen: Uptime,
    pub address: u64,
    pub bytes: u32,
    pub owner: CodeOwner,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CodeOwner {
    Interpreter,
    Nmethod { id: u32, tier: u8, method: MethodId },
}
