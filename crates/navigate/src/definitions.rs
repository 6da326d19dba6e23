//! From a target to the symbols that a front shows.

use bstr::ByteSlice;
use srcdex_engine::Result;
use srcdex_syntax::{Kind, RegionKind, Span};

use crate::names::Name;
use crate::resolver::{Certainty, Occurrence, Resolved, Resolver};
use crate::source::{FileNumber, Site, unquoted};
use crate::{Resolution, Target};

impl<'a> Resolver<'a> {
    /// The name at a target's position, if it has one, and what the target may stand for.
    pub fn resolve_target(
        &self,
        target: &Target<'a>,
        limit: usize,
    ) -> Result<(Option<Occurrence<'a>>, Resolved)> {
        let position = match target {
            Target::Name(name) => return Ok((None, self.named(&Name::new(name), limit))),
            Target::Position(position) => position,
        };
        let (source, offset) = self.offset_of(position)?;
        if let Some(include) =
            source.region_at(offset).filter(|region| region.kind == RegionKind::Include)
        {
            let file =
                self.cache.included(source.file, &[unquoted(source.slice(include.span))]).pop();
            let sites = file.and_then(|file| self.whole_file(file)).into_iter().collect();
            return Ok((Some(Occurrence { source, span: include.span }), Resolved::of(sites)));
        }
        let occurrence = Occurrence::at(&source, offset);
        let resolved =
            occurrence.as_ref().map(|occurrence| self.resolve(occurrence)).unwrap_or_default();
        Ok((occurrence, resolved))
    }

    /// A site at the start of a file, under its name.
    fn whole_file(&self, file: FileNumber) -> Option<Site> {
        let start = Span::default();
        let mut site =
            (*self.cache.source_near(file, start)?.implied(start, Kind::Module, start)).clone();
        site.name = self.cache.path(file).rsplit_str("/").next()?.into();
        Some(site.into())
    }

    /// The symbols of a target, each through `twins`: its definitions, or its declarations.
    pub fn resolution(
        &self,
        target: &Target<'a>,
        limit: usize,
        twins: impl Fn(&Self, &Site, FileNumber) -> Resolved,
    ) -> Result<Resolution<'a>> {
        let (occurrence, resolved) = self.resolve_target(target, limit)?;
        let mut sites = Vec::new();
        let mut unread = resolved.sites.iter();
        let mut is_sure = true;
        while sites.len() <= limit
            && let Some(site) = unread.next()
        {
            let linked = twins(
                self,
                site,
                occurrence.as_ref().map_or(site.file, |origin| origin.source.file),
            );
            is_sure &= linked.certainty == Certainty::Certain;
            for twin in linked.sites {
                sites.extend((!sites.contains(&twin)).then_some(twin));
            }
        }
        // A name is certain where all that has it is one symbol.
        let is_singled_out = match &occurrence {
            Some(_) => resolved.certainty == Certainty::Certain,
            None => resolved.certainty != Certainty::Guess && !resolved.is_cut,
        };
        let name = match (target, &occurrence) {
            (Target::Name(name), _) => Name::new(name).whole.to_owned(),
            (_, origin) => origin
                .as_ref()
                .map(|origin| origin.name().to_str_lossy().into_owned())
                .unwrap_or_default(),
        };
        self.cache.checked(Resolution {
            name,
            origin: occurrence.map(|origin| self.location(&origin.source, origin.span)),
            is_certain: is_singled_out && is_sure && sites.len() == 1,
            is_cut: resolved.is_cut || sites.len() > limit,
            symbols: sites.iter().take(limit).filter_map(|site| self.symbol(site)).collect(),
        })
    }
}
