//! Texts that an editor has not saved.

use std::collections::BTreeMap;
use std::sync::Arc;

use srcdex_api::ProjectPath;
use srcdex_api::navigation::Buffer;
use srcdex_reader::{Index, Result};
use srcdex_search::Passage;

use crate::PeerCache;

/// Unsaved texts with their analyses, which take the place of their files.
#[derive(Default)]
pub struct Buffers(BTreeMap<ProjectPath, (Arc<String>, Passage)>);

impl Buffers {
    /// Makes it hold just `buffers`. Only those whose text has changed are analysed.
    pub fn update(
        &mut self,
        index: &Index,
        peers: &PeerCache<'_>,
        buffers: &[Buffer],
    ) -> Result<()> {
        let mut previous = std::mem::take(&mut self.0);
        for buffer @ Buffer { file, text } in buffers {
            index.check_cancelled()?;
            let project = index.project(&file.project);
            let passage = match (previous.remove(file), project) {
                (_, None) => peers.analyse(buffer)?,
                (Some((old_text, passage)), _) if old_text == *text => Some(passage),
                (_, Some(project)) => Passage::analyse(project, &file.path, text.as_bytes())?,
            };
            self.0.extend(passage.map(|passage| (file.clone(), (Arc::clone(text), passage))));
        }
        Ok(())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &[u8], &Passage)> {
        self.0.iter().map(|(file, (_, passage))| (&file.project[..], &file.path[..], passage))
    }
}
