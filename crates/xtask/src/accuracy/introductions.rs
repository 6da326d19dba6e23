//! The names that lines of LLVM IR and TableGen plainly introduce. Ctags knows neither language.

use super::source::{Source, Tag};

/// The introduced names, each with its keyword as its kind. `None` for another kind of file.
pub fn find(source: &Source) -> Option<Vec<Tag>> {
    let introduced = match source.path.extension()?.to_str()? {
        "ll" => in_ir,
        "td" => in_tablegen,
        _ => return None,
    };
    let tags = source.lines().zip(1..).filter_map(|(line, number)| {
        let line = String::from_utf8_lossy(line);
        introduced(&line).map(|(keyword, name)| Tag::new(number, name, keyword, None))
    });
    Some(tags.collect())
}

fn in_ir(line: &str) -> Option<(&'static str, &str)> {
    let (_, rest) = line.strip_prefix("define ")?.split_once('@')?;
    let (name, _) = match rest.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => rest.split_once(['(', ' ', '\t'])?,
    };
    (!name.is_empty()).then_some(("define", name))
}

/// A name that is pasted together, as in `def ADD # size`, is not plain.
fn in_tablegen(line: &str) -> Option<(&'static str, &str)> {
    let (first, rest) = line.trim_start().split_once([' ', '\t'])?;
    let keyword = ["def", "class"].into_iter().find(|keyword| *keyword == first)?;
    let rest = rest.trim_start();
    let after = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let name = &rest[..rest.len() - after.len()];
    let ends = after.trim_start().chars().next().is_none_or(|next| ":;{</".contains(next));
    (ends && !name.is_empty()).then_some((keyword, name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_plain_names() {
        assert_eq!(in_ir("define i32 @a.b(ptr @c) {"), Some(("define", "a.b")));
        assert_eq!(in_ir("define void @\"a (b)\"() {"), Some(("define", "a (b)")));
        assert_eq!(in_ir("; define void @a() {"), None);
        assert_eq!(in_tablegen("  def R0 : Reg<0>;"), Some(("def", "R0")));
        assert_eq!(in_tablegen("class Reg<int n> {"), Some(("class", "Reg")));
        assert_eq!(in_tablegen("def R # n : Reg<n>;"), None);
        assert_eq!(in_tablegen("def : Pat<a, b>;"), None);
    }
}
