//! The layout of a call tree as boxes and arrows: a column for each level, and a row for each leaf.

use super::calls::Node;

/// In pixels. Labels are in a monospaced font of 12, whose letters are at most this wide.
const CHAR_WIDTH: f32 = 7.4;
const PADDING: usize = 10;
const BOX_HEIGHT: usize = 26;
const ROW_HEIGHT: usize = 34;
const COLUMN_GAP: usize = 52;
const MARGIN: usize = 4;
/// A longer label loses its qualifiers, and then its middle.
const MAX_LABEL_CHARS: usize = 34;
/// Beyond this many children of a node, only the open ones are drawn.
const MAX_CHILDREN: usize = 12;

/// For `templates/navigation/diagram.html`.
pub struct Diagram {
    pub width: usize,
    pub height: usize,
    pub shapes: Vec<Shape>,
    /// Each path, and whether it is certain. They run from the caller to the callee.
    pub arrows: Vec<(String, bool)>,
}

/// A box. The first is the root.
pub struct Shape {
    pub label: String,
    pub title: String,
    /// Empty if it is not a link.
    pub href: String,
    pub class: &'static str,
    pub x: usize,
    pub y: usize,
    pub width: usize,
    level: usize,
    parent: usize,
}

impl Shape {
    fn new(title: &str, href: &str, class: &'static str, parent: usize, level: usize) -> Shape {
        let label = shortened(title);
        // Letters from U+2E80 on are mostly twice as wide.
        let letters: usize = label.chars().map(|c| 1 + usize::from(c >= '\u{2e80}')).sum();
        let width = (letters as f32 * CHAR_WIDTH) as usize + 2 * PADDING;
        let title = title.to_owned();
        let href = href.to_owned();
        Shape { label, title, href, class, x: 0, y: 0, width, level, parent }
    }

    pub fn height(&self) -> usize {
        BOX_HEIGHT
    }

    pub fn text_x(&self) -> usize {
        self.x + PADDING
    }

    pub fn middle(&self) -> usize {
        self.y + BOX_HEIGHT / 2
    }
}

fn shortened(mut name: &str) -> String {
    while name.chars().count() > MAX_LABEL_CHARS
        && let Some((_, inner)) = name.split_once("::")
    {
        name = inner;
    }
    let letters: Vec<char> = name.chars().collect();
    let half = MAX_LABEL_CHARS / 2;
    match letters.len() {
        ..=MAX_LABEL_CHARS => name.to_owned(),
        count => letters[..half - 1].iter().chain(&['…']).chain(&letters[count - half..]).collect(),
    }
}

impl Diagram {
    /// The root is on the left either way, where a narrow screen shows it.
    pub fn new(root: &str, nodes: &[Node], are_callers: bool) -> Diagram {
        let mut shapes = vec![Shape::new(root, "", "root", 0, 0)];
        let mut rows = 0;
        stack(&mut shapes, nodes, &mut rows);
        let mut columns = vec![MARGIN];
        for level in 0.. {
            let widths =
                shapes.iter().filter(|shape| shape.level == level).map(|shape| shape.width);
            let Some(widest) = widths.max() else { break };
            columns.push(columns[level] + widest + COLUMN_GAP);
        }
        shapes.iter_mut().for_each(|shape| shape.x = columns[shape.level]);
        let arrow = |child: &Shape| {
            let parent = &shapes[child.parent];
            // An arrow runs straight past the wider boxes of its column, and bends in the gap.
            let edge = parent.x + parent.width;
            let start = child.x - COLUMN_GAP + PADDING;
            let end = child.x;
            let bend = start.midpoint(end);
            let from = parent.middle();
            let to = child.middle();
            let path = match are_callers {
                true => format!("M{end} {to}C{bend} {to} {bend} {from} {start} {from}H{edge}"),
                false => {
                    let tip = end - PADDING;
                    let bend = start.midpoint(tip);
                    format!("M{edge} {from}H{start}C{bend} {from} {bend} {to} {tip} {to}H{end}")
                }
            };
            (path, child.class != "guess")
        };
        Diagram {
            width: columns[columns.len() - 1] - COLUMN_GAP + MARGIN,
            height: rows * ROW_HEIGHT - (ROW_HEIGHT - BOX_HEIGHT) + 2 * MARGIN,
            arrows: shapes[1..].iter().map(arrow).collect(),
            shapes,
        }
    }
}

/// Adds `nodes` below the last shape, and puts that halfway between the first and last of them.
fn stack(shapes: &mut Vec<Shape>, nodes: &[Node], rows: &mut usize) {
    let parent = shapes.len() - 1;
    let level = shapes[parent].level + 1;
    let mut children = Vec::new();
    let is_drawn =
        |&(position, node): &(usize, &Node)| position < MAX_CHILDREN || !node.children.is_empty();
    for (_, node) in nodes.iter().enumerate().filter(is_drawn) {
        children.push(shapes.len());
        let class = if node.is_certain { "" } else { "guess" };
        shapes.push(Shape::new(&node.label, &node.href, class, parent, level));
        stack(shapes, &node.children, rows);
    }
    if let omitted @ 1.. = nodes.len() - children.len() {
        children.push(shapes.len());
        shapes.push(Shape::new(&format!("and {omitted} more"), "", "rest", parent, level));
        stack(shapes, &[], rows);
    }
    shapes[parent].y = match children.first().zip(children.last()) {
        Some((&first, &last)) => shapes[first].y.midpoint(shapes[last].y),
        None => MARGIN + std::mem::replace(rows, *rows + 1) * ROW_HEIGHT,
    };
}
