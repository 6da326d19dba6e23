//! The `srcdex` command.

fn main() {}
