//! The card that an editor shows for a name.

use bstr::ByteSlice;
use gen_lsp_types::{Contents, Hover, HoverParams, MarkupContent, MarkupKind};
use srcdex_api::navigation::{Description, Resolution, Symbol};

use crate::client::Result;
use crate::context::{Context, Lookup};
use crate::text::name_range;

pub fn hover(context: &Context<'_>, params: &HoverParams) -> Result<Option<Hover>> {
    let resolution = context.resolve(&params.text_document_position_params, Lookup::Description)?;
    let Some((symbol, description)) =
        resolution.symbols.first().zip(resolution.descriptions.first())
    else {
        return Ok(None);
    };
    let Symbol { qualified_name, kind, language, location, .. } = symbol;
    let Description { signature, documentation } = description;
    let markup = Markup { is_markdown: context.client.shows_markdown };
    let place = format!("{}:{}", location.position.file.path.as_bstr(), location.position.line);
    let parts = [
        guess_notice(&resolution).map(|notice| markup.strong(&notice)),
        (!signature.is_empty()).then(|| markup.block(language.name(), signature)),
        documentation.as_ref().map(|documentation| markup.prose(documentation)),
        Some(format!(
            "{} {}, at {}",
            kind.name(),
            markup.code(qualified_name),
            markup.code(&place)
        )),
    ];
    let value = parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    let kind = if markup.is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    let range = resolution.origin.as_ref().map(name_range);
    Ok(Some(Hover { contents: Contents::MarkupContent(MarkupContent { kind, value }), range }))
}

fn guess_notice(Resolution { symbols, is_certain, is_cut, .. }: &Resolution) -> Option<String> {
    (!is_certain).then(|| match (symbols.len(), is_cut) {
        (1, false) => "A guess: the only symbol that may be meant.".to_owned(),
        (count, false) => format!("A guess: the likeliest of {count} symbols."),
        (count, true) => format!("A guess: the likeliest of more than {count} symbols."),
    })
}

/// Writes Markdown, or else plain text.
#[derive(Clone, Copy)]
struct Markup {
    is_markdown: bool,
}

impl Markup {
    fn strong(self, text: &str) -> String {
        self.choose(format!("**{text}**"), text)
    }

    fn code(self, text: &str) -> String {
        let fence = fence(text, 1);
        let space = if text.contains('`') { " " } else { "" };
        self.choose(format!("{fence}{space}{text}{space}{fence}"), text)
    }

    fn block(self, language: &str, text: &str) -> String {
        let fence = fence(text, 3);
        self.choose(format!("{fence}{language}\n{text}\n{fence}"), text)
    }

    /// A comment often is Markdown. But outside its code, `List<T>` must not be taken for a tag.
    fn prose(self, text: &str) -> String {
        let mut escaped = String::new();
        let mut is_code = false;
        for character in text.chars() {
            is_code ^= character == '`' && !escaped.ends_with('`');
            escaped.extend((character == '<' && !is_code).then_some('\\'));
            escaped.push(character);
        }
        self.choose(escaped, text)
    }

    fn choose(self, markdown: String, plain: &str) -> String {
        if self.is_markdown { markdown } else { plain.to_owned() }
    }
}

/// More backticks than `text` has in a row.
fn fence(text: &str, min_length: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(min_length.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn source_text_cannot_end_its_markup() {
        let markdown = Markup { is_markdown: true };
        assert_eq!(markdown.code("`a`"), "`` `a` ``");
        assert_eq!(markdown.block("sh", "a ``` b"), "````sh\na ``` b\n````");
        assert_eq!(markdown.prose("Pot<T>, or `Pot<U>` <é>"), "Pot\\<T>, or `Pot<U>` \\<é>");
        assert_eq!(Markup { is_markdown: false }.prose("Pot<T>"), "Pot<T>");
    }
}
