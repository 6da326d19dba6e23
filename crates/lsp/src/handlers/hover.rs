//! The card that an editor shows for a name.

use bstr::ByteSlice;
use gen_lsp_types::{Contents, Hover, HoverParams, MarkupContent, MarkupKind};
use srcdex_navigate::{Description, Resolution};

use super::{Context, Result, name_range};

pub fn hover(context: &Context<'_>, params: HoverParams) -> Result<Option<Hover>> {
    let resolution = context.resolve(&params.text_document_position_params)?;
    let Some(symbol) = resolution.symbols.first() else { return Ok(None) };
    let Description { signature, documentation } = context.navigator.describe(symbol)?;
    let position = &symbol.location.position;
    let markup = Markup(context.client.shows_markdown);
    let name = symbol.qualified_name();
    let place = format!("{}:{}", position.path.as_bstr(), position.line);
    let parts = [
        guess_notice(&resolution).map(|guess_notice| markup.strong(&guess_notice)),
        (!signature.is_empty()).then(|| markup.block(symbol.language.name(), &signature)),
        documentation.map(|documentation| markup.prose(&documentation)),
        Some(format!("{} {}, at {}", symbol.kind.name(), markup.code(&name), markup.code(&place))),
    ];
    let value = parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    let kind = if markup.0 { MarkupKind::Markdown } else { MarkupKind::PlainText };
    let range = resolution.origin.as_ref().map(name_range);
    Ok(Some(Hover { contents: Contents::MarkupContent(MarkupContent { kind, value }), range }))
}

fn guess_notice(Resolution { symbols, is_certain, is_cut, .. }: &Resolution<'_>) -> Option<String> {
    (!is_certain).then(|| match (symbols.len(), is_cut) {
        (1, false) => "A guess: the only symbol that may be meant.".to_owned(),
        (count, false) => format!("A guess: the likeliest of {count} symbols."),
        (count, true) => format!("A guess: the likeliest of more than {count} symbols."),
    })
}

/// Writes Markdown if it holds `true`, and else plain text.
#[derive(Clone, Copy)]
struct Markup(bool);

impl Markup {
    fn strong(self, text: &str) -> String {
        if self.0 { format!("**{text}**") } else { text.to_owned() }
    }

    fn code(self, text: &str) -> String {
        let fence = fence(text, 1);
        let space = if text.contains('`') { " " } else { "" };
        if self.0 { format!("{fence}{space}{text}{space}{fence}") } else { text.to_owned() }
    }

    fn block(self, language: &str, text: &str) -> String {
        let fence = fence(text, 3);
        if self.0 { format!("{fence}{language}\n{text}\n{fence}") } else { text.to_owned() }
    }

    /// A comment often is Markdown. But outside its code, `List<T>` must not be taken for a tag.
    fn prose(self, text: &str) -> String {
        let mut prose = String::new();
        let mut is_code = false;
        for piece in text.as_bytes().chunk_by(|a, b| (*a == b'`') == (*b == b'`')) {
            is_code ^= piece[0] == b'`';
            let piece = piece.to_str_lossy();
            prose +=
                &if self.0 && !is_code { piece.replace('<', "\\<") } else { piece.into_owned() };
        }
        prose
    }
}

/// More backticks than `text` has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn source_text_cannot_end_its_markup() {
        assert_eq!(Markup(true).code("`a`"), "`` `a` ``");
        assert_eq!(Markup(true).block("sh", "a ``` b"), "````sh\na ``` b\n````");
        assert_eq!(Markup(true).prose("Pot<T>, or `Pot<U>` <é>"), "Pot\\<T>, or `Pot<U>` \\<é>");
        assert_eq!(Markup(false).prose("Pot<T>"), "Pot<T>");
    }
}
