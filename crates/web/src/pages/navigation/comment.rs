//! A doc comment as Markdown, whether it is written in that, for Doxygen or Javadoc, or plainly.

use std::sync::LazyLock;

use regex_automata::meta::Regex;
use srcdex_syntax::Language;

/// A shorter line was broken on purpose, not by wrapping.
const MIN_WRAPPED_LINE: usize = 40;
const MARKDOWN_LANGUAGES: [&str; 8] =
    ["rust", "javascript", "typescript", "tsx", "kotlin", "swift", "dart", "scala"];
/// Their comments are HTML or XML.
const MARKUP_LANGUAGES: [&str; 2] = ["java", "csharp"];
const FENCE: &str = "````";
/// The tags that start a paragraph, with its label.
const SECTIONS: [(&str, &str); 8] = [
    ("brief short details description summary remark remarks par", ""),
    ("return returns result retval rtype", "Returns"),
    ("throw throws exception raise raises", "Throws"),
    ("see sa seealso", "See"),
    ("note attention apiNote implNote implSpec", "Note"),
    ("pre", "Requires"),
    ("post invariant", "Ensures"),
    ("warning deprecated since todo example author version", "*"),
];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The name of a parameter, for Doxygen, Javadoc, Sphinx, kernel-doc and C#.
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"^\s*(?:[\\@]t?param(?:\s*\[[a-z, ]+\])?\s+(?:\{.*?\}\s+)?(\S+)(?:\s+-)?|:param\s+([^:]+):",
        r#"|@([\w.]+):|<(?:type)?param name="([^"]*)">)\s*"#
    ))
});
static SECTION: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^\s*(?:[\\@]([A-Za-z]+)(?:\s+|$)|:([a-z]+):?\s+|<([a-z]+)>)"));
/// Code within a line, in any of these notations.
static INLINE_CODE: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?::[a-z]+:)?(?:``(.+?)``|`([^`]+)`)|\{@(?:code|link|linkplain|literal|value)\s+#?([^}]*)\}",
        r"|(?:\\(?:[pcaeb]|ref|em)|@(?:[pca]|ref))\s+([\w:.*&<>-]*\w(?:\(\))?)",
        r#"|<(?:code|tt|c)>(.*?)</(?:code|tt|c)>|<(?:see|paramref|typeparamref) \w+="([^"]*)"\s*/>"#
    ))
});
static ELEMENT: LazyLock<Regex> = LazyLock::new(|| {
    let names = "p|b|i|em|strong|a|br|ul|ol|li|h[1-6]|para|summary|remarks|returns|(?:type)?param|value|exception";
    regex(&format!(r"(?i)</?(?:{names})(?:\s[^>]*)?/?>"))
});

/// Where `regex` first matches, and the text of its first group that took part.
fn capture<'t>(regex: &Regex, text: &'t str) -> Option<(std::ops::Range<usize>, &'t str)> {
    let mut captures = regex.create_captures();
    regex.captures(text, &mut captures);
    let group = captures.iter().skip(1).flatten().next();
    Some((captures.get_match()?.range(), group.map_or("", |group| &text[group])))
}

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Prose,
    /// A list's item or a tag's paragraph, whose further lines are indented.
    Item,
    Fenced,
    Indented,
}

pub fn to_markdown(comment: &str, language: Language) -> String {
    let writer = Writer {
        is_markdown: MARKDOWN_LANGUAGES.contains(&language.name()),
        is_markup: MARKUP_LANGUAGES.contains(&language.name()),
    };
    let mut out = String::new();
    let mut block = Block::Prose;
    for line in comment.lines() {
        let text = line.trim_start();
        let is_indented = !text.is_empty() && text.len() < line.len();
        if block == Block::Indented && !is_indented && !text.is_empty() {
            out.extend([FENCE, "\n"]);
            block = Block::Prose;
        }
        if block != Block::Indented && is_fence(text) {
            block = if block == Block::Fenced { Block::Prose } else { Block::Fenced };
            out += FENCE;
        } else if matches!(block, Block::Fenced | Block::Indented) {
            out += line;
        } else if let Some(item) = writer.item(line) {
            block = Block::Item;
            out += &item;
        } else if is_indented && block == Block::Prose && !writer.is_markdown && !writer.is_markup {
            block = Block::Indented;
            out.extend([FENCE, "\n", line]);
        } else {
            block = if is_indented { block } else { Block::Prose };
            out += &writer.prose(line);
        }
        out.push('\n');
    }
    out
}

fn is_fence(text: &str) -> bool {
    let command = text.strip_prefix(['\\', '@']).unwrap_or_default();
    let command = command.split('{').next().unwrap_or_default();
    text.starts_with("```")
        || matches!(command, "code" | "endcode" | "verbatim" | "endverbatim")
        || matches!(&text.replace(' ', "")[..], "<pre>" | "</pre>" | "<pre>{@code" | "}</pre>")
}

struct Writer {
    is_markdown: bool,
    is_markup: bool,
}

impl Writer {
    /// A line that starts an item of a list, or a tag's paragraph.
    fn item(&self, line: &str) -> Option<String> {
        if let Some((start, name)) = capture(&PARAMETER, line) {
            return Some(format!("- `{name}` {}", self.inline(&line[start.end..])));
        }
        if let Some((start, tag)) = capture(&SECTION, line)
            && let Some(&(_, label)) =
                SECTIONS.iter().find(|(tags, _)| tags.split(' ').any(|known| known == tag))
        {
            let label = match label {
                "" => String::new(),
                "*" => format!("**{}{}:** ", tag[..1].to_uppercase(), &tag[1..]),
                label => format!("**{label}:** "),
            };
            return Some(format!("\n{label}{}", self.inline(&line[start.end..])));
        }
        let (bullet, text) = line.trim_start().split_once(' ')?;
        let is_number =
            bullet.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u8>().is_ok());
        let indent = &line[..line.len() - line.trim_start().len()];
        (is_number || matches!(bullet, "-" | "*"))
            .then(|| format!("{indent}{bullet} {}", self.inline(text)))
    }

    fn prose(&self, line: &str) -> String {
        let heading =
            line.strip_prefix('#').and_then(|text| text.trim_start_matches('#').strip_prefix(' '));
        match heading {
            // A card has no room for headings.
            Some(title) if self.is_markdown => format!("\n**{title}**\n"),
            _ if self.is_markdown || self.is_markup => self.inline(line),
            _ if line.len() < MIN_WRAPPED_LINE => self.inline(line) + "  ",
            _ => self.inline(line),
        }
    }

    fn inline(&self, mut text: &str) -> String {
        let mut out = String::new();
        while let Some((whole, code)) = capture(&INLINE_CODE, text) {
            out += &self.plain(&text[..whole.start]);
            out += &format!("`` {} ``", code.trim());
            text = &text[whole.end..];
        }
        out + &self.plain(text)
    }

    /// Outside Markdown, `*p` and `__init__` mean what they say.
    fn plain(&self, mut text: &str) -> String {
        if self.is_markdown {
            return text.to_owned();
        }
        let mut out = String::new();
        while self.is_markup
            && let Some(element) = ELEMENT.find(text)
        {
            out += &self.escaped(&text[..element.start()]);
            out += match &text[element.range()].to_ascii_lowercase()[..] {
                "<p>" | "<para>" | "<ul>" | "</ul>" | "<ol>" | "</ol>" => "\n\n",
                "<li>" => "\n- ",
                _ => "",
            };
            text = &text[element.end()..];
        }
        out + &self.escaped(text)
    }

    fn escaped(&self, text: &str) -> String {
        let is_special = |c: char| "\\`*_[]<>#|~=+".contains(c) || c == '&' && !self.is_markup;
        let word = |word: &str| match word.starts_with("http://") || word.starts_with("https://") {
            true => word.to_owned(),
            false => word
                .chars()
                .flat_map(|c| is_special(c).then_some('\\').into_iter().chain([c]))
                .collect(),
        };
        text.split_inclusive(' ').map(word).collect()
    }
}
