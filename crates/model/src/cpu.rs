//! Where the JVM's threads were when a sampler looked.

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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FrameKind {
    Interpreted,
    /// HotSpot's own samples do not say by which compiler.
    Compiled,
    C1,
    Native,
}
