//! Reflowing a doc comment for a box of any width.

/// A shorter line was broken on purpose, not by wrapping.
const MIN_WRAPPED_LINE: usize = 40;

/// Joins the lines that only the source's margin broke. Lists, tags and examples keep theirs.
pub fn reflowed(comment: &str) -> String {
    let mut text = String::new();
    let mut is_wrapped = false;
    let mut is_fenced = false;
    for line in comment.lines() {
        is_fenced ^= ["```", "\\code", "\\endcode", "@code", "@endcode"]
            .iter()
            .any(|fence| line.trim_start().starts_with(fence));
        let is_prose = !is_fenced
            && (line.starts_with(|c: char| c.is_alphabetic() || "'\"(".contains(c))
                || ["\\p ", "\\c ", "\\a "].iter().any(|word| line.starts_with(word)));
        if !text.is_empty() {
            text.push(if is_wrapped && is_prose { ' ' } else { '\n' });
        }
        text.push_str(line);
        is_wrapped = line.len() >= MIN_WRAPPED_LINE
            && !line.starts_with([' ', '\t'])
            && !line.ends_with(':');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_running_prose_is_joined() {
        let full = "Heats the water in the kettle until it boils";
        assert_eq!(
            reflowed(&format!("{full}\nover.\n\n{full}")),
            format!("{full} over.\n\n{full}")
        );
        for kept in ["- a list", "@param pot", "  boil(pot);", "```\nboil(pot);\n```"] {
            assert_eq!(reflowed(&format!("{full}\n{kept}")), format!("{full}\n{kept}"));
        }
        assert_eq!(reflowed("Heats.\nThen pours."), "Heats.\nThen pours.");
    }
}
