//! Whatever the input, unpacking ends soon and keeps its promises.

use tar::EntryType;

use crate::make::{COMPRESSIONS, bzip2, class, elf, gzip, tar, tar_header, xz, zip};
use crate::{LIMIT, check, format_of, text_of, unpack};

const MEBIBYTE: usize = 1 << 20;

#[test]
fn a_bomb_of_text_stops_at_the_limit() {
    for (format, _, compress) in COMPRESSIONS {
        let bomb = compress("boom\n".repeat(20_000).as_bytes()).repeat(20_000);
        let unpacked = unpack("a", &bomb, LIMIT).unwrap();
        assert_eq!(format_of(&unpacked), format!("{format} in part"));
        assert_eq!(text_of(&unpacked).len(), LIMIT - LIMIT % 5);
    }
}

#[test]
fn a_large_member_is_passed_but_a_bomb_is_not() {
    let tarball = |mebibytes: usize| {
        let header = tar_header("zeros", EntryType::Regular, (mebibytes * MEBIBYTE) as u64);
        let zeros = gzip(&vec![0; MEBIBYTE]).repeat(mebibytes);
        gzip(&[gzip(&header), zeros, gzip(&tar(&[("after", b"")]))].concat())
    };
    check("a.tgz.gz", &tarball(16), "gzip", "zeros\nafter\n");
    check("a.tgz.gz", &tarball(256), "gzip in part", "zeros\n");
}

#[test]
fn a_huge_name_is_not_held() {
    let header = tar_header("long", EntryType::GNULongName, 4 * MEBIBYTE as u64);
    let bytes = [header, vec![b'a'; 4 * MEBIBYTE], tar(&[("short", b"")])].concat();
    let unpacked = unpack("a.tar", &bytes, usize::MAX).unwrap();
    assert_eq!((format_of(&unpacked).as_str(), text_of(&unpacked)), ("tar in part", ""));
}

#[test]
fn the_classes_of_a_jar_share_one_cap() {
    let padded = [class(), vec![0; 8 * MEBIBYTE]].concat();
    let unpacked = unpack("a.jar", &zip(&[("A.class", padded.as_slice()); 8]), LIMIT).unwrap();
    assert_eq!(format_of(&unpacked), "jar in part");
    assert!((1..8).contains(&text_of(&unpacked).matches("moveTo").count()));
}

#[test]
fn random_damage() {
    let class = class();
    let members: [(_, &[u8]); _] = [("A.class", &class), (&"long/".repeat(30), b"text\n")];
    let jar = zip(&members);
    let tarball = tar(&members);
    let packed = [gzip(&tarball), bzip2(b"some text\n"), xz(&jar)];
    let plain = [elf(true, false), elf(false, true), class.clone(), jar, tarball];
    let mut random = fastrand::Rng::with_seed(1);
    for original in plain.iter().chain(&packed) {
        for _ in 0..3000 {
            let mut bytes = original.clone();
            for _ in 0..random.usize(1..5) {
                let at = random.usize(..bytes.len());
                match random.u8(..12) {
                    0 => bytes.truncate(at + 1),
                    1 => bytes.insert(at, random.u8(..)),
                    2..5 => bytes[at] = [0, 1, 0x7f, 0xff][random.usize(..4)],
                    5..8 => bytes[at] ^= 1 << random.u8(..8),
                    _ => bytes[at] = random.u8(..),
                }
            }
            unpack("a.jar", &bytes, [LIMIT, random.usize(..200)][random.usize(..2)]);
        }
    }
}
