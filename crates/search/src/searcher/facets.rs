//! Exact counts of the files that match, by language, project and folder.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bstr::ByteSlice;
use fixedbitset::FixedBitSet;
use srcdex_api::ProjectPath;
use srcdex_api::search::Facets;
use srcdex_reader::{FileId, Result};
use srcdex_syntax::Language;

use super::Search;

type FolderCounts<'a> = BTreeMap<&'a [u8], usize>;

impl Search<'_> {
    /// Counts `files`, which [`Search::rank_all`] gave.
    pub fn facets(&self, files: &[FileId]) -> Result<Facets> {
        // Bit sets sort the files in one pass.
        let mut trees = BTreeMap::<u32, FixedBitSet>::new();
        for run in files.chunk_by(|a, b| a.tree == b.tree) {
            let set = trees.entry(run[0].tree).or_default();
            set.grow(self.project(run[0]).snapshot.file_count());
            set.extend(run.iter().map(|id| id.file as usize));
        }
        let mut by_code = [0; 256];
        let mut projects = BTreeMap::<&str, Vec<Vec<FileId>>>::new();
        for (tree, set) in trees {
            self.index.check_cancelled()?;
            let ids: Vec<_> = set.ones().map(|file| FileId { tree, file: file as u32 }).collect();
            self.count_languages(&ids, &mut by_code)?;
            projects.entry(self.project(ids[0]).name()).or_default().push(ids);
        }
        let languages =
            Language::all().map(|language| (language, by_code[usize::from(language.code())]));
        let mut facets = Facets {
            languages: languages.filter(|(_, count)| *count > 0).collect(),
            ..Facets::default()
        };
        for (name, trees) in projects {
            facets.projects.push((name.to_owned(), trees.iter().map(Vec::len).sum()));
            let files: usize = trees.iter().map(Vec::len).sum();
            let (parent, folders) = self.folders(&trees)?;
            let own_files = files - folders.values().sum::<usize>();
            facets
                .own_files
                .extend((own_files > 0).then(|| (ProjectPath::new(name, parent), own_files)));
            let folders = folders.into_iter();
            facets
                .folders
                .extend(folders.map(|(path, files)| (ProjectPath::new(name, path), files)));
        }
        facets.languages.sort_by_key(|&(language, count)| (Reverse(count), language.name()));
        facets.projects.sort_by_key(|&(_, count)| Reverse(count));
        facets.folders.sort_by_key(|&(_, count)| Reverse(count));
        Ok(facets)
    }

    /// `ids` belong to one tree. If they are a large part of it, the languages of all its files are
    /// cached, which makes later counts nearly free.
    fn count_languages(&self, ids: &[FileId], by_code: &mut [usize; 256]) -> Result<()> {
        let project = self.project(ids[0]);
        let cache = self.index.language_cache(project);
        let code = |id| Result::Ok(self.index.format(id)?.language.code());
        let count = project.file_count();
        if cache.get().is_none() && ids.len() > count / 4 {
            let codes = (0..count).map(|file| code(project.id(file))).collect::<Result<_>>()?;
            cache.get_or_init(|| codes);
        }
        for &id in ids {
            let language =
                cache.get().map_or_else(|| code(id), |codes| Ok(codes[id.file as usize]))?;
            by_code[usize::from(language)] += 1;
        }
        Ok(())
    }

    /// The deepest folder that holds all the files, and the counts of those in it. Each of `trees` is
    /// sorted by path, so a binary search finds the end of a folder's files.
    fn folders(&self, trees: &[Vec<FileId>]) -> Result<(&[u8], FolderCounts<'_>)> {
        let path = |id: FileId| self.index.path(id);
        let mut shared = path(trees[0][0])?;
        for &id in trees.iter().flat_map(|ids| ids.first().into_iter().chain(ids.last())) {
            shared = &shared[..shared.iter().zip(path(id)?).take_while(|(a, b)| a == b).count()];
        }
        let depth = shared.rfind_byte(b'/').map_or(0, |slash| slash + 1);
        let mut folders = BTreeMap::new();
        for ids in trees {
            let mut rest = &ids[..];
            while let Some(&first) = rest.first() {
                let first = path(first)?;
                let mut run = 1..rest.len();
                if let Some(slash) = first[depth..].find_byte(b'/').map(|slash| depth + slash) {
                    while !run.is_empty() {
                        let middle = run.start.midpoint(run.end);
                        match path(rest[middle])?.starts_with(&first[..=slash]) {
                            true => run.start = middle + 1,
                            false => run.end = middle,
                        }
                    }
                    *folders.entry(&first[..slash]).or_default() += run.start;
                }
                rest = &rest[run.start..];
            }
        }
        Ok((&shared[..depth.saturating_sub(1)], folders))
    }
}
