//! The service in another process: a [`Client`] over any [`Transport`], the server's half of the
//! protocol, and the HTTP transport behind `--server`.
//!
//! A request is the name of a method, and a body in MessagePack. The response is a sequence of
//! frames: the items of a streamed answer, and then the answer or an error. One that lacks this last
//! frame was cut off. A frame is a little-endian u32, and that many bytes of MessagePack.
//!
//! Over HTTP, a request is `POST /api/service/METHOD`. Both sides send [`PROTOCOL_HEADER`], and
//! refuse another value than their own.

mod checkout;
mod client;
mod http;
mod idle;
mod protocol;

pub use client::{Client, FrameSink, Transport};
pub use protocol::{
    MAX_REQUEST_BYTES, PROTOCOL, PROTOCOL_HEADER, ROUTE, VERSION_HEADER, answer, error_frame,
    frame, is_last, is_search, payload, read_frame, respond, split_frame,
};
