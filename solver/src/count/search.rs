//! A depth-first search over a vector of partial boards at a time.
//!
//! A partial board is the open squares of each row still to fill, and a tag that rides with it.
//! Placing a queen clears the squares that it attacks from each later row, so rows can go in any
//! order, and a board dies as soon as any row has no open square.
//!
//! Each depth has a stack of boards, one array per field. A pass takes the top of a stack and
//! places one queen on each board. It packs the boards that have other squares to try back into
//! the stack, and the live children into the next. No branch depends on a single board.

use std::sync::atomic::AtomicBool;

use fearless_simd::prelude::*;

use super::CountError;
use super::lanes::{Lanes, Word, count_true, load, nonzero};
use crate::board::Problem;

/// How a queen in one row attacks another row, as `queen * up | queen >> 1 >> down`.
///
/// Multiplying makes two shifted copies at once. Halving first lets a shift that is less than a
/// lane's width mean no attack at all.
#[derive(Clone, Copy)]
pub(crate) struct Attack {
    up: u64,
    down: u32,
}

impl Attack {
    pub(crate) const NONE: Self = Self { up: 0, down: 63 };

    /// Attacks the squares `up` bits above the queen and `down` below, and if `straight` its own.
    pub(crate) fn new(up: usize, down: usize, straight: bool) -> Self {
        Self {
            up: 1 << up | u64::from(straight || down == 0),
            down: down.checked_sub(1).map_or(Self::NONE.down, |down| down as u32),
        }
    }

    /// The squares that `queen`, a single bit, attacks.
    #[inline(always)]
    pub(crate) fn of(self, queen: u16) -> u16 {
        let queen = u64::from(queen);
        (queen.wrapping_mul(self.up) | queen >> 1 >> self.down) as u16
    }
}

/// The rows that a search fills, numbered in the order in which it fills them.
pub(crate) trait Rows {
    fn len(&self) -> usize;

    /// How a queen in `row` attacks a `later` row.
    fn attack(&self, row: usize, later: usize) -> Attack;

    /// The squares of `row` at which a queen sets its bit in the board's tag.
    fn tagged(&self, row: usize) -> u64;
}

/// A stack of partial boards that have the same rows left to fill.
#[derive(Default)]
pub(crate) struct Boards<W> {
    /// [`Self::ROOM`] words for each row left, and then as many for the tags.
    fields: Vec<W>,
    len: usize,
    /// How the first row left attacks each of the others.
    attacks: Vec<(W, u32)>,
    tagged: W,
    rows: usize,
}

/// Vectors that a pass works on at once, so that one need not wait for its own results.
const WAYS: usize = 2;

impl<W: Word> Boards<W> {
    /// The most boards that a pass takes. The busiest few depths then fit the first-level cache.
    const BATCH: usize = 1024 / size_of::<W>();
    /// A stack gets at most a batch when it has less than one. Vectors overhang its top.
    const ROOM: usize = 2 * Self::BATCH + (WAYS + 1) * 64 / size_of::<W>();

    /// The open squares on each board of the `row`th row left.
    pub(crate) fn row(&self, row: usize) -> &[W] {
        &self.fields[row * Self::ROOM..][..self.len]
    }

    pub(crate) fn tags(&self) -> &[W] {
        self.row(self.rows)
    }

    /// Empties the stack, and sets it up for boards on which the rows before `first` are filled.
    fn reset(&mut self, rows: &impl Rows, first: usize) {
        self.len = 0;
        self.rows = rows.len() - first;
        let words = self.fields.len().max((self.rows + 1) * Self::ROOM);
        self.fields.resize(words, W::default());
        self.attacks.clear();
        self.attacks.extend((first + 1..rows.len()).map(|later| {
            let Attack { up, down } = rows.attack(first, later);
            (W::truncate(up), down.min(8 * size_of::<W>() as u32 - 1))
        }));
        self.tagged = W::truncate(if self.rows > 0 { rows.tagged(first) } else { 0 });
    }

    /// Adds a board, unless it is dead already.
    fn push(&mut self, open: impl Iterator<Item = W>, tag: W) {
        let mut live = true;
        for (row, open) in open.enumerate() {
            self.fields[row * Self::ROOM + self.len] = open;
            live &= open != W::default();
        }
        self.fields[self.rows * Self::ROOM + self.len] = tag;
        self.len += usize::from(live);
    }

    /// Places one queen on each board of the top batch.
    fn pass<L: Lanes>(&mut self, lanes: L, next: &mut Self) {
        // With a constant number of rows a board stays in registers. Otherwise it needs an array,
        // which each pass clears, so that is kept short where it can be.
        macro_rules! by_rows {
            ($($rows:literal)*) => {
                match self.rows {
                    $($rows if const { L::UNROLLED && size_of::<W>() < 8 } => lanes.vectorize(
                        #[inline(always)]
                        || self.pass_of::<L, $rows>(lanes, next, $rows),
                    ),)*
                    rows @ ..=16 => lanes.vectorize(
                        #[inline(always)]
                        || self.pass_of::<L, 16>(lanes, next, rows),
                    ),
                    rows => lanes.vectorize(
                        #[inline(always)]
                        || self.pass_of::<L, { Problem::MAX_SIZE }>(lanes, next, rows),
                    ),
                }
            };
        }
        by_rows!(1 2 3 4 5 6 7 8 9 10);
    }

    #[inline(always)]
    fn pass_of<L: Lanes, const MOST: usize>(&mut self, lanes: L, next: &mut Self, rows: usize) {
        let width = W::Vector::<L>::LEN;
        let zero = W::Vector::<L>::splat(lanes, W::default());
        let fields = &mut self.fields[..(rows + 1) * Self::ROOM];
        let next_fields = &mut next.fields[..rows * Self::ROOM];
        let attacks = &self.attacks[..rows - 1];
        let (tagged, end) = (self.tagged, self.len);
        let (mut kept, mut born) = (end.saturating_sub(Self::BATCH), next.len);
        // Lanes beyond the top get no square to try, so they neither stay nor have children.
        fields[end..][..WAYS * width].fill(W::default());

        let mut children = [[zero; WAYS]; MOST];
        let mut at = kept;
        while at < end {
            assert!(at.max(kept).max(born) <= 2 * Self::BATCH);
            let (mut queens, mut others, mut least) = ([zero; WAYS], [zero; WAYS], [zero; WAYS]);
            for way in 0..WAYS {
                let open = load(lanes, &fields[at + way * width..]);
                others[way] = open & (open - W::from(true));
                queens[way] = open ^ others[way];
                least[way] = open;
            }
            let stays = Packer::new(lanes, others);
            stays.pack(others, &mut fields[kept..]);
            for row in 1..=rows {
                let field = &mut fields[row * Self::ROOM..][..Self::ROOM];
                let mut values = [zero; WAYS];
                for way in 0..WAYS {
                    let (value, queen) = (load(lanes, &field[at + way * width..]), queens[way]);
                    values[way] = value;
                    children[row - 1][way] = if let Some(&(up, down)) = attacks.get(row - 1) {
                        let open = value & !((queen * up) | (queen >> 1 >> down));
                        least[way] = least[way].min(open);
                        open
                    } else {
                        value | (queen & tagged)
                    };
                }
                stays.pack(values, &mut field[kept..]);
            }
            let lives = Packer::new(lanes, least);
            for row in 0..rows {
                lives.pack(children[row], &mut next_fields[row * Self::ROOM + born..]);
            }
            (at, kept, born) = (at + WAYS * width, kept + stays.len, born + lives.len);
        }
        (self.len, next.len) = (kept, born);
    }
}

/// Packs the same choice of lanes out of several fields.
struct Packer<L: Lanes, V: SimdInt<L>> {
    lanes: L,
    /// For each way, the lanes chosen and how many the ways before it have.
    choices: [(V::Mask, usize); WAYS],
    len: usize,
}

impl<L: Lanes, V: SimdInt<L>> Packer<L, V> {
    /// Chooses the lanes that are not zero in `vectors`.
    #[inline(always)]
    fn new(lanes: L, vectors: [V; WAYS]) -> Self {
        let mut choices = [(V::Mask::splat(lanes, false), 0); WAYS];
        let mut len = 0;
        for way in 0..WAYS {
            choices[way] = (nonzero(lanes, vectors[way]), len);
            len += count_true(choices[way].0).min(V::LEN);
        }
        Self { lanes, choices, len }
    }

    #[inline(always)]
    fn pack(&self, vectors: [V; WAYS], to: &mut [V::Element]) {
        let to = &mut to[..WAYS * V::LEN];
        for (way, &(keep, at)) in self.choices.iter().enumerate() {
            self.lanes.pack(vectors[way], keep, &mut to[at..]);
        }
    }
}

/// The stacks of a search, kept for the next one.
#[derive(Default)]
pub(crate) struct Search<W> {
    stacks: Vec<Boards<W>>,
}

impl<W: Word> Search<W> {
    /// Fills the first `depth` of `rows` in every way on each root, given as its open squares and
    /// its tag. Hands `sink` the boards on which each other row still has an open square.
    pub(crate) fn run<L: Lanes>(
        &mut self,
        lanes: L,
        rows: &impl Rows,
        depth: usize,
        roots: impl Iterator<Item = (impl Iterator<Item = W>, W)>,
        stop: &AtomicBool,
        sink: &mut dyn FnMut(&Boards<W>),
    ) -> Result<(), CountError> {
        if self.stacks.len() <= depth {
            self.stacks.resize_with(depth + 1, Boards::default);
        }
        let stacks = &mut self.stacks[..=depth];
        stacks.iter_mut().enumerate().for_each(|(first, stack)| stack.reset(rows, first));
        for (open, tag) in roots {
            stacks[0].push(open, tag);
            drain(lanes, stacks, Boards::<W>::BATCH, stop, sink)?;
        }
        (0..=depth).try_for_each(|first| drain(lanes, &mut stacks[first..], 1, stop, sink))
    }
}

/// Works on the first stack until it has fewer than `floor` boards, and the others less than a batch.
fn drain<L: Lanes, W: Word>(
    lanes: L,
    stacks: &mut [Boards<W>],
    floor: usize,
    stop: &AtomicBool,
    sink: &mut dyn FnMut(&Boards<W>),
) -> Result<(), CountError> {
    let (stack, deeper) = stacks.split_first_mut().expect("a search has a stack for its results");
    while stack.len >= floor {
        CountError::check(stop)?;
        let Some(next) = deeper.first_mut() else {
            sink(stack);
            stack.len = 0;
            break;
        };
        stack.pass(lanes, next);
        if next.len >= Boards::<W>::BATCH {
            drain(lanes, deeper, Boards::<W>::BATCH, stop, sink)?;
        }
    }
    Ok(())
}
