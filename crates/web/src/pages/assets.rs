//! The styles, scripts and icon, which are part of the binary.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::{Error, Result};

macro_rules! assets {
    (styles: $($style:literal)*; scripts: $($script:literal)*;) => {
        /// Each file's name, type and content.
        const ASSETS: &[(&str, &str, &str)] = &[
            ("icon.svg", "image/svg+xml", include_str!("../../assets/icon.svg")),
            (
                "style.css",
                "text/css; charset=utf-8",
                concat!($(include_str!(concat!("../../assets/styles/", $style, ".css"))),*),
            ),
            $((
                concat!($script, ".js"),
                "text/javascript; charset=utf-8",
                include_str!(concat!("../../assets/scripts/", $script, ".js")),
            )),*
        ];
    };
}

assets! {
    styles: "base" "frame" "search" "code" "history" "prose" "navigation";
    scripts: "completion" "context" "dom" "early" "finder" "folding" "keys" "lines" "listbox"
        "long-file" "main" "marks" "menus" "outline" "preferences" "project-picker" "requests"
        "search" "selection" "sign-in" "stepping" "tree"
        "card" "dock" "names" "waiting" "way-back"
        "address" "carrying" "content" "copying" "diff" "document" "failure" "find" "highlight"
        "hits" "picks" "position" "scrollbar";
}

/// One hash of them all, so that modules can import each other by their plain names.
pub static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    ASSETS.iter().for_each(|(_, _, content)| hasher.update(content.as_bytes()));
    format!("{:016x}", hasher.digest())
});

pub async fn serve(Path((version, name)): Path<(String, String)>) -> Result<Response> {
    let asset = ASSETS.iter().find(|(asset_name, ..)| *asset_name == name);
    let &(_, kind, content) = asset.ok_or_else(|| Error::not_found("there is no such asset"))?;
    // A page from before an upgrade gets the current assets, which must not be cached under its
    // hash.
    let keep = if version == *VERSION { "public, max-age=31536000, immutable" } else { "no-cache" };
    Ok(([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, keep)], content).into_response())
}
