//! Threads and order.

pub(crate) mod pipeline;

pub(crate) use pipeline::lock;
