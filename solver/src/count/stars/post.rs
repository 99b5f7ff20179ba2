//! Placements that wait for a later block.
//!
//! They are kept in pages, and the last page read is the next one written, while it is in cache.

use std::collections::VecDeque;

use super::list::{Halves, Lists, OVERHANG, Square, filter};
use super::targets::Columns;
use crate::count::lanes::Lanes;

/// The most placements that are filtered for one packet.
const PART: usize = 1024;

/// The room that a packet may need, with its label.
const ROOM: usize = 1 + PART + OVERHANG;

/// The placements in a page. It is long enough for the CPU to fetch ahead.
const PAGE: usize = 4 * ROOM;

/// Packets end to end. Each starts with a label: its list's columns, and its length.
struct Page {
    halves: Box<[[u32; PAGE]; 2]>,
    read: usize,
    written: usize,
}

/// The spare pages.
#[derive(Default)]
pub(super) struct Post(Vec<Page>);

/// Packets that are all written first, and then read in the same order.
#[derive(Default)]
pub(super) struct Parcel(VecDeque<Page>);

impl Parcel {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Post {
    /// Sends to the list `to` what a queen on `square` makes of the placements of `from`.
    #[inline(always)]
    pub(super) fn send<L: Lanes>(
        &mut self,
        lanes: L,
        from: Halves,
        square: Square,
        parcel: &mut Parcel,
        to: Columns,
    ) {
        for start in (0..from[0].len()).step_by(PART) {
            if parcel.0.back().is_none_or(|page| page.written + ROOM > PAGE) {
                self.add_page(parcel);
            }
            let Page { halves, written, .. } = parcel.0.back_mut().expect("it has a page now");
            let ([falling, rising], end) = (&mut **halves, from[0].len().min(start + PART));
            let part = [&from[0][start..end], &from[1][start..end]];
            let after = filter(lanes, part, square, [falling, rising], *written + 1);
            (falling[*written], rising[*written]) = (to.into(), (after - *written - 1) as u32);
            *written = after;
        }
    }

    #[cold]
    fn add_page(&mut self, parcel: &mut Parcel) {
        let halves = self.0.pop().map_or_else(|| Box::new([[0; PAGE]; 2]), |page| page.halves);
        parcel.0.push_back(Page { halves, read: 0, written: 0 });
    }

    /// Adds the parcel's next packets to `list`, as long as they are for its columns `to`.
    #[inline(always)]
    pub(super) fn receive(&mut self, parcel: &mut Parcel, to: Columns, list: &mut Lists) {
        while let Some(page) = parcel.0.front_mut() {
            let (falling, rising) = (&page.halves[0][page.read..], &page.halves[1][page.read..]);
            if falling[0] != u32::from(to) {
                break;
            }
            let len = rising[0] as usize;
            list.add([&falling[1..][..len], &rising[1..][..len]]);
            page.read += 1 + len;
            if page.read == page.written {
                self.0.extend(parcel.0.pop_front());
            }
        }
    }
}
