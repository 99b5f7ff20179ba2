//! The arguments that describe a board, for every command that takes one.

mod counts;

use anyhow::{Context, bail};
use queens_solver::{Board, Piece, Square};

#[expect(unused_imports)]
pub(crate) use counts::{count_rooks, unique_queens};

/// A board: its size, and what is placed or blocked on it.
#[derive(clap::Args)]
pub(crate) struct BoardArgs {
    /// The board's width; may be left out where --board gives it
    #[arg(value_name = "N", value_parser = parse_size, allow_negative_numbers = true)]
    size: Option<usize>,
    /// Squares that already have a piece, such as b4,d5
    #[arg(long, value_name = "SQUARES")]
    place: Vec<String>,
    /// Squares that no piece may take, such as a1,h8
    #[arg(long, value_name = "SQUARES")]
    block: Vec<String>,
}

impl BoardArgs {
    pub(crate) fn board(&self) -> anyhow::Result<Board> {
        let Some(size) = self.size else {
            bail!("the board's size is missing: give N, such as 8, or --board FILE");
        };
        let mut board = Board::new(size)?;
        board.place(squares(&self.place, size).context("--place")?)?;
        board.block(squares(&self.block, size).context("--block")?)?;
        Ok(board)
    }
}

fn squares(lists: &[String], size: usize) -> anyhow::Result<Vec<Square>> {
    let names = lists.iter().flat_map(|list| list.split([',', ';', ' ', '\t', '\r', '\n']));
    names.filter(|name| !name.is_empty()).map(|name| Ok(Square::from_name(name, size)?)).collect()
}

fn parse_size(text: &str) -> Result<usize, String> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|c| c.is_ascii_digit());
    text.parse().map_err(|_| match text.strip_prefix('-') {
        Some(rest) if is_number(rest) => "a board's size cannot be negative: give 0 or more".into(),
        _ if is_number(text) => format!("that is too large: the limit is {}", Board::MAX_SIZE),
        _ => "a board's size is a whole number, such as 8 (a file goes after --board)".into(),
    })
}

/// Queens or rooks.
#[derive(clap::Args)]
pub(crate) struct PieceArgs {
    /// The piece to place [default: queen]
    #[arg(long, value_enum, ignore_case = true)]
    piece: Option<PieceName>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PieceName {
    #[value(alias = "queens")]
    Queen,
    #[value(alias = "rooks")]
    Rook,
}

impl PieceArgs {
    pub(crate) fn piece(&self) -> Piece {
        self.chosen().unwrap_or_default()
    }

    /// The piece, if the flag was given.
    pub(crate) fn chosen(&self) -> Option<Piece> {
        self.piece.map(|name| match name {
            PieceName::Queen => Piece::Queen,
            PieceName::Rook => Piece::Rook,
        })
    }
}
