//! ripgrep's `--colors`.

use std::str::FromStr;

use anstyle::{Ansi256Color, Color, Effects, RgbColor, Style};

use crate::output::style;

const NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const EFFECTS: [(&str, Effects); 3] =
    [("bold", Effects::BOLD), ("italic", Effects::ITALIC), ("underline", Effects::UNDERLINE)];

#[derive(Clone, Copy)]
enum Part {
    Path,
    Line,
    Column,
    Match,
}

#[derive(Clone, Copy)]
enum Change {
    Clear,
    Foreground(Color),
    Background(Color),
    Effect(Effects, bool),
    Intense(bool),
}

/// One value of the flag, such as `match:fg:blue`.
#[derive(Clone, Copy)]
pub struct ColorSpec(Part, Change);

impl FromStr for ColorSpec {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<ColorSpec, Self::Err> {
        let text = text.to_ascii_lowercase();
        let fields = Vec::from_iter(text.split(':'));
        let part = match fields[0] {
            "path" => Part::Path,
            "line" => Part::Line,
            "column" => Part::Column,
            "match" => Part::Match,
            _ => return Err("start with path, line, column or match"),
        };
        let change = match fields[1..] {
            ["none"] => Some(Change::Clear),
            ["fg", value] => color(value).map(Change::Foreground),
            ["bg", value] => color(value).map(Change::Background),
            ["style", value] => effect(value),
            _ => None,
        };
        let advice =
            "write it as match:none, match:fg:blue, match:bg:0,128,255 or match:style:bold";
        change.map(|change| ColorSpec(part, change)).ok_or(advice)
    }
}

fn color(text: &str) -> Option<Color> {
    if let Some(number) = NAMES.iter().position(|name| *name == text) {
        return Ansi256Color(number as u8).into_ansi().map(Color::Ansi);
    }
    let number = |text: &str| match text.strip_prefix("0x") {
        Some(digits) => u8::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    };
    match text.split(',').map(number).collect::<Option<Vec<u8>>>()?[..] {
        [number] => Some(Ansi256Color(number).into()),
        [red, green, blue] => Some(RgbColor(red, green, blue).into()),
        _ => None,
    }
}

fn effect(text: &str) -> Option<Change> {
    let name = text.strip_prefix("no").unwrap_or(text);
    let is_on = name == text;
    if name == "intense" {
        return Some(Change::Intense(is_on));
    }
    EFFECTS
        .iter()
        .find(|(known, _)| *known == name)
        .map(|(_, effect)| Change::Effect(*effect, is_on))
}

/// The style of each part of a line.
pub struct Palette {
    pub path: Style,
    pub line: Style,
    pub column: Style,
    pub matched: Style,
}

impl Palette {
    pub fn new(specs: &[ColorSpec]) -> Palette {
        let mut styles = [style::PATH, style::NUMBER, Style::new(), style::MATCH];
        let mut are_intense = [false; 4];
        for &ColorSpec(part, change) in specs {
            let style = &mut styles[part as usize];
            match change {
                Change::Clear => {
                    *style = Style::new();
                    are_intense[part as usize] = false;
                }
                Change::Foreground(color) => *style = style.fg_color(Some(color)),
                Change::Background(color) => *style = style.bg_color(Some(color)),
                Change::Effect(effect, is_on) => {
                    *style = style.effects(style.get_effects().set(effect, is_on))
                }
                Change::Intense(is_on) => are_intense[part as usize] = is_on,
            }
        }
        for (style, _) in styles.iter_mut().zip(are_intense).filter(|(_, is_intense)| *is_intense) {
            *style = style
                .fg_color(style.get_fg_color().map(brighter))
                .bg_color(style.get_bg_color().map(brighter));
        }
        let [path, line, column, matched] = styles;
        Palette { path, line, column, matched }
    }
}

fn brighter(color: Color) -> Color {
    match color {
        Color::Ansi(named) => Ansi256Color::from_ansi(named.bright(true)).into(),
        other => other,
    }
}
