//! Uses all that the first release (76f7320) exports, so a change that would break a program written
//! against it stops this file from compiling. The compiler is the test, and nothing here runs.
//!
//! Never change a line to make it compile. What a later release adds belongs in a file of its own.

#![expect(dead_code, reason = "the compiler is the test")]
#![expect(clippy::type_complexity, reason = "each signature is spelled out")]

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io::{self, BufRead, Empty, Write};
use std::iter::FusedIterator;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::str::FromStr;
use std::sync::atomic::AtomicBool;

use num_bigint::BigUint;
use queens_solver::notation::{Entry, Format, ReadError, Reader, WriteError, write_svg};
use queens_solver::{
    Board, BoardError, Conflict, CountError, Counter, Direction, Fingerprint, Found, Kernel, Line,
    Method, Piece, Plan, PlanError, Problem, Route, Sample, SelfTestFailed, Solutions, Square,
    Step, Symmetric, TooWide, Trace, Tree, Unit, UnknownKernel, UnknownRoute, UnsupportedKernel,
    unique_rooks,
};

/// Compiles only if each of the types meets the bounds.
macro_rules! implement {
    ([$($type:ty),+]: $($bounds:tt)+) => {{
        fn check<T: $($bounds)+>() {}
        $(check::<$type>();)+
    }};
}

/// A type loses these when a private field does, with no change to any signature.
trait AutoTraits: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}
impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> AutoTraits for T {}

trait Value: AutoTraits + Clone + Debug + Eq {}
impl<T: AutoTraits + Clone + Debug + Eq> Value for T {}

fn traits() {
    implement!([Board, Problem]: Value + Hash);
    implement!([Entry, Found, Step]: Value);
    implement!([Conflict, Plan]: Value + Display);
    implement!([Symmetric, Unit]: Value + Copy);
    implement!([Line, Square]: Value + Copy + Hash + Ord);
    implement!([Direction, Format, Kernel, Method, Piece]: Value + Copy + Hash + Display);
    implement!([Fingerprint, Route]: Value + Copy + Hash + Ord + Display);
    implement!([Piece]: Default);
    implement!([Sample]: AutoTraits + Copy + Debug + PartialEq);
    implement!([Trace, Tree]: AutoTraits + Clone + Debug);
    implement!([Counter]: Send + Unpin + Debug);

    implement!([Solutions]: AutoTraits + Debug + FusedIterator<Item = Board>);
    implement!([Trace]: Iterator<Item = Step>);
    implement!([Reader<Empty>]: Send + Sync + Unpin + Debug + Iterator<Item = Result<Entry, ReadError>>);
    implement!([Reader<()>]: Debug);

    implement!([Kernel]: FromStr<Err = UnknownKernel>);
    implement!([Plan]: FromStr<Err = PlanError>);
    implement!([Route]: FromStr<Err = UnknownRoute>);

    implement!([SelfTestFailed, UnknownKernel, UnknownRoute, UnsupportedKernel]: Value + Error);
    implement!([CountError, TooWide]: Value + Copy + Error);
    implement!([BoardError]: Value + Error + From<PlanError>);
    implement!([PlanError]: Value + Error + From<TooWide>);
    implement!([ReadError, WriteError]: Send + Sync + Unpin + Error + From<io::Error>);
}

const CONSTANTS: (usize, usize, &[Format]) = (Board::MAX_SIZE, Problem::MAX_SIZE, Format::ALL);

fn boards() {
    let _: fn(usize) -> Result<Board, BoardError> = Board::new;
    let _: fn(&Board) -> usize = Board::size;
    let _: fn(&Board) -> Vec<Vec<u8>> = Board::rows;
    let _: [fn(&Board, Square) -> bool; 2] = [Board::has_piece, Board::is_blocked];
    let _: [fn(&Board) -> bool; 2] = [Board::is_constrained, Board::has_blocks];
    let _: fn(&mut Board, Square) -> Result<(), BoardError> = Board::toggle;
    let _: fn(&mut Board, Line) = Board::block_line;
    let _: fn(&Board) -> Result<Problem, TooWide> = Board::problem;
    let _: fn(&Board, Line) -> bool = Board::has_conflict_on;
    let _: fn(&Board, Direction) -> bool = Board::has_conflict_along;
    let _: [fn(&Board, Piece) -> bool; 2] = [Board::has_conflict, Board::is_solution];
    let _: fn(&Conflict) -> Option<Line> = Conflict::line;
    let _: fn(&Conflict) -> &[Square] = Conflict::squares;
    let _: fn(usize, usize) -> Square = Square::new;
    let _: fn(&str, usize) -> Result<Square, BoardError> = Square::from_name;
    let _: fn(Piece) -> &'static [Direction] = Piece::directions;
    let _: fn(Piece, Square, Square) -> bool = Piece::attacks;
    let _: fn(Direction, Square) -> Line = Direction::line_through;
    let _: fn(Line) -> Direction = Line::direction;
    let _: fn(Line, Square) -> bool = Line::contains;
}

fn searches() {
    let _: fn(&Board, Piece, &AtomicBool) -> Result<Found, BoardError> = Board::find;
    let _: fn(&Board, Piece, &AtomicBool) -> Result<BigUint, BoardError> = Board::count;
    let _: fn(&Board, Piece) -> Result<Solutions, BoardError> = Board::solutions;
    let _: fn(&Board, Piece) -> Result<Solutions, BoardError> = Board::unique_solutions;
    let _: fn(&Board, Piece) -> Result<Tree, BoardError> = Board::tree;
    let _: fn(&Tree, &AtomicBool) -> Result<Vec<BigUint>, BoardError> = Tree::nodes;
    let _: fn(&Tree) -> f64 = Tree::estimated_nodes;
    let _: fn(&Tree) -> Trace<'_> = Tree::trace;
    let _: fn(usize, &AtomicBool) -> Result<BigUint, BoardError> = unique_rooks;
    let _: fn(usize, &AtomicBool) -> Result<Symmetric, BoardError> = Symmetric::count;
    let _: [fn(&Symmetric) -> u64; 2] = [Symmetric::half_turn, Symmetric::quarter_turn];
    let _: fn(&Symmetric, u128) -> Result<u128, BoardError> = Symmetric::unique;
}

fn counting() {
    let _: fn(usize) -> Result<Problem, TooWide> = Problem::empty;
    let _: fn(Vec<u64>) -> Result<Problem, TooWide> = Problem::from_rows;
    let _: fn(&Problem) -> usize = Problem::size;
    let _: fn(&Problem) -> &[u64] = Problem::rows;
    let _: fn(&Problem) -> bool = Problem::is_constrained;
    let _: [fn(Problem) -> Result<Plan, PlanError>; 2] = [Plan::new, Plan::split];
    let _: fn(Problem, Option<usize>) -> Result<Plan, PlanError> = Plan::prefix;
    let _: fn(Plan, Range<u64>) -> Plan = Plan::with_ids;
    let _: fn(&Plan) -> &Problem = Plan::problem;
    let _: fn(&Plan) -> Method = Plan::method;
    let _: fn(&Plan) -> Option<&[usize]> = Plan::prefix_rows;
    let _: fn(&Plan, u64) -> Vec<(usize, usize)> = Plan::queens;
    let _: fn(&Plan) -> Option<Range<u64>> = Plan::ids;
    let _: fn(&Plan) -> Fingerprint = Plan::fingerprint;
    let _: fn(&Plan) -> u64 = Plan::slots;
    let _: fn(u64) -> Fingerprint = Fingerprint::from_bits;
    let _: fn(Fingerprint) -> u64 = Fingerprint::to_bits;
    let _: fn() -> Kernel = Kernel::best;
    let _: fn() -> Vec<Kernel> = Kernel::available;
    let _: fn(Kernel) -> Result<Counter, UnsupportedKernel> = Counter::new;
    let _: fn(&Counter) -> Kernel = Counter::kernel;
    let _: fn(&mut Counter) -> Result<(), SelfTestFailed> = Counter::self_test;
    let _: fn(&mut Counter, &Plan, Route, &[u64], &AtomicBool) -> Result<Vec<u64>, CountError> =
        Counter::values;
    let _: fn(&mut Counter, &Plan, u64, f64, u64, &AtomicBool) -> Result<Sample, CountError> =
        Counter::sample;
}

/// A caller's type meets the bounds that the release asked for, and no others.
fn generic_arguments<Row, Squares, In, Out>()
where
    Row: AsRef<[u8]>,
    Squares: IntoIterator<Item = Square, IntoIter: Clone>,
    In: BufRead,
    Out: Write,
{
    let _: fn(&[Row]) -> Result<Board, BoardError> = Board::from_rows;
    let _: [fn(&mut Board, Squares) -> Result<(), BoardError>; 2] = [Board::place, Board::block];
    let _: fn(In) -> Reader<In> = Reader::<In>::new;
    let _: fn(Reader<In>, Option<usize>) -> Reader<In> = Reader::with_size;
    let _: fn(Reader<In>, Option<usize>) -> Reader<In> = Reader::with_diagonals;
    let _: fn(&mut Reader<In>) -> Vec<String> = Reader::take_notes;
    let _: fn(&mut Reader<In>) -> Option<Result<Entry, ReadError>> = Reader::next;
    let _: fn(Format) -> &'static str = Format::name;
    let _: fn(Format, usize) -> Result<(), WriteError> = Format::check_size;
    let _: fn(Format, &Board, Piece, &mut Out) -> Result<(), WriteError> = Format::write;
    let _: fn(&[Board], Piece, &mut Out) -> Result<(), WriteError> = write_svg;
}

/// The auto traits of an `impl Trait` show through it.
fn opaque_results(
    board: &Board,
    plan: &Plan,
) -> (
    impl ExactSizeIterator<Item = Square> + Clone + Send + Sync,
    impl Iterator<Item = Conflict> + Send + Sync,
    impl Iterator<Item = Unit> + Send + Sync,
    impl Display + AutoTraits + 'static,
) {
    let name = Square::new(0, 0).name(1_usize);
    (board.pieces(), board.conflicts(Piece::Queen), plan.units(0..1_u64), name)
}

/// Callers may build these, and match them with no `_`, so they can gain no field or variant.
fn closed_types(direction: Direction, line: Line, route: Route, step: Step, board: Board) {
    let _ = (Square { row: 0_usize, column: 0_usize }, Unit { slot: 0_u64, id: 0_u64 });
    let (Route::Main | Route::Other) = route;
    match direction {
        Direction::Row | Direction::Column | Direction::MajorDiagonal => {}
        Direction::MinorDiagonal => {}
    }
    let _: [fn(usize) -> Line; 3] = [Line::Row, Line::Column, Line::MinorDiagonal];
    let _: fn(isize) -> Line = Line::MajorDiagonal;
    let (Line::Row(_) | Line::Column(_) | Line::MajorDiagonal(_) | Line::MinorDiagonal(_)) = line;
    let _: [fn(Square) -> Step; 3] = [Step::Placed, Step::Blocked, Step::Removed];
    let _ = [Step::DeadEnd(0_usize), Step::Solved(board)];
    let _ = |square: Square, by: Square, along: Direction| Step::Attacked { square, by, along };
    match step {
        Step::Placed(_) | Step::Attacked { .. } | Step::Blocked(_) | Step::Removed(_) => {}
        Step::DeadEnd(_) | Step::Solved(_) => {}
    }
}

/// These are `non_exhaustive`. They may grow, but each variant keeps exactly its fields.
fn open_types(entry: Entry, found: Found, sample: Sample, size: usize, text: fn() -> String) {
    let _: (Board, usize) = (entry.board, entry.line);
    let _: (Option<Piece>, bool) = (entry.piece, entry.size_is_guessed);
    let _: (Option<Board>, u64) = (found.solution, found.nodes);
    let _: (u64, f64) = (sample.value, sample.weight);
    let _ = [
        BoardError::TooLarge { size, task: "", most: size },
        BoardError::NotASquare { name: text() },
        BoardError::OffBoard { square: text(), size },
        BoardError::BadRow { row: size, size },
        BoardError::UniqueNeedsEmptyBoard,
        BoardError::ImpossibleTotal { size, total: 0_u128 },
        BoardError::Plan(PlanError::Malformed),
        BoardError::Count(CountError::Stopped),
        BoardError::Stopped,
    ];
    let _: fn(TooWide) -> PlanError = PlanError::TooWide;
    let _ = PlanError::TooManyPrefixRows { rows: size, size, most: size };
    let _ = [PlanError::SplitNeedsEmptyBoard, PlanError::Newer(0_u32)];
    let _ = [CountError::Overflow, CountError::NotAUnit(0_u64)];
    let _ = ReadError::Text { line: size, cause: text() };
    let _: fn(io::Error) -> ReadError = ReadError::Io;
    let _ = WriteError::TooLarge { format: Format::Grid, size, most: size };
    let _ = [WriteError::CrowdedRow, WriteError::Io(io::Error::other(""))];
}

/// `as` shows a variant's place in its enum, so a new one goes last.
macro_rules! in_order {
    ($enum:ident: $($variant:ident),+) => {
        const _: () = {
            let (variants, mut place) = ([$($enum::$variant as usize),+], 0);
            while place < variants.len() {
                assert!(variants[place] == place);
                place += 1;
            }
        };
    };
}

in_order!(Direction: Row, Column, MajorDiagonal, MinorDiagonal);
in_order!(Format: Grid, Squares, Columns, Coordinates, Matrix, Fen, Svg);
in_order!(Kernel: Avx512, Avx2, Neon, Portable);
in_order!(Method: Split, Prefix);
in_order!(Piece: Queen, Rook);
in_order!(Route: Main, Other);
