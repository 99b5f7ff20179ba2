//! The search tree as an SVG picture, with the root at the top.

use std::io::Write;

use anyhow::ensure;
use queens_solver::{Square, Step, Tree};

use crate::board::stdout;

/// The chessboard's tree has 2,056.
const MOST_NODES: usize = 2500;

/// The distances between leaves and between rows, and a node's radius.
const ACROSS: usize = 36;
const DOWN: usize = 64;
const RADIUS: usize = 15;
const LEGEND: &str = "green: a solution; red: a dead end";
const LEAST_WIDTH: usize = 280;

#[derive(Default)]
struct Node {
    /// The piece that it adds. The root has none.
    square: Option<Square>,
    parent: usize,
    /// The leaves below it, by their number from the left.
    first_leaf: usize,
    last_leaf: usize,
    colour: Option<&'static str>,
}

impl Node {
    fn centre(&self) -> (usize, usize) {
        let depth = self.square.map_or(0, |square| square.row + 1);
        (ACROSS + (self.first_leaf + self.last_leaf) * ACROSS / 2, DOWN + depth * DOWN)
    }
}

fn nodes(tree: &Tree) -> anyhow::Result<Vec<Node>> {
    let (mut nodes, mut current, mut leaves) = (vec![Node::default()], 0, 0);
    for step in tree.trace() {
        match step {
            Step::Placed(square) => {
                ensure!(
                    nodes.len() <= MOST_NODES,
                    "a picture holds at most {MOST_NODES} nodes: take a board up to 8 wide, or \
                     --place some pieces"
                );
                let (square, parent) = (Some(square), current);
                current = nodes.len();
                nodes.push(Node { square, parent, first_leaf: leaves, ..Node::default() });
            }
            Step::Solved(_) | Step::DeadEnd(_) => {
                let is_solved = matches!(step, Step::Solved(_));
                nodes[current].colour = Some(if is_solved { "#a6e3a1" } else { "#ffb4ad" });
                leaves += 1;
            }
            Step::Removed(_) => {
                nodes[current].last_leaf = leaves - 1;
                current = nodes[current].parent;
            }
            Step::Attacked { .. } | Step::Blocked(_) => {}
        }
    }
    nodes[0].last_leaf = leaves - 1;
    Ok(nodes)
}

pub(super) fn print(tree: &Tree, size: usize) -> anyhow::Result<()> {
    let (nodes, mut out) = (nodes(tree)?, stdout());
    let width = ((nodes[0].last_leaf + 2) * ACROSS).max(LEAST_WIDTH);
    let height = nodes.iter().map(|node| node.centre().1).max().unwrap_or(0) + ACROSS;
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">
<title>The search tree of a board {size} wide</title>
<rect width="{width}" height="{height}" fill="#fff"/>
<text x="{RADIUS}" y="24">{LEGEND}</text>"##
    )?;
    for node in &nodes[1..] {
        let ((x1, y1), (x2, y2)) = (nodes[node.parent].centre(), node.centre());
        writeln!(out, r##"<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="#6b7078"/>"##)?;
    }
    for node in &nodes {
        let ((x, y), fill) = (node.centre(), node.colour.unwrap_or("#f0d9b5"));
        let name = node.square.map_or("start".into(), |square| square.name(size).to_string());
        writeln!(out, r##"<circle cx="{x}" cy="{y}" r="{RADIUS}" fill="{fill}" stroke="#222"/>"##)?;
        writeln!(out, r#"<text x="{x}" y="{}" text-anchor="middle">{name}</text>"#, y + 4)?;
    }
    writeln!(out, "</svg>")?;
    Ok(out.flush()?)
}
