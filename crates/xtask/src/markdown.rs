//! Markdown tables, printed a row at a time so that a long task shows its progress.

/// Starts a table with `titles` such as `"Step | Time"`. All columns but the first hold figures.
pub fn print_header(titles: &str) {
    println!("\n| {titles} |\n|---|{}", "---:|".repeat(titles.matches('|').count()));
}

/// Prints a row of values that implement `Display`.
macro_rules! row {
    ($($cell:expr),+ $(,)?) => { $crate::markdown::print_row(&[$($cell.to_string()),+]) };
}
pub(crate) use row;

pub fn print_row(cells: &[String]) {
    println!("| {} |", cells.join(" | ").trim_end());
}

/// `text` as code in a table cell.
pub fn code(text: &str) -> String {
    let text = text.replace('|', r"\|");
    if text.contains('`') { format!("`` {text} ``") } else { format!("`{text}`") }
}

pub fn duration(seconds: f64) -> String {
    if seconds < 1.0 { figure(seconds * 1e3) + " ms" } else { figure(seconds) + " s" }
}

/// The median, the tail and the worst of many times.
pub fn latencies(times: &mut [f64]) -> String {
    let Some(last) = times.len().checked_sub(1) else { return "no times".to_owned() };
    times.sort_by(f64::total_cmp);
    let [middle, tail, worst] = [50, 99, 100].map(|percent| duration(times[last * percent / 100]));
    format!("median {middle}, 99th percentile {tail}, slowest {worst}")
}

pub fn megabytes(bytes: u64) -> String {
    figure(bytes as f64 / 1e6) + " MB"
}

pub fn ratio(value: f64) -> String {
    figure(value) + "x"
}

/// `part` as a unit fraction of `whole`, such as `1/55.0`.
pub fn fraction(part: f64, whole: f64) -> String {
    format!("1/{}", figure(whole / part))
}

/// About three significant digits.
fn figure(value: f64) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$}")
}
