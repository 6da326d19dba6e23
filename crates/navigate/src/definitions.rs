//! From a target to the symbols that a front shows.

use bstr::ByteSlice;
use srcdex_engine::Result;
use srcdex_syntax::{Kind, RegionKind, Span};

use crate::names::Name;
use crate::resolver::{Certainty, Occurrence, Resolver, Verdict};
use crate::source::{FileNumber, Site, unquoted};
use crate::{Resolution, Target};

impl<'a> Resolver<'a> {
    /// The name at a target's position, if it has one, and what the target may stand for.
    pub fn verdict(
        &self,
        target: &Target<'a>,
        limit: usize,
    ) -> Result<(Option<Occurrence<'a>>, Verdict)> {
        let position = match target {
            Target::Name(name) => return Ok((None, self.named(&Name::new(name), limit))),
            Target::Position(position) => position,
        };
        let (source, offset) = self.offset_of(position)?;
        if let Some(include) =
            source.region_at(offset).filter(|own| own.kind == RegionKind::Include)
        {
            let file =
                self.library.included(source.file, &[unquoted(source.slice(include.span))]).pop();
            let sites = file.and_then(|own| self.whole_file(own)).into_iter().collect();
            return Ok((Some(Occurrence { source, span: include.span }), Verdict::of(sites)));
        }
        let occurrence = Occurrence::at(&source, offset);
        let verdict = occurrence.as_ref().map(|own| self.resolve(own)).unwrap_or_default();
        Ok((occurrence, verdict))
    }

    /// A site at the start of a file, under its name.
    fn whole_file(&self, file: FileNumber) -> Option<Site> {
        let start = Span::default();
        let mut site =
            (*self.library.source_near(file, start)?.implied(start, Kind::Module, start)).clone();
        site.name = self.library.path(file).rsplit_str("/").next()?.into();
        Some(site.into())
    }

    /// The symbols of a target, each through `twins`: its definitions, or its declarations.
    pub fn resolution(
        &self,
        target: &Target<'a>,
        limit: usize,
        twins: impl Fn(&Self, &Site, FileNumber) -> Verdict,
    ) -> Result<Resolution<'a>> {
        let (occurrence, verdict) = self.verdict(target, limit)?;
        let mut sites = Vec::new();
        let mut unread = verdict.sites.iter();
        let mut is_sure = true;
        while sites.len() <= limit
            && let Some(site) = unread.next()
        {
            let found =
                twins(self, site, occurrence.as_ref().map_or(site.file, |own| own.source.file));
            is_sure &= found.certainty == Certainty::Sure;
            for twin in found.sites {
                sites.extend((!sites.contains(&twin)).then_some(twin));
            }
        }
        // A name is certain where all that has it is one symbol.
        let is_singled_out = match &occurrence {
            Some(_) => verdict.certainty == Certainty::Sure,
            None => verdict.certainty != Certainty::Guess && !verdict.is_cut,
        };
        let name = match (target, &occurrence) {
            (Target::Name(name), _) => Name::new(name).whole.to_owned(),
            (_, found) => {
                found.as_ref().map(|own| own.name().to_str_lossy().into_owned()).unwrap_or_default()
            }
        };
        self.library.checked(Resolution {
            name,
            origin: occurrence.map(|own| self.location(&own.source, own.span)),
            is_certain: is_singled_out && is_sure && sites.len() == 1,
            is_cut: verdict.is_cut || sites.len() > limit,
            symbols: sites.iter().take(limit).filter_map(|site| self.symbol(site)).collect(),
        })
    }
}
