//! Notices for the files that ripgrep's flags ask for, and that `grep` does not search.

use srcdex_api::Result;
use srcdex_api::grep::{AlsoWanted, GrepRequest};
use srcdex_reader::{File, Subtree};
use srcdex_search::Grep;
use srcdex_store::SkipReason;

const LACKS_IGNORED: &str =
    "the index leaves out ignored files; `srcdex index --no-ignore` takes them in";
/// Those that `rg --search-zip` knows.
const COMPRESSED_EXTENSIONS: [&str; 12] =
    [".gz", ".tgz", ".bz2", ".tbz2", ".xz", ".txz", ".lz4", ".lzma", ".br", ".zst", ".zstd", ".Z"];

pub(crate) fn notices(grep: &Grep<'_>, request: &GrepRequest) -> Result<Vec<String>> {
    let AlsoWanted { ignored, linked, compressed, binary } = request.also_wanted;
    let mut notices = Vec::new();
    if ignored && lacks_ignored_files(grep.subtrees)? {
        notices.push(LACKS_IGNORED.to_owned());
    }
    let show = |file: File<'_>| {
        let path = request.filter.working_folder.show(file.project.name(), file.path);
        String::from_utf8_lossy(&path).into_owned()
    };
    // A link may lead to a folder, whose files a glob would select.
    let unfiltered = Grep { filter: &|_| true, ..*grep };
    if linked && let Some(link) = unfiltered.first_file(|file| file.is_link())?.map(show) {
        notices.push(format!(
            "links such as {link} are not followed; a target in the project is found by its own path"
        ));
    }
    if request.lists_files {
        return Ok(notices);
    }
    let is_compressed = |file: File<'_>| {
        Ok(COMPRESSED_EXTENSIONS.iter().any(|extension| file.path.ends_with(extension.as_bytes())))
    };
    if compressed && let Some(file) = grep.first_file(is_compressed)?.map(show) {
        notices
            .push(format!("grep does not look inside files such as {file}; `srcdex search` does"));
    }
    let is_binary = |file: File<'_>| {
        let format = grep.index.format(file.id)?;
        let has_no_text = format.container.is_some() || grep.index.content(file.id)?.is_none();
        Ok(has_no_text && !file.is_link()?)
    };
    if binary && let Some(file) = grep.first_file(is_binary)?.map(show) {
        notices.push(format!("binary files such as {file} are not searched"));
    }
    Ok(notices)
}

fn lacks_ignored_files(subtrees: &[Subtree<'_>]) -> Result<bool> {
    for Subtree { project, path } in subtrees {
        let mut ignored = project.skips()?.iter().filter(|skip| skip.reason == SkipReason::Ignored);
        if ignored.any(|skip| !skip.is_excluded() && skip.is_within(path)) {
            return Ok(true);
        }
    }
    Ok(false)
}
