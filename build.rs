//! Linker settings that shorten the start of the program, which is most of a small query's time.

use std::env;
use std::process::Command;

/// The first release of glibc that reads packed relocations.
const PACKED_RELOCATIONS_SINCE: [u32; 2] = [2, 36];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Only this machine's C library and compiler can be asked what they support.
    let target = env::var("TARGET").unwrap_or_default();
    if !target.ends_with("-linux-gnu") || env::var("HOST").ok() != Some(target) {
        return;
    }
    if glibc_version().is_some_and(|version| version[..] >= PACKED_RELOCATIONS_SINCE[..]) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    // With the unwinder linked in, libgcc_s need not be loaded.
    let unwinder = output_of("cc", "-print-file-name=libgcc_eh.a");
    if unwinder.is_some_and(|path| path.starts_with('/')) {
        println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
    }
}

fn glibc_version() -> Option<Vec<u32>> {
    let answer = output_of("getconf", "GNU_LIBC_VERSION")?;
    answer.trim().strip_prefix("glibc ")?.split('.').map(|part| part.parse().ok()).collect()
}

fn output_of(program: &str, argument: &str) -> Option<String> {
    String::from_utf8(Command::new(program).arg(argument).output().ok()?.stdout).ok()
}
