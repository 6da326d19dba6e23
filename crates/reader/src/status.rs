//! What an index holds.

use std::collections::BTreeMap;

use srcdex_api::files::FileFormat;
use srcdex_api::status::{LanguageTotal, ProjectContents, Storage};
use srcdex_store::Store;

use crate::{Index, Project, Result};

impl Index {
    /// Its folder, format and size.
    pub fn storage(&self) -> Result<Storage> {
        let Store { directory, segments, snapshots, .. } = &*self.store;
        let segment_bytes: u64 = segments.iter().map(|segment| segment.file_bytes()).sum();
        let snapshot_bytes: u64 = snapshots.iter().map(|snapshot| snapshot.file_bytes()).sum();
        let repositories = &self.history().catalog()?.repositories;
        let history_bytes: u64 = repositories.iter().map(|stored| stored.bytes()).sum();
        Ok(Storage {
            directory: Some(directory.display().to_string()),
            format: srcdex_store::FORMAT_VERSION,
            bytes: segment_bytes + snapshot_bytes + history_bytes,
            segments: segments.len(),
        })
    }

    /// A project's languages, and its files that were analysed only in part.
    pub fn contents(&self, project: Project<'_>) -> Result<ProjectContents> {
        let mut totals = BTreeMap::new();
        let mut contents = ProjectContents::default();
        for file in 0..project.file_count() {
            let FileFormat { language, shortfall, .. } = self.format(project.id(file))?;
            if let Some(shortfall) = shortfall {
                contents.shortfalls.push((project.file(file)?.path.to_vec(), shortfall));
            }
            let total =
                totals.entry(language).or_insert(LanguageTotal { language, files: 0, bytes: 0 });
            total.files += 1;
            total.bytes += project.snapshot.stamp(file)?.size;
        }
        contents.languages.extend(totals.into_values());
        contents.languages.sort_by_key(|total| std::cmp::Reverse(total.bytes));
        Ok(contents)
    }
}
