//! Detects formats by their first bytes.

use srcdex_syntax::Language;

const TAR_MAGIC_OFFSET: usize = 257;
/// Mach-O's universal files start as class files do, but have a small count in this place.
const FIRST_JAVA_VERSION: u8 = 45;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compression {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Compressed(Compression),
    Zip,
    /// Starts as any zip file does.
    Jar,
    Tar,
    JavaClass,
    Elf,
}

impl Format {
    pub fn is_compiled(self) -> bool {
        matches!(self, Format::Elf | Format::JavaClass)
    }

    pub fn of(bytes: &[u8]) -> Option<Format> {
        let tar_magic = bytes.get(TAR_MAGIC_OFFSET..TAR_MAGIC_OFFSET + 8);
        Some(match bytes {
            [0x1f, 0x8b, 8, ..] => Format::Compressed(Compression::Gzip),
            // The magic of a block, or of the end of an empty stream, follows.
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, 0x26, 0x53, 0x59, ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, 0x45, 0x38, 0x50, 0x90, ..] => {
                Format::Compressed(Compression::Bzip2)
            }
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Format::Compressed(Compression::Xz),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Format::Zip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Format::Compressed(Compression::Zstd),
            // A Java module, and a jar behind the script that starts it.
            [b'J', b'M', 1, 0, b'P', b'K', ..] => Format::Zip,
            [b'#', b'!', ..] if rawzip::ZipArchive::from_slice(bytes).is_ok() => Format::Zip,
            [0x7f, b'E', b'L', b'F', ..] => Format::Elf,
            [0xca, 0xfe, 0xba, 0xbe, _, _, 0, FIRST_JAVA_VERSION..=255, ..] => Format::JavaClass,
            _ if matches!(tar_magic, Some(b"ustar\x0000" | b"ustar  \0")) => Format::Tar,
            _ if is_v7_tar(bytes) => Format::Tar,
            _ => return None,
        })
    }

    pub fn language(self) -> Language {
        let name = match self {
            Format::Compressed(Compression::Gzip) => "gzip",
            Format::Compressed(Compression::Bzip2) => "bzip2",
            Format::Compressed(Compression::Xz) => "xz",
            Format::Compressed(Compression::Zstd) => "zstd",
            Format::Zip => "zip",
            Format::Jar => "jar",
            Format::Tar => "tar",
            Format::JavaClass => "javaclass",
            Format::Elf => "elf",
        };
        Language::from_name(name).unwrap_or(Language::BINARY)
    }
}

/// The oldest tar format has no magic, so its first header is known by its checksum.
fn is_v7_tar(bytes: &[u8]) -> bool {
    let Some(block) = bytes.get(..size_of::<tar::Header>()) else { return false };
    let mut header = tar::Header::from_byte_slice(block).clone();
    let Ok(stored) = header.cksum() else { return false };
    header.set_cksum();
    header.cksum().ok() == Some(stored) && header.entry_size().is_ok()
}

/// `path` without `suffix`, in whatever case it ends with it.
pub(crate) fn strip_suffix<'a>(path: &'a [u8], suffix: &str) -> Option<&'a [u8]> {
    let (stem, end) = path.split_at(path.len().checked_sub(suffix.len())?);
    end.eq_ignore_ascii_case(suffix.as_bytes()).then_some(stem)
}
