//! Tests of the real server, on trees that they make themselves.

mod harness;
mod serving;
