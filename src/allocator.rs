//! Keeping the process's size near what it uses.

/// Has large blocks go straight back to the system. By default glibc keeps ever larger ones in its
/// heaps, where the holes between them grow with each segment that is built.
pub fn release_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: both calls only set a number, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 8 << 20);
    }
}
