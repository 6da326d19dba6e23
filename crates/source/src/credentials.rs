//! Telling the files that hold passwords and keys.

use std::path::Path;

use bstr::ByteSlice;

use crate::read::read_sample;

const FOLDERS: [&str; 3] = [".ssh", ".gnupg", ".aws"];
/// The last parts of paths.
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
const ENDINGS: [&str; 7] =
    [".env", ".tfstate", ".tfstate.backup", ".p12", ".pfx", ".jks", ".keystore"];
/// These mark a copy of `.env` that is meant to be read.
const TEMPLATE_ENDINGS: [&str; 4] = [".example", ".sample", ".template", ".dist"];
/// Such a file may be a mere certificate, so its content decides.
const KEY_ENDINGS: [&str; 3] = [".pem", ".key", "credentials.json"];
const KEY_SAMPLE_BYTES: usize = 32 << 10;

/// Whether a folder of this name is for keys.
pub fn is_credential_folder(name: &[u8]) -> bool {
    FOLDERS.iter().any(|folder| folder.as_bytes() == name)
}

/// Whether the file called `name` at `path` is of a kind that holds credentials.
pub(crate) fn is_credential_file(path: &[u8], name: &[u8], root: &Path) -> bool {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with_str(ending));
    let is_named = |known: &&str| {
        let before = path.strip_suffix(known.as_bytes());
        before.is_some_and(|before| before.is_empty() || before.ends_with(b"/"))
    };
    let holds_key = || {
        let sample = read_sample(&crate::path_of(root, path), 0, KEY_SAMPLE_BYTES);
        sample.is_ok_and(|sample| sample.contains_str("PRIVATE KEY-----"))
    };
    FILES.iter().any(is_named)
        || ends_in(&ENDINGS)
        || name.starts_with(b".env.") && !ends_in(&TEMPLATE_ENDINGS)
        || ends_in(&KEY_ENDINGS) && holds_key()
}

/// Whether these are the bytes of a file that `srcdex token` keeps.
pub fn is_token_file(bytes: &[u8]) -> bool {
    let keys = [r#","admin":"#, r#","expires":"#, r#","blake3":""#];
    bytes.starts_with(br#"{"name":""#)
        && bytes.lines().next().is_some_and(|line| keys.iter().all(|key| line.contains_str(key)))
}
