//! Guesses what each way to count a colour would cost. A bad guess loses time and nothing else.
//!
//! The unit is a CPU cycle for each outer set. The constants were fitted to counts of the work done
//! on random units of N = 19 to 30, with AVX-512.

use super::colour::{Colour, SLICED_ROWS};

pub(super) struct Cost {
    pub(super) search: f32,
    pub(super) join: f32,
}

impl Cost {
    pub(super) fn of(colour: &Colour, size: usize) -> Self {
        let mut rows = [0; 32];
        let rows = &mut rows[..colour.queens];
        rows.iter_mut().zip(colour.row_numbers()).for_each(|(row, number)| *row = number);
        let (outer, inner) = (colour.outer, colour.queens - colour.outer);

        let squares = |row: usize| (row + 1) as f32 * unattacked(size, rows[row], &rows[..row]);
        let mut boards: f32 = (0..outer).map(squares).product();
        let mut search = 12.0 * boards;
        // A join walks `endings` ways to fill the last rows after each of `starts`.
        let (mut starts, mut endings, mut listed) = (1.0, 1.0, boards);
        for placed in 0..inner {
            let (row, columns) = (outer + placed, (colour.inner_width - placed) as f32);
            boards *= columns * unattacked(size, rows[row], &rows[..row]);
            search += 0.08 * boards * (2 * (inner - placed) + 1) as f32;
            let ways = columns * unattacked(size, rows[row], &rows[outer..row]);
            if inner - placed > SLICED_ROWS {
                (starts, listed) = (starts * ways, boards);
            } else {
                endings *= ways * if placed + 1 == inner { colour.window.share() } else { 1.0 };
            }
        }
        // The longest strip is about twice the mean.
        let blocks = (listed / starts / 7.5 + 0.5).max(1.0);
        let walk = 2000.0 + 800.0 * blocks + endings * (2.4 + 1.1 * blocks);
        Self { search: search + 1.2 * boards, join: 0.02 * starts * walk }
    }
}

/// The chance that queens in the `earlier` rows leave both diagonals of a square in `row` free.
fn unattacked(size: usize, row: usize, earlier: &[usize]) -> f32 {
    // Rows d apart share N − d diagonals in each direction, of which half have this colour.
    let shared: usize = earlier.iter().map(|&other| size - row.abs_diff(other)).sum();
    (1.0 - 2.24 * shared as f32 / (size * size) as f32).max(0.02).powi(2)
}
