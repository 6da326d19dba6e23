//! The service over HTTP: the client behind `--server`, and the server's half of the protocol.
//!
//! A request is `POST /api/service/METHOD`, whose body is the request in MessagePack. The response
//! is a sequence of MessagePack frames: the items of a streamed answer, and then the answer or an
//! error. One that lacks this last frame was cut off. Both sides send [`PROTOCOL_HEADER`], and
//! refuse another value than their own.

mod checkout;
mod client;
mod idle;
mod protocol;

pub use client::Remote;
pub use protocol::{
    MAX_REQUEST_BYTES, PROTOCOL, PROTOCOL_HEADER, ROUTE, VERSION_HEADER, answer, error_frame,
    is_search,
};
