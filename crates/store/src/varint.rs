//! LEB128 integers: seven bits a byte, low bits first, the top bit set on all but the last.

#[inline]
pub(crate) fn encode(mut value: u32, mut emit: impl FnMut(u8)) {
    while value >= 0x80 {
        emit(value as u8 | 0x80);
        value >>= 7;
    }
    emit(value as u8);
}

#[inline]
pub(crate) fn push(out: &mut Vec<u8>, value: u32) {
    encode(value, |byte| out.push(byte));
}

/// Appends `bytes` after its length.
pub(crate) fn push_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    push(out, bytes.len() as u32);
    out.extend_from_slice(bytes);
}

#[inline]
pub(crate) fn take(input: &mut &[u8]) -> Option<u32> {
    let mut value = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *input.split_off_first()?;
        value |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

/// The integer that the little-endian `bytes` start with, and its size. It has no branch, for lists
/// whose sizes are unpredictable.
#[inline(always)]
pub(crate) fn first_of(bytes: u64) -> (u32, usize) {
    let last_bytes = !bytes & 0x8080_8080_8080_8080;
    let encoded = bytes & (last_bytes ^ last_bytes.wrapping_sub(1));
    let groups = (0..5).map(|group| (encoded >> (8 * group) & 0x7f) << (7 * group));
    (groups.sum::<u64>() as u32, last_bytes.trailing_zeros() as usize / 8 + 1)
}

/// Reads what [`push_bytes`] wrote.
#[inline]
pub(crate) fn take_bytes<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take(input)? as usize;
    input.split_off(..length)
}

/// Like [`take_bytes`], replacing what is not UTF-8.
pub(crate) fn take_string(input: &mut &[u8]) -> Option<String> {
    Some(String::from_utf8_lossy(take_bytes(input)?).into_owned())
}
