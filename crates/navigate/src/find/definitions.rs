//! From a target to its definitions or declarations.

use crate::occurrence::Occurrence;
use crate::resolve::tablegen::is_tablegen;
use crate::resolve::{Certainty, Name, Resolved, Resolver, build_files};
use crate::site::{FileNumber, Site};
use crate::text::unquoted;
use crate::{Resolution, Target};
use bstr::ByteSlice;
use srcdex_reader::Result;
use srcdex_syntax::RegionKind;

/// The name at a target's position, if it has one, and what the target means.
pub(super) fn resolve_target<'a>(
    resolver: &Resolver<'a>,
    target: &Target,
    limit: usize,
) -> Result<(Option<Occurrence<'a>>, Resolved)> {
    let cache = &resolver.cache;
    let (source, offset) = match target {
        Target::Name(name) => return Ok((None, Name::new(name).resolve(resolver, limit))),
        Target::Position(position) => cache.offset_of(position)?,
    };
    if let Some(region) = source.region_at(offset)
        && region.kind == RegionKind::Include
    {
        let file = cache.included(source.file, &[unquoted(source.slice(region.span))]).pop();
        let site = file.and_then(|file| cache.start_of_file(file));
        return Ok((Some(Occurrence::new(&source, region.span)), Resolved::of(site)));
    }
    if let Some((span, resolved)) = build_files::resolve(resolver, &source, offset) {
        return Ok((Some(Occurrence::new(&source, span)), resolved));
    }
    let occurrence = Occurrence::at(&source, offset);
    let resolved = occurrence.as_ref().map(|name| resolver.resolve(name)).unwrap_or_default();
    Ok((occurrence, resolved))
}

/// The symbols of a target. `link` leads from each site that it means, and the file that it is used
/// in, to the definitions or to the declaration.
pub(crate) fn resolution<'a>(
    resolver: &Resolver<'a>,
    target: &Target,
    limit: usize,
    link: impl Fn(&Site, FileNumber) -> Resolved,
) -> Result<Resolution> {
    let cache = &resolver.cache;
    let (origin, resolved) = resolve_target(resolver, target, limit)?;
    let mut is_certain = match &origin {
        Some(_) => resolved.certainty == Certainty::Certain,
        // A bare name is certain if all its sites turn out to be one symbol.
        None => resolved.certainty != Certainty::Guess && !resolved.is_cut,
    };
    let mut sites = Vec::new();
    for site in &resolved.sites {
        if sites.len() > limit {
            break;
        }
        let linked = link(site, origin.as_ref().map_or(site.file, |origin| origin.source.file));
        is_certain &= linked.certainty == Certainty::Certain;
        for site in linked.sites {
            sites.extend((!sites.contains(&site)).then_some(site));
        }
    }
    let name = match target {
        Target::Name(name) => Name::new(name).whole.as_bytes(),
        Target::Position(_) => origin.as_ref().map(Occurrence::name).unwrap_or_default(),
    };
    cache.checked(Resolution {
        name: name.to_str_lossy().into_owned(),
        origin: origin.map(|origin| cache.location(&origin.source, origin.span)),
        is_certain: is_certain && sites.len() == 1,
        is_external: resolved.certainty == Certainty::External && sites.is_empty(),
        is_cut: resolved.is_cut || sites.len() > limit,
        symbols: sites.iter().take(limit).filter_map(|site| cache.symbol(site)).collect(),
        made_by: resolved
            .related
            .iter()
            .filter(|site| is_tablegen(site))
            .filter_map(|site| cache.symbol(site))
            .collect(),
        ..Resolution::default()
    })
}
