//! Tuning glibc's allocator, so that freed memory returns to the system.

/// For a command that ends when its work is done.
pub const COMMAND_THRESHOLD: i32 = 1 << 20;
/// For a server. A long page's buffers stay below it, so the next request reuses them.
pub const SERVER_THRESHOLD: i32 = 4 << 20;

/// Unmaps blocks of `bytes` or more when they are freed. By default glibc raises this threshold as
/// it runs, and its heaps then fragment with each segment that is built.
pub fn set_mmap_threshold(bytes: i32) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: both calls only set a number, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, bytes);
        libc::mallopt(libc::M_TRIM_THRESHOLD, (4 * bytes).max(8 << 20));
    }
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    let _ = bytes;
}
