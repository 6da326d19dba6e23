//! The answers to a front's questions, built on a [`Resolver`](crate::resolve::Resolver).

pub mod builds;
pub(crate) mod calls;
pub(crate) mod definitions;
pub(crate) mod describe;
pub(crate) mod hierarchy;
pub mod paths;
mod pointers;
pub(crate) mod references;
mod subject;
pub mod trace;
