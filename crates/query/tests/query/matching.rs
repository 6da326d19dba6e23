//! Term matchers, by example and against simple models.

use srcdex_query::{Pattern, Query, TermMatcher, parse};

use crate::random_text;

fn matcher(typed: &str) -> TermMatcher {
    let Ok(Query::Match { field, pattern }) = parse(typed) else { panic!("no pattern: {typed}") };
    pattern.matcher(field.is_folded()).unwrap()
}

/// Checks the answer, and that a match keeps the promises that an index prunes by.
#[track_caller]
fn check(matcher: &TermMatcher, label: &str, token: &str, expected: bool) {
    assert_eq!(matcher.matches(token), expected, "{label} on {token:?}");
    let length = token.chars().count();
    let (fewest, most) = matcher.length_bounds();
    let keeps_promises = token.starts_with(matcher.prefix())
        && matcher.required().iter().all(|piece| token.contains(piece))
        && (fewest..=most.unwrap_or(length)).contains(&length);
    assert!(keeps_promises || !expected, "{label} on {token:?}");
}

#[test]
fn examples() {
    for (typed, matching, others) in [
        ("Foo", "foo", "fo food"),
        ("Get*", "get getter", "forget"),
        ("*a?c*", "abc xaécx", "ac"),
        (r"\**", "*", "a"),
        ("Kettle~1", "kettle ketlte kettles ettle", "ektlte"),
        ("[b TO D}", "b cat", "a d"),
        ("{ab TO ad]", "abc ad", "ab ada"),
        ("[* TO b]", "a b", "c"),
        ("/A[B-D]+/", "ab acd", "a abe xab"),
        ("refs:/A[B-D]+/", "AB", "ab"),
        ("/[^A-Z]/", "1 é", "a"),
        ("/[À-Þ]Σ/", "éσ", "eσ"),
        (r"/\W/", "+ é", "a k _"),
        (r"/[\W\d]\D\S\w/", "1a+_", "ka+_ 11+_"),
        ("/^a$/", "^a$", "a"),
        ("/+/", "+", "a"),
        ("/[a-]/", "a -", "b"),
        ("/a{2,3}b{2}c{1,}/", "aabbc aaabbcc", "abbc aaaabbc aabb"),
        ("/\"A.\"()b/", "a.b", "axb"),
        ("/a@/", "a abc", "ba"),
        ("/a|#/", "a", "#"),
        ("/a~bc/", "ac adc abbc", "abc"),
        ("/@lock@&~(@unlock@)/", "spin_lock", "spin_unlock spin"),
        ("/r<1-10>/", "r1 r10 r007", "r0 r11 r"),
        ("/r<01-10>/", "r01 r10", "r1 r001"),
    ] {
        let matcher = matcher(typed);
        matching.split(' ').for_each(|token| check(&matcher, typed, token, true));
        others.split(' ').for_each(|token| check(&matcher, typed, token, false));
    }
}

#[test]
fn facts_for_the_index() {
    for (typed, prefix, required, lengths) in [
        ("ab?c*de", "ab", &["ab", "c", "de"][..], (6, None)),
        ("*lock", "", &["lock"], (4, None)),
        ("/Get(foo|fan).{1,2}bar/", "getf", &["getf", "get", "bar"], (10, Some(11))),
        ("/.*x(ab)+/", "", &["xab"], (3, None)),
        ("kettle~", "", &[], (4, Some(8))),
        ("[2020 TO 2021]", "202", &["202"], (0, None)),
    ] {
        let matcher = matcher(typed);
        assert_eq!((matcher.prefix(), matcher.length_bounds()), (prefix, lengths), "{typed}");
        assert_eq!(matcher.required(), required, "{typed}");
    }
}

/// Every text of up to five of `a`, `b` and `é`.
fn short_tokens() -> Vec<String> {
    let mut tokens = vec![String::new()];
    for index in 0..121 {
        tokens.extend(["a", "b", "é"].map(|c| format!("{}{c}", tokens[index])));
    }
    tokens
}

type Model = Box<dyn Fn(&[char]) -> bool>;

fn random_regex(random: &mut fastrand::Rng, depth: u32) -> (String, Model) {
    if depth == 0 {
        return match random.u8(..6) {
            0 | 1 => ("a".into(), Box::new(|t| t == ['a'])),
            2 => ("é".into(), Box::new(|t| t == ['é'])),
            3 => ("[^a]".into(), Box::new(|t| t.len() == 1 && t != ['a'])),
            4 => ("()".into(), Box::new(|t| t.is_empty())),
            _ => ("@".into(), Box::new(|_| true)),
        };
    }
    let second_depth = random.u32(..depth);
    let (a, is_a) = random_regex(random, depth - 1);
    let (b, is_b) = random_regex(random, second_depth);
    let min = random.u32(..3);
    let extra = random.u32(..2);
    match random.u8(..7) {
        0 => (format!("({a}|{b})"), Box::new(move |t| is_a(t) || is_b(t))),
        1 => (format!("({a}&{b})"), Box::new(move |t| is_a(t) && is_b(t))),
        2 => (format!("(~{a})"), Box::new(move |t| !is_a(t))),
        3 => (format!("({a}{{{min},}})"), Box::new(move |t| repeats(&is_a, t, min, 9))),
        4 => (
            format!("({a}{{{min},{}}})", min + extra),
            Box::new(move |t| repeats(&is_a, t, min, min + extra)),
        ),
        _ => (
            format!("({a}{b})"),
            Box::new(move |t| (0..=t.len()).any(|cut| is_a(&t[..cut]) && is_b(&t[cut..]))),
        ),
    }
}

fn repeats(body: &Model, text: &[char], min: u32, max: u32) -> bool {
    let goes_on = |cut| repeats(body, &text[cut..], min.saturating_sub(1), max - 1);
    text.is_empty() && min == 0
        || max > 0 && (usize::from(min == 0)..=text.len()).any(|n| body(&text[..n]) && goes_on(n))
}

#[test]
fn regexes_agree_with_their_definition() {
    let mut random = fastrand::Rng::with_seed(2);
    let tokens = short_tokens();
    for _ in 0..600 {
        let (regex, model) = random_regex(&mut random, 4);
        let matcher = Pattern::Regex(regex.clone()).matcher(false).unwrap();
        for token in &tokens {
            check(&matcher, &regex, token, model(&token.chars().collect::<Vec<_>>()));
        }
    }
}

#[test]
fn intervals_agree_with_arithmetic() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..60 {
        let low = random.u32(..120);
        let high = random.u32(120..1200);
        let loose = format!("/<{low}-{high:05}>/");
        let fixed = format!("/<{high:05}-{low:05}>/");
        let any_width = matcher(&loose);
        let five_wide = matcher(&fixed);
        for number in 0..1300 {
            let is_inside = (low..=high).contains(&number);
            check(&any_width, &loose, &number.to_string(), is_inside);
            check(&five_wide, &fixed, &format!("{number:05}"), is_inside);
            check(&five_wide, &fixed, &number.to_string(), false);
        }
    }
}

#[test]
fn wildcards_agree_with_regexes() {
    let mut random = fastrand::Rng::with_seed(4);
    let tokens = short_tokens();
    for _ in 0..500 {
        let text = random_text(&mut random, &["a", "é", "*", "?"], 6);
        let regex = Pattern::Regex(text.replace('?', ".").replace('*', "@")).matcher(true).unwrap();
        let wildcard = Pattern::Wildcard(text.clone()).matcher(true).unwrap();
        tokens.iter().for_each(|token| check(&wildcard, &text, token, regex.matches(token)));
    }
}

fn edit_distance(a: &[char], b: &[char]) -> usize {
    let mut table = vec![vec![0; b.len() + 1]; a.len() + 1];
    for (i, j) in (0..=a.len()).flat_map(|i| (0..=b.len()).map(move |j| (i, j))) {
        let mut best = i.max(j);
        if i > 0 && j > 0 {
            best = table[i - 1][j - 1] + usize::from(a[i - 1] != b[j - 1]);
            best = best.min(table[i - 1][j] + 1).min(table[i][j - 1] + 1);
        }
        if i > 1 && j > 1 && (a[i - 1], a[i - 2]) == (b[j - 2], b[j - 1]) {
            best = best.min(table[i - 2][j - 2] + 1);
        }
        table[i][j] = best;
    }
    table[a.len()][b.len()]
}

#[test]
fn fuzzy_terms_agree_with_the_distance_table() {
    let mut random = fastrand::Rng::with_seed(5);
    let tokens = short_tokens();
    let chars = |text: &str| text.chars().collect::<Vec<_>>();
    for _ in 0..300 {
        let term = random_text(&mut random, &["a", "b", "é", "è"], 6);
        let edits = random.u8(..3);
        let matcher = Pattern::Fuzzy { term: term.clone(), edits }.matcher(true).unwrap();
        for token in &tokens {
            let is_near = edit_distance(&chars(&term), &chars(token)) <= usize::from(edits);
            check(&matcher, &term, token, is_near);
        }
    }
}
