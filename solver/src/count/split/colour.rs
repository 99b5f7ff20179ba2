//! The rows of one colour, in the order in which they are filled.

use super::halves::{Half, STEPS, Window, width};
use crate::bits::{bits, low_bits};
use crate::count::search::{Attack, Rows};

/// How many of a colour's last rows a join counts in bits. Every colour is padded to that many.
pub(super) const SLICED_ROWS: usize = 4;

/// A queen of a given colour and row stands in columns of one parity, so 16 bits hold its squares.
#[derive(Clone, Copy)]
struct Row {
    number: usize,
    parity: usize,
}

/// One colour of a unit. Its outer rows come first, and then its inner ones.
pub(super) struct Colour {
    /// `None` pads the inner rows to the number that a join needs. Such a row has one open square,
    /// from which a queen attacks nothing and adds nothing to an index.
    rows: Vec<Option<Row>>,
    /// The number of outer rows.
    pub(super) outer: usize,
    pub(super) queens: usize,
    pub(super) inner_width: usize,
    pub(super) window: Window,
    black: bool,
    outer_width: usize,
    all_steps: u16,
}

impl Colour {
    /// White and black, for these white rows. Columns of parity `outer` are the outer ones.
    pub(super) fn both(size: usize, white: u64, outer: usize, window: Window) -> [Self; 2] {
        [(white, false), (white ^ low_bits(size), true)]
            .map(|(rows, black)| Self::new(size, rows, black, outer, window))
    }

    fn new(size: usize, set: u64, black: bool, outer_parity: usize, window: Window) -> Self {
        let first = if (outer_parity == 1) == black { 0x5555_5555 } else { 0xAAAA_AAAA };
        let (outers, inners) = (set & first, set & !first);
        let (outer, queens) = (outers.count_ones() as usize, set.count_ones() as usize);
        let mut rows = Vec::with_capacity(size + SLICED_ROWS);
        rows.extend(bits(outers).map(|number| Some(Row { number, parity: outer_parity })));
        rows.extend((queens..outer + SLICED_ROWS).map(|_| None));
        rows.extend(bits(inners).map(|number| Some(Row { number, parity: 1 - outer_parity })));
        // The nearer two rows are, the more diagonals they share. So boards die soonest if the rows
        // in the middle of the outer ones go first.
        let middle = bits(outers).sum::<usize>();
        let offset = |row: &Option<Row>| row.map(|row| (row.number * outer).abs_diff(middle));
        rows[..outer].sort_by_key(offset);
        rows[outer..].sort_by_key(offset);
        let (outer_width, inner_width) = (width(size, outer_parity), width(size, 1 - outer_parity));
        let all_steps = STEPS[..inner_width].iter().sum();
        // Padding would put queens into the sets that are held against the window.
        let window = if rows.len() == queens { window } else { Window::ALL };
        Self { rows, outer, queens, inner_width, window, black, outer_width, all_steps }
    }

    /// The open squares of each row, when white's outer queens take the columns `outer`.
    pub(super) fn root(&self, outer: &Half) -> impl Iterator<Item = u16> {
        let outer = self.share(outer.set, self.outer_width);
        (0..self.len()).map(move |row| if row < self.outer { outer } else { self.open(row) })
    }

    pub(super) fn row_numbers(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().flatten().map(|row| row.number)
    }

    /// The squares of an inner row.
    pub(super) fn open(&self, row: usize) -> u16 {
        self.rows[row].map_or(1, |_| low_bits(self.inner_width) as u16)
    }

    /// The index of this colour's inner columns, when white's are `inner`.
    #[inline(always)]
    pub(super) fn index(&self, inner: &Half) -> usize {
        usize::from(if self.black { self.all_steps - inner.index } else { inner.index })
    }

    /// The tag that a search gives this colour's inner columns, when white's are `inner`.
    pub(super) fn tag(&self, inner: &Half) -> usize {
        usize::from(self.share(inner.set, self.inner_width)) & low_bits(self.tag_bits()) as usize
    }

    /// The sets all have the same size, so the other columns imply the last.
    pub(super) fn tag_bits(&self) -> usize {
        self.inner_width.saturating_sub(1)
    }

    fn share(&self, whites: u16, width: usize) -> u16 {
        if self.black { whites ^ low_bits(width) as u16 } else { whites }
    }
}

impl Rows for Colour {
    fn len(&self) -> usize {
        self.rows.len()
    }

    fn attack(&self, row: usize, later: usize) -> Attack {
        let (Some(from), Some(to)) = (self.rows[row], self.rows[later]) else {
            return Attack::NONE;
        };
        // Column 2j + from.parity ± distance is bit j ± (distance ± lean) / 2 of the other row.
        let distance = from.number.abs_diff(to.number);
        let up = (distance + from.parity - to.parity) / 2;
        Attack::new(up, distance - up, from.parity == to.parity)
    }

    fn tagged(&self, _: usize) -> u64 {
        0
    }
}

/// A colour whose search tags each placement with its inner columns. All squares are shifted up,
/// to leave the low bits of a tag to the number of the root.
pub(super) struct Tagged<'a> {
    pub(super) colour: &'a Colour,
    pub(super) shift: usize,
}

impl Rows for Tagged<'_> {
    fn len(&self) -> usize {
        self.colour.len()
    }

    fn attack(&self, row: usize, later: usize) -> Attack {
        self.colour.attack(row, later)
    }

    fn tagged(&self, row: usize) -> u64 {
        let is_inner = row >= self.colour.outer && self.colour.rows[row].is_some();
        if is_inner { low_bits(self.colour.tag_bits()) << self.shift } else { 0 }
    }
}
