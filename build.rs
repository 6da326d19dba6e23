//! Links the binary at a fixed address where that is possible.
//!
//! Starting the process is part of every query, and relocating half a megabyte of tables is a third
//! of that. The heap, the stacks and the libraries are still placed at random.

fn main() {
    println!("cargo::rerun-if-env-changed=SRCDEX_PIE");
    let is = |name: &str, wanted: &str| std::env::var(name).is_ok_and(|value| value == wanted);
    let features = std::env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    if is("CARGO_CFG_TARGET_OS", "linux")
        && is("CARGO_CFG_TARGET_ENV", "gnu")
        && !features.contains("crt-static")
        && !is("SRCDEX_PIE", "1")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
