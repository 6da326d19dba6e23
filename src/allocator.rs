//! Keeping the process's size near what it uses.

/// For a command that ends when its work is done.
pub const COMMAND_THRESHOLD: i32 = 1 << 20;
/// For a server: the buffers of a long page are smaller, and are then used again for the next.
pub const SERVER_THRESHOLD: i32 = 4 << 20;

/// Has blocks of `bytes` or more go straight back to the system. By default glibc keeps ever larger
/// ones in its heaps, where the holes between them grow with each segment that is built.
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
