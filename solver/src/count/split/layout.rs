//! Lays a unit out for counting: which columns are outer, and how each colour is counted.

use std::sync::atomic::AtomicBool;

use super::colour::Colour;
use super::cost::Cost;
use super::halves::{Half, Halves, Window, place};
use super::tactics::Tactics;
use crate::Route;
use crate::bits::low_bits;

/// A unit to count, and how to count it.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub(super) size: usize,
    /// The rows whose queens stand on white.
    pub(super) white: u64,
    pub(super) route: Route,
    pub(super) tactics: Tactics,
    pub(super) stop: &'a AtomicBool,
}

/// A unit made ready for counting. Column sets are always white's, and black has the rest.
pub(super) struct Layout<'a> {
    pub(super) request: Request<'a>,
    pub(super) sparser: Colour,
    pub(super) fuller: Colour,
    pub(super) join_fuller: bool,
    /// A solution counts only if its white columns have this place in the order, or a later one.
    pub(super) limit: u32,
    /// It counts twice if their place is later than this.
    pub(super) last_single: u32,
    /// The outer sets that have any weight.
    pub(super) outers: Vec<Half>,
    /// Every inner set of the right size.
    pub(super) inners: &'a [Half],
}

impl<'a> Layout<'a> {
    pub(super) fn new(request: Request<'a>, halves: &'a mut Halves) -> Self {
        let place = place_of(request.size, request.white);
        Self::weighing(request, halves, place, place)
    }

    /// The layout in which every solution counts once, whatever transposition makes of it.
    pub(super) fn unweighted(request: Request<'a>, halves: &'a mut Halves) -> Self {
        Self::weighing(request, halves, 0, u32::MAX)
    }

    fn weighing(
        request: Request<'a>,
        halves: &'a mut Halves,
        limit: u32,
        last_single: u32,
    ) -> Self {
        let size = request.size;
        let Sides { white, outer, sparser, fuller, join_fuller, .. } =
            Sides::choose(request, limit);
        // A white queen's column has the parity of its row.
        let members = [0, 1].map(|parity| Half::of(size, parity, white).set.count_ones() as usize);
        let columns = halves.with(size, members);
        let inners = columns[1 - outer];
        let latest =
            [0, 1].map(|key| inners.iter().fold(0, |most, inner| inner.keys[key].max(most)));
        let counts = |outer: &&Half| outer.images(size) > 0 && place(outer.keys, latest) >= limit;
        let outers = columns[outer].iter().filter(counts).copied().collect();
        let join_fuller = request.tactics.join_fuller.unwrap_or(join_fuller);
        Self { request, sparser, fuller, join_fuller, limit, last_single, outers, inners }
    }
}

fn place_of(size: usize, set: u64) -> u32 {
    place(Half::of(size, 0, set).keys, Half::of(size, 1, set).keys)
}

/// One choice of the outer columns, and what it is expected to cost.
struct Sides {
    white: u64,
    /// The parity of the outer columns.
    outer: usize,
    sparser: Colour,
    fuller: Colour,
    join_fuller: bool,
    cost: f32,
}

impl Sides {
    /// The columns of either parity can be outer. The main route takes the quicker of the two.
    fn choose(Request { size, white, route, .. }: Request, limit: u32) -> Self {
        if size % 2 == 1 {
            // The order goes by the odd columns first, so more of their sets have no weight.
            return Self::new(size, white, usize::from(route == Route::Main), Window::ALL);
        }
        // The left-right mirror swaps the parities and the colours, and keeps every weight. So the
        // even columns are outer either way, and the window is always on the odd ones.
        let window = Window::of_odd_columns(size, limit);
        let [own, mirrored] =
            [white, white ^ low_bits(size)].map(|white| Self::new(size, white, 0, window));
        if (own.cost <= mirrored.cost) == (route == Route::Main) { own } else { mirrored }
    }

    fn new(size: usize, white: u64, outer: usize, window: Window) -> Self {
        let [mut sparser, mut fuller] = Colour::both(size, white, outer, window);
        if sparser.queens > fuller.queens {
            (sparser, fuller) = (fuller, sparser);
        }
        let Cost { search, join } = Cost::of(&fuller, size);
        let cost = Cost::of(&sparser, size).join + search.min(join);
        Self { white, outer, sparser, fuller, join_fuller: join < search, cost }
    }
}
