//! What another machine needs to read a repository's history: packs, refs and a few settings. The
//! real configuration may hold passwords, and stashes and reflogs are private, so none is copied.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::layout::read_small;
use super::{Git, id_lines, objects, refs, text};
use crate::error::At;
use crate::{ObjectId, Result};

/// The files at the top of a work tree that change a log or a blame.
const WORK_TREE_FILES: [&str; 2] = [".mailmap", ".git-blame-ignore-revs"];

/// The files that all checkouts of a repository share.
pub struct PortableRefs {
    /// The content of `packed-refs`.
    pub packed_refs: Vec<u8>,
    /// That of `shallow`. Empty if the history is whole.
    pub shallow: Vec<u8>,
}

/// What is particular to one checkout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PortableCheckout {
    config: String,
    /// None before the first commit.
    pub head: Option<ObjectId>,
    /// The names and contents of some files at its top. None for a bare repository.
    work_tree: Option<Vec<(String, String)>>,
}

impl PortableRefs {
    /// The objects that the lines of a `packed-refs` name.
    pub fn ids(packed_refs: &[u8]) -> impl Iterator<Item = ObjectId> {
        packed_refs.lines().filter_map(|line| ObjectId::parse(line.split_str(" ").next()?))
    }
}

impl PortableCheckout {
    /// Writes it into the folder `top`, and returns the git folder, which still lacks packs and refs.
    pub fn create(&self, top: &Path) -> std::io::Result<PathBuf> {
        let git_folder = if self.work_tree.is_some() { top.join(".git") } else { top.to_owned() };
        fs::create_dir_all(git_folder.join("objects/pack"))?;
        fs::create_dir_all(git_folder.join("refs"))?;
        fs::write(git_folder.join("config"), &self.config)?;
        let head = self.head.map_or("ref: refs/heads/none".to_owned(), |id| id.to_string());
        fs::write(git_folder.join("HEAD"), head + "\n")?;
        for (name, content) in self.work_tree.iter().flatten() {
            if WORK_TREE_FILES.contains(&name.as_str()) {
                fs::write(top.join(name), content)?;
            }
        }
        Ok(git_folder)
    }
}

pub(super) fn describe(git: &Git) -> Result<(PortableRefs, PortableCheckout)> {
    // A symbolic ref gives an empty line, since it is only another name.
    let format = "--format=%(if)%(symref)%(then)%(else)%(objectname) %(refname)%(end)";
    let listing =
        git.command("for-each-ref")?.args(&[format, "refs/heads/", "refs/remotes/", "refs/tags/"]);
    let mut listed = Vec::new();
    listing.start(b"")?.copy_to(&mut listed)?;
    let packed_refs =
        listed.lines_with_terminator().filter(|line| *line != b"\n").flatten().copied().collect();
    let shallow = read_small(&git.location.storage.join("shallow")).unwrap_or_default();

    let config = [
        "[extensions]\n",
        if git.format.is_sha256 { "objectformat = sha256\n" } else { "" },
        if git.format.is_partial { "partialclone = origin\n" } else { "" },
    ];
    let read = |name: &str| Some((name.to_owned(), text(&read_small(&git.work_tree_file(name)?)?)));
    let work_tree = git
        .location
        .work_tree
        .as_ref()
        .map(|_| WORK_TREE_FILES.into_iter().filter_map(read).collect());
    let checkout = PortableCheckout { config: config.concat(), head: refs::head(git)?, work_tree };
    Ok((PortableRefs { packed_refs, shallow }, checkout))
}

pub(super) fn pack(
    git: &Git,
    wanted: &[ObjectId],
    known: &[ObjectId],
    scratch: &Path,
) -> Result<Vec<PathBuf>> {
    let present = |ids: &[ObjectId]| -> Result<Vec<ObjectId>> {
        let sized = ids.iter().zip(objects::sizes(git, ids)?);
        Ok(sized.filter_map(|(&id, size)| size.map(|_| id)).collect())
    };
    let input = id_lines("", &present(wanted)?) + &id_lines("^", &present(known)?);

    // Git makes its temporary files among the objects, so it gets a folder that borrows the real ones.
    let packs = scratch.join("pack");
    fs::create_dir(&packs).and_then(|()| fs::create_dir(scratch.join("info"))).at(scratch)?;
    let real = git.location.storage.join("objects");
    fs::write(scratch.join("info/alternates"), real.as_os_str().as_encoded_bytes()).at(scratch)?;
    let mut sandbox = git.command("pack-objects")?.args(&[
        "--revs",
        "--non-empty",
        "--delta-base-offset",
        "--quiet",
    ]);
    if git.format.is_partial {
        sandbox.command.arg("--missing=allow-any");
    }
    sandbox.command.env("GIT_OBJECT_DIRECTORY", scratch).arg(packs.join("pack"));
    let mut printed = Vec::new();
    sandbox.start(input.as_bytes())?.copy_to(&mut printed)?;
    let files_of =
        |name: &[u8]| ["pack", "idx"].map(|end| packs.join(format!("pack-{}.{end}", text(name))));
    Ok(printed.lines().flat_map(files_of).collect())
}
