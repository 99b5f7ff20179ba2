//! Reads ledgers, a block at a time. Nothing counts until its block has matched its checksum.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use queens_solver::{Plan, Unit};

use super::blocks::{Block, Blocks};
use super::write::{keyword, squares};
use super::{Header, Ledger, LedgerError, MAGIC};
use crate::slot_set::SlotSet;
use crate::{Batch, Computer, Record};

/// What reading one file showed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// What the file says of itself.
    pub header: Header,
    /// If it ends in a torn block, that block's first line. The block was left out.
    pub torn_from: Option<u64>,
    /// The SHA-256 of its whole blocks as queens wrote them, whatever re-encoded them since.
    pub digest: String,
}

impl Header {
    /// Reads no further than the file's first block.
    pub fn read(path: &Path) -> Result<Self, LedgerError> {
        read_header(&mut Blocks::new(File::open(path)?)?)
    }
}

impl Ledger {
    /// Adds the file at `path` to `ledger`, or starts one. After an error, `ledger` may hold the
    /// file's earlier blocks.
    pub fn read_into(ledger: &mut Option<Self>, path: &Path) -> Result<Reading, LedgerError> {
        Self::read_stream(ledger, File::open(path)?)
    }

    pub(super) fn read_stream(
        ledger: &mut Option<Self>,
        input: impl Read,
    ) -> Result<Reading, LedgerError> {
        let mut blocks = Blocks::new(input)?;
        let header = read_header(&mut blocks)?;
        let ledger = ledger.get_or_insert_with(|| Self::new(header.plan.clone()));
        if *ledger.tally.plan() != header.plan {
            let expected = Box::new(Header::new(ledger.tally.plan().clone()));
            return Err(LedgerError::Different { found: Box::new(header), expected });
        }
        let mut in_this_file = SlotSet::default();
        while let Some(block) = blocks.next()? {
            ledger.read_block(block, &header.plan, &mut in_this_file)?;
        }
        Ok(Reading { header, torn_from: blocks.torn_from(), digest: blocks.digest() })
    }

    fn read_block(
        &mut self,
        block: &Block,
        plan: &Plan,
        in_this_file: &mut SlotSet,
    ) -> Result<(), LedgerError> {
        let mut lines = block.lines()?;
        while let Some((number, line)) = lines.next() {
            if let Some(details) = line.strip_prefix("computer ") {
                let computer: Computer = serde_json::from_str(details)
                    .map_err(|_| invalid(number, "expected a computer's details, as JSON"))?;
                self.computers.insert(computer.id, computer);
                continue;
            }
            if line.starts_with(MAGIC) {
                return Err(LedgerError::Joined(number));
            }
            let (mut record, units) = parse_batch(line, plan)
                .ok_or_else(|| invalid(number, "expected a batch of this plan, or a computer"))?;
            for unit in &units {
                let (number, line) = lines.next().unwrap_or((number, ""));
                let (keyword, squares) = (keyword(in_this_file, unit.slot), squares(plan, unit.id));
                let expected =
                    || invalid(number, &format!("expected `{keyword} {} VALUE{squares}`", unit.id));
                record
                    .values
                    .push(parse_unit(line, keyword, unit.id, &squares).ok_or_else(expected)?);
            }
            in_this_file.insert(record.batch.slots.clone());
            self.tally.add_units(&record, &units);
        }
        Ok(())
    }
}

fn invalid(line: u64, problem: &str) -> LedgerError {
    LedgerError::Invalid { line, problem: problem.into() }
}

fn read_header(blocks: &mut Blocks<'_>) -> Result<Header, LedgerError> {
    let mut lines = blocks.next()?.ok_or(LedgerError::Empty)?.lines()?.skip(1);
    let (number, line) = lines.next().unwrap_or((2, ""));
    let plan = line.strip_prefix("plan ").ok_or_else(|| invalid(number, "expected the plan"))?;
    let mut header = Header::new(plan.parse()?);
    for (number, line) in lines {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("fingerprint", digits) if digits == header.plan.fingerprint().to_string() => {}
            ("shard", shard) => {
                header.shard = Some(shard.parse().map_err(|why| invalid(number, why))?)
            }
            ("recheck", "") => header.recheck = true,
            ("incomplete", "") => header.incomplete = true,
            _ => return Err(invalid(number, "it does not belong in this plan's header")),
        }
    }
    Ok(header)
}

/// A record that still lacks its values, and the units that they are of.
fn parse_batch(line: &str, plan: &Plan) -> Option<(Record, Vec<Unit>)> {
    let mut words = line.strip_prefix("batch ")?.split(' ');
    let (start, end) = words.next()?.split_once("..")?;
    let slots = start.parse().ok()?..end.parse().ok()?;
    let batch = Batch { plan: plan.fingerprint(), slots, route: words.next()?.parse().ok()? };
    let (computer, cpu_micros) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
    if words.next().is_some() || !batch.fits(plan) {
        return None;
    }
    let units: Vec<Unit> = plan.units(batch.slots.clone()).collect();
    Some((Record { batch, values: Vec::with_capacity(units.len()), cpu_micros, computer }, units))
}

fn parse_unit(line: &str, keyword: &str, id: u64, squares: &str) -> Option<u64> {
    let numbers = line.strip_prefix(keyword)?.strip_prefix(' ')?.strip_suffix(squares)?;
    let (written_id, value) = numbers.split_once(' ')?;
    value.parse().ok().filter(|_| written_id.parse() == Ok(id))
}
