//! The names in a zip file, and the classes in a jar.

use rawzip::{CompressionMethod, ZipArchive, ZipFileHeaderRecord, ZipSliceArchive};

use crate::budget::{ByteBudget, fill, max_buffered_bytes};
use crate::format::{Format, strip_suffix};
use crate::java;
use crate::listing::Listing;

const JAR_EXTENSIONS: [&str; 4] = [".jmod", ".jar", ".war", ".ear"];
const JAR_MANIFEST: &[u8] = b"META-INF/MANIFEST.MF";
/// The characters of code page 437 from 0x80 on.
const CP437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";
const LOCAL_HEADER_MAGIC: &[u8] = b"PK\x03\x04";
const LOCAL_HEADER_BYTES: usize = 30;

/// Lists the archive, and says whether it is a zip file or a jar.
pub(crate) fn list(
    path: &[u8],
    bytes: &[u8],
    budget: &ByteBudget,
    listing: &mut Listing,
) -> Format {
    let mut is_jar = JAR_EXTENSIONS.iter().any(|jar| strip_suffix(path, jar).is_some());
    if let Ok(archive) = ZipArchive::from_slice(bytes) {
        // All the names come first, so that the limit cuts classes rather than names.
        let mut count = 0;
        for member in archive.entries().map_while(Result::ok) {
            is_jar |= member.file_path().as_bytes().eq_ignore_ascii_case(JAR_MANIFEST);
            list_name(member.file_path().as_bytes(), listing);
            count += 1;
        }
        // The count of an archive that is not Zip64 wraps.
        if count as u16 != archive.entries_hint() as u16 || count < archive.entries_hint() {
            listing.mark_partial();
        }
        if is_jar {
            list_classes(&archive, budget, listing);
        }
    } else {
        listing.mark_partial();
        list_local_names(bytes, listing);
    }
    if is_jar { Format::Jar } else { Format::Zip }
}

/// A name is in code page 437 unless a flag says UTF-8, but many programs omit that flag.
fn list_name(name: &[u8], listing: &mut Listing) {
    if str::from_utf8(name).is_ok() {
        return listing.string_line(name);
    }
    let decode = |&byte: &u8| match byte.checked_sub(0x80) {
        Some(position) => CP437.chars().nth(position.into()),
        None => Some(byte.into()),
    };
    listing.string_line(String::from_iter(name.iter().filter_map(decode)).as_bytes());
}

fn list_classes(archive: &ZipSliceArchive<&[u8]>, budget: &ByteBudget, listing: &mut Listing) {
    let mut class = Vec::new();
    for member in archive.entries().map_while(Result::ok) {
        if !member.file_path().as_bytes().ends_with(b".class") {
            continue;
        }
        if listing.is_full() || budget.is_exhausted() {
            return listing.mark_partial();
        }
        class.clear();
        let max_bytes = max_buffered_bytes(listing.limit());
        if read_member(archive, &member, budget, max_bytes, &mut class).is_none() {
            listing.mark_partial();
        }
        if Format::of(&class) == Some(Format::JavaClass) {
            java::list(&class, listing);
        }
    }
}

/// `None` if `content` is not the whole member.
fn read_member(
    archive: &ZipSliceArchive<&[u8]>,
    member: &ZipFileHeaderRecord,
    budget: &ByteBudget,
    max_bytes: usize,
    content: &mut Vec<u8>,
) -> Option<()> {
    let entry = archive.get_entry(member.wayfinder()).ok()?;
    // Members can share their data, so reading it counts too.
    let stored = budget.meter(entry.data());
    let size = match member.compression_method() {
        CompressionMethod::STORE => fill(content, max_bytes, entry.verifying_reader(stored)),
        CompressionMethod::DEFLATE => {
            let inflated = budget.meter(flate2::read::DeflateDecoder::new(stored));
            fill(content, max_bytes, entry.verifying_reader(inflated))
        }
        _ => return None,
    };
    (size.ok()? < max_bytes).then_some(())
}

/// The directory is at the end, so a truncated file has names only in its local headers.
fn list_local_names(mut bytes: &[u8], listing: &mut Listing) -> Option<()> {
    while !listing.is_full() {
        let start = memchr::memmem::find(bytes, LOCAL_HEADER_MAGIC)?;
        let (header, rest) = bytes[start..].split_first_chunk::<LOCAL_HEADER_BYTES>()?;
        let [.., s0, s1, s2, s3, _, _, _, _, n0, n1, _, _] = *header;
        let (name, rest) = rest.split_at_checked(u16::from_le_bytes([n0, n1]).into())?;
        list_name(name, listing);
        // A streamed member has size 0 here, and a Zip64 one the largest size.
        let stored = u32::from_le_bytes([s0, s1, s2, s3]);
        bytes = if stored == u32::MAX { rest } else { rest.get(stored as usize..)? };
    }
    None
}
