//! Detects files that hold passwords and keys.

use std::path::Path;

use bstr::ByteSlice;

use crate::read::read_sample;

const FOLDERS: [&str; 3] = [".ssh", ".gnupg", ".aws"];
/// Matched against the last components of a path.
const FILES: [&str; 17] = [
    ".envrc",
    ".netrc",
    "_netrc",
    ".git-credentials",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    ".vault-token",
    ".docker/config.json",
    ".kube/config",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
];
const ENDINGS: [&str; 6] = [".env", ".tfstate", ".p12", ".pfx", ".jks", ".keystore"];
/// Endings of a `.env` template, which holds no secrets.
const TEMPLATE_ENDINGS: [&str; 4] = ["example", "sample", "template", "dist"];
/// Such a file may be only a certificate, so its content is checked.
const KEY_ENDINGS: [&str; 3] = [".pem", ".key", "credentials.json"];
/// Private keys for ssh have no extension, and names like these.
const KEY_NAME_PARTS: [&str; 6] = ["key", "id_", "rsa", "dsa", "ed25519", "identity"];
/// Suffixes of backup copies.
const COPY_ENDINGS: [&str; 7] = ["~", ".bak", ".backup", ".old", ".orig", ".save", ".gz"];
const KEY_SAMPLE_BYTES: usize = 32 << 10;

/// Whether a folder of this name is for keys.
pub fn is_credential_folder(name: &[u8]) -> bool {
    FOLDERS.iter().any(|folder| folder.as_bytes() == name)
}

/// The path of the file that `path` is a backup of, going by its ending; or else `path`.
pub(crate) fn original_of(path: &[u8]) -> &[u8] {
    let unmarked = COPY_ENDINGS.iter().find_map(|ending| path.strip_suffix(ending.as_bytes()));
    let path = unmarked.unwrap_or(path);
    // Logs are rotated to `log.1` or `log-20260301`.
    match path.trim_end_with(|c| c.is_ascii_digit()) {
        [original @ .., b'.' | b'-'] if original.len() + 1 < path.len() => original,
        _ => path,
    }
}

/// Whether the file at `path` is of a kind that holds credentials, or a backup of one.
pub(crate) fn is_credential_file(path: &[u8], root: &Path) -> bool {
    let original = original_of(path);
    let name = original.rsplit_str("/").next().unwrap_or_default();
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with_str(ending));
    let is_named = |file: &&str| {
        let before = original.strip_suffix(file.as_bytes());
        before.is_some_and(|before| before.is_empty() || before.ends_with(b"/"))
    };
    let contains_key = || {
        let sample = read_sample(&crate::path_of(root, path), 0, KEY_SAMPLE_BYTES);
        sample.is_ok_and(|sample| sample.contains_str("PRIVATE KEY-----"))
    };
    let is_env_variant = matches!(name.strip_prefix(b".env"), Some([b'.' | b'-' | b'_', ..]));
    let may_be_ssh_key =
        !name.contains(&b'.') && KEY_NAME_PARTS.iter().any(|part| name.contains_str(part));
    FILES.iter().any(is_named)
        || ends_in(&ENDINGS)
        || is_env_variant && !ends_in(&TEMPLATE_ENDINGS)
        || (ends_in(&KEY_ENDINGS) || may_be_ssh_key) && contains_key()
}

/// Whether these are the bytes of a file that `srcdex token` keeps.
pub fn is_token_file(bytes: &[u8]) -> bool {
    let keys = [r#","admin":"#, r#","expires":"#, r#","blake3":""#];
    bytes.starts_with(br#"{"name":""#)
        && bytes.lines().next().is_some_and(|line| keys.iter().all(|key| line.contains_str(key)))
}
