//! Solutions that a rotation leaves unchanged, and from them the count up to symmetry.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;

use crate::bits::{bits, low_bits};
use crate::board::{BoardError, check_size};

/// The 2N − 1 diagonals of each kind must fit a 64-bit mask.
const MAX_SIZE: usize = 32;

/// The numbers of N-Queens solutions that a rotation leaves unchanged.
///
/// ```
/// use std::sync::atomic::AtomicBool;
/// use queens_solver::Symmetric;
///
/// let symmetric = Symmetric::count(8, &AtomicBool::new(false))?;
/// assert_eq!((symmetric.half_turn(), symmetric.quarter_turn()), (4, 0));
/// assert_eq!(symmetric.unique(92)?, 12);
/// # Ok::<(), queens_solver::BoardError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetric {
    size: usize,
    half_turn: u64,
    quarter_turn: u64,
}

impl Symmetric {
    /// Counts them on all cores, for an empty board up to 32 wide, unless `stop` is set.
    pub fn count(size: usize, stop: &AtomicBool) -> Result<Self, BoardError> {
        Self::count_on(thread::available_parallelism().map_or(1, usize::from), size, stop)
    }

    /// The same on at most so many threads, of which the caller's is one.
    pub fn count_on(threads: usize, size: usize, stop: &AtomicBool) -> Result<Self, BoardError> {
        check_size(size, MAX_SIZE, "to count its symmetric solutions")?;
        if size < 2 {
            return Ok(Self { size, half_turn: 1, quarter_turn: 1 });
        }
        let start = Taken::start(size);
        let half_turn = start.half_turns_on(threads, stop);
        let quarter_turn = start.quarter_turns();
        if stop.load(Relaxed) {
            return Err(BoardError::Stopped);
        }
        Ok(Self { size, half_turn, quarter_turn })
    }

    /// The solutions that a half turn leaves unchanged, with those that a quarter turn does.
    pub fn half_turn(&self) -> u64 {
        self.half_turn
    }

    /// The solutions that a quarter turn leaves unchanged.
    pub fn quarter_turn(&self) -> u64 {
        self.quarter_turn
    }

    /// The solutions up to rotation and reflection, given the number of all solutions.
    pub fn unique(&self, total: u128) -> Result<u128, BoardError> {
        // Burnside's lemma: the mean, over the eight symmetries, of the solutions that each
        // fixes. A reflection fixes none, unless there is no second queen to attack.
        let reflections = if self.size < 2 { 4 } else { 0 };
        let others = u128::from(self.half_turn + 2 * self.quarter_turn + reflections);
        let possible = total >= self.half_turn.into() && (self.size >= 2 || total == 1);
        match total.checked_add(others) {
            Some(fixed) if possible && fixed.is_multiple_of(8) => Ok(fixed / 8),
            _ => Err(BoardError::ImpossibleTotal { size: self.size, total }),
        }
    }
}

/// The lines taken by a placement that a half turn leaves unchanged.
#[derive(Clone, Copy)]
struct Taken {
    last: usize,
    columns: u64,
    /// Bit `last + column - row`.
    majors: u64,
    /// Bit `column + row`.
    minors: u64,
}

impl Taken {
    /// A queen on a long diagonal would attack its image, so only an odd board's centre has one.
    fn start(size: usize) -> Self {
        let last = size - 1;
        let columns = !low_bits(size) | (size as u64 % 2) << (size / 2);
        Self { last, columns, majors: 1 << last, minors: 1 << last }
    }

    fn open(self, row: usize) -> u64 {
        !(self.columns | self.majors >> (self.last - row) | self.minors >> row)
    }

    /// With a queen here, and its image under a half turn.
    fn with_pair(self, row: usize, column: usize) -> Self {
        let last = self.last;
        let pair = |index: usize, top: usize| 1 << index | 1 << (top - index);
        Self {
            last,
            columns: self.columns | pair(column, last),
            majors: self.majors | pair(last + column - row, 2 * last),
            minors: self.minors | pair(column + row, 2 * last),
        }
    }

    fn children(self, row: usize, within: u64) -> impl Iterator<Item = Self> {
        bits(self.open(row) & within).map(move |column| self.with_pair(row, column))
    }

    fn half_turns_on(self, threads: usize, stop: &AtomicBool) -> u64 {
        let half = self.last.div_ceil(2);
        // The mirror image of each solution has the first queen on the other side.
        let mut starts: Vec<Self> = self.children(half - 1, low_bits(half)).collect();
        let rows = half.saturating_sub(2);
        if half >= 2 {
            starts = starts.iter().flat_map(|start| start.children(rows, u64::MAX)).collect();
        }
        let next = AtomicUsize::new(0);
        let work = || -> u64 {
            let mine = std::iter::from_fn(|| starts.get(next.fetch_add(1, Relaxed)));
            mine.map(|start| start.half_turns(rows, stop)).sum()
        };
        thread::scope(|scope| {
            // Where no thread can be started, this one does it all.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let others: Vec<_> = (1..threads.min(starts.len())).filter_map(spawn).collect();
            let joined = others.into_iter().map(|other| other.join().expect("a count panicked"));
            2 * (work() + joined.sum::<u64>())
        })
    }

    /// The ways to fill the top `rows` rows, from the centre outwards, and so their images too.
    fn half_turns(self, rows: usize, stop: &AtomicBool) -> u64 {
        match rows {
            0 => 1,
            1 => self.open(0).count_ones().into(),
            _ if stop.load(Relaxed) => 0,
            _ => {
                let children = self.children(rows - 1, u64::MAX);
                children.map(|child| child.half_turns(rows - 1, stop)).sum()
            }
        }
    }

    /// Places four queens at a time. They take the same set of rows as of columns.
    fn quarter_turns(self) -> u64 {
        if self.columns == u64::MAX {
            return 1;
        }
        let row = self.columns.trailing_ones() as usize;
        let completions = |column| {
            let pair = self.with_pair(row, column);
            let fits = pair.open(column) >> (self.last - row) & 1 == 1;
            if fits { pair.with_pair(column, self.last - row).quarter_turns() } else { 0 }
        };
        bits(self.open(row)).map(completions).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From N = 0: OEIS A000170 (all), A002562 (unique), A032522 (half) and A033148 (quarter).
    const PUBLISHED: [(u128, u128, u64, u64); 22] = [
        (1, 1, 1, 1),
        (1, 1, 1, 1),
        (0, 0, 0, 0),
        (0, 0, 0, 0),
        (2, 1, 2, 2),
        (10, 2, 2, 2),
        (4, 1, 4, 0),
        (40, 6, 8, 0),
        (92, 12, 4, 0),
        (352, 46, 16, 0),
        (724, 92, 12, 0),
        (2680, 341, 48, 0),
        (14200, 1787, 80, 8),
        (73712, 9233, 136, 8),
        (365596, 45752, 420, 0),
        (2279184, 285053, 1240, 0),
        (14772512, 1846955, 3000, 64),
        (95815104, 11977939, 8152, 128),
        (666090624, 83263591, 18104, 0),
        (4968057848, 621012754, 44184, 0),
        (39029188884, 4878666808, 144620, 480),
        (314666222712, 39333324973, 375664, 704),
    ];

    #[test]
    fn the_counts_are_the_published_ones() {
        for (size, (total, unique, half, quarter)) in PUBLISHED.into_iter().enumerate() {
            let symmetric = Symmetric::count(size, &AtomicBool::new(false)).unwrap();
            let counted = (symmetric.unique(total), symmetric.half_turn, symmetric.quarter_turn);
            assert_eq!(counted, (Ok(unique), half, quarter), "N = {size}");
        }
    }

    #[test]
    fn a_total_that_cannot_be_right_is_refused() {
        for (size, total) in [(8, 91), (8, 96), (1, 9), (0, 0), (12, 0), (8, u128::MAX - 3)] {
            let symmetric = Symmetric::count(size, &AtomicBool::new(false)).unwrap();
            assert_eq!(symmetric.unique(total), Err(BoardError::ImpossibleTotal { size, total }));
        }
    }

    #[test]
    fn a_stopped_count_gives_no_number() {
        assert_eq!(Symmetric::count(32, &AtomicBool::new(true)), Err(BoardError::Stopped));
    }
}
