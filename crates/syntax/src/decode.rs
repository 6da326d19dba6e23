//! Turns the bytes of a file into text.

use std::borrow::Cow;

pub use encoding_rs::Encoding;
use encoding_rs::UTF_8;

/// A NUL this early makes a file binary. It is the size of ripgrep's buffer, so the two agree.
pub const BINARY_PROBE_BYTES: usize = 64 * 1024;
/// How many non-ASCII lines the encoding detector reads. It is too slow for whole files.
const DETECTOR_SAMPLE_LINES: usize = 256;

/// How a file's bytes relate to its text. The codes are stored in the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, zerocopy::TryFromBytes)]
#[repr(u8)]
pub enum Decoding {
    /// The text is the bytes: UTF-8, perhaps with some stray bytes.
    Verbatim = 0,
    /// The text is the bytes after a UTF-8 byte-order mark.
    BomRemoved = 1,
    /// Converted from UTF-16, as ripgrep does too.
    Utf16 = 2,
    /// Converted from a detected encoding such as Latin-1 or GBK, which ripgrep reads as bytes.
    Legacy = 3,
    /// Taken out of a compressed file, an archive or compiled code, which ripgrep does not do.
    Unpacked = 4,
}

/// A file as text.
#[derive(Debug)]
pub struct Decoded<'a> {
    /// UTF-8, except for stray bytes.
    pub text: Cow<'a, [u8]>,
    /// The bytes that were converted, or nothing if none were.
    pub original: &'a [u8],
    /// How `text` was made.
    pub decoding: Decoding,
    /// Whether the text was cut off before the first line of binary data.
    pub truncated: bool,
}

/// The text of a file, or `None` if it is binary.
pub fn decode(bytes: &[u8]) -> Option<Decoded<'_>> {
    decode_with(bytes, None)
}

/// Like [`decode`], but a file that has no byte-order mark and is not valid UTF-8 is decoded as
/// `legacy`, if that is given.
pub fn decode_with<'a>(bytes: &'a [u8], legacy: Option<&'static Encoding>) -> Option<Decoded<'a>> {
    decode_file(bytes, legacy, || false)
}

/// Like [`decode_with`]. A few stray NULs do not make a file binary if it `is_source`, or if they
/// come after [`BINARY_PROBE_BYTES`] of text.
pub fn decode_file<'a>(
    bytes: &'a [u8],
    legacy: Option<&'static Encoding>,
    is_source: impl FnOnce() -> bool,
) -> Option<Decoded<'a>> {
    let wide = legacy.filter(|encoding| !encoding.is_ascii_compatible());
    let legacy = legacy.filter(|encoding| encoding.is_ascii_compatible());
    let (mut text, mut original, mut decoding) = match Encoding::for_bom(bytes) {
        // UTF-16 without a byte-order mark has many NULs. The project's other files have none.
        None if let Some(encoding) = wide
            && bytes.contains(&0)
            && !has_few_nuls(bytes) =>
        {
            (convert(encoding, bytes), bytes, Decoding::Legacy)
        }
        None => (Cow::Borrowed(bytes), &[][..], Decoding::Verbatim),
        Some((encoding, mark)) if encoding == UTF_8 => {
            (Cow::Borrowed(&bytes[mark..]), &[][..], Decoding::BomRemoved)
        }
        Some((encoding, mark)) => (convert(encoding, &bytes[mark..]), bytes, Decoding::Utf16),
    };
    let first_nul = match memchr::memchr(0, &text) {
        Some(nul) if has_few_nuls(&text) && (nul >= BINARY_PROBE_BYTES || is_source()) => None,
        other => other,
    };
    if let Some(nul) = first_nul {
        if nul < BINARY_PROBE_BYTES {
            return None;
        }
        let end = memchr::memrchr(b'\n', &text[..nul])? + 1;
        match &mut text {
            Cow::Borrowed(text) => *text = &text[..end],
            Cow::Owned(text) => text.truncate(end),
        }
    }
    if decoding == Decoding::Verbatim
        && Encoding::utf8_valid_up_to(&text) < text.len()
        && (legacy.is_some() || !is_damaged_utf8(&text))
    {
        original = &bytes[..text.len()];
        let encoding = legacy.unwrap_or_else(|| detect_encoding(original));
        text = convert(encoding, original);
        decoding = Decoding::Legacy;
    }
    Some(Decoded { text, original, decoding, truncated: first_nul.is_some() })
}

/// Whether `text` is text with a few stray NULs. All control characters are counted, because
/// compressed data also has few NULs, but as many of each other control character.
fn has_few_nuls(text: &[u8]) -> bool {
    let is_control = |byte: &&u8| matches!(byte, 0..=8 | 14..=26 | 28..=31);
    let controls = text.iter().filter(is_control).count();
    controls <= (text.len() / 50).max(8).min(text.len() / 8)
}

fn convert(encoding: &'static Encoding, bytes: &[u8]) -> Cow<'static, [u8]> {
    let (text, _had_errors) = encoding.decode_without_bom_handling(bytes);
    Cow::Owned(text.into_owned().into_bytes())
}

/// Whether at least half of the non-ASCII bytes are UTF-8. `chardetng` rules UTF-8 out at the first
/// error, so one stray byte would garble every other character of a file.
fn is_damaged_utf8(bytes: &[u8]) -> bool {
    // Double-byte encodings often form a valid sequence by chance, but seldom a whole run of them.
    let errors = |run: &[u8]| run.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count();
    let runs = bytes.split(u8::is_ascii).filter(|run| errors(run) <= 1);
    let valid: usize = runs.flat_map(<[u8]>::utf8_chunks).map(|chunk| chunk.valid().len()).sum();
    2 * valid >= bytes.iter().filter(|byte| !byte.is_ascii()).count()
}

fn detect_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut detector = chardetng::EncodingDetector::new();
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    for line in lines.filter(|line| !line.is_ascii()).take(DETECTOR_SAMPLE_LINES) {
        detector.feed(line, false);
    }
    detector.guess(None, false)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(bytes: &[u8]) -> Option<String> {
        decode(bytes).map(|decoded| String::from_utf8_lossy(&decoded.text).into_owned())
    }

    #[test]
    fn reads_marked_and_detected_encodings() {
        assert_eq!(text(b"\xef\xbb\xbfint a;").unwrap(), "int a;");
        assert_eq!(text(b"\xff\xfea\0\xe9\0").unwrap(), "aé");
        assert_eq!(text(b"\xfe\xff\0a\0\xe9").unwrap(), "aé");
        assert_eq!(text(b"/* un caf\xe9 tr\xe8s fort */").unwrap(), "/* un café très fort */");
        assert_eq!(text(b"// Author: Ren\xe9 Martin\n").unwrap(), "// Author: René Martin\n");
        for (encoding, sentence) in [
            (encoding_rs::GBK, "// 清空缓存队列，然后重新读取配置文件。\n"),
            (encoding_rs::GBK, "// 系统时钟\n// 位图\n// 模块状态\n"),
            (encoding_rs::SHIFT_JIS, "// 設定ファイルを読み込んで、表を初期化します。\n"),
        ] {
            assert_eq!(text(&encoding.encode(sentence).0).unwrap(), sentence);
        }
    }

    #[test]
    fn damaged_utf8_stays_utf8() {
        assert_eq!(text(b"na\xc3\xafve \xff caf\xc3\xa9").unwrap(), "naïve \u{fffd} café");
        assert_eq!(text(b"caf\xc3\xa9\xff").unwrap(), "café\u{fffd}");
        assert_eq!(text(b"Ren\xc3\xa9 \xa9 2003").unwrap(), "René \u{fffd} 2003");
        assert_eq!(text(&"// 模块状态".as_bytes()[..14]).unwrap(), "// 模块状\u{fffd}");
    }

    #[test]
    fn a_late_nul_keeps_the_lines_before_it() {
        assert_eq!(text(b"one\n\0two"), None);
        let head = "line\n".repeat(BINARY_PROBE_BYTES / 4);
        let data = "\0".repeat(BINARY_PROBE_BYTES);
        assert_eq!(text(format!("{head}tail{data}more").as_bytes()).unwrap(), head);
        assert_eq!(text(format!("{head}a\0b").as_bytes()).unwrap(), format!("{head}a\0b"));
    }
}
