//! Placements on their way from the list that made them to the list that they belong to.
//!
//! They are kept in pages, and the last page read is the next one written, while it is in cache.

use std::collections::VecDeque;

use super::placement::{DEAD, Placement};
use super::targets::Columns;
use crate::count::lanes::Lanes;

/// The most placements in one packet.
pub(super) const PACKET: usize = 1024;

/// Room after every packet, so that it can be written and read in whole steps.
pub(super) const SLACK: usize = 80;

/// The words in a page. It is long enough for the CPU to fetch ahead.
const PAGE: usize = 2 * PACKET + SLACK;

/// Packets end to end. Each is a word with its list's columns and its length, and then its placements.
struct Page {
    words: Box<[u64; PAGE]>,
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
    /// Adds a packet of `len` placements for the list `to`. Returns the room for them, and the slack.
    #[inline(always)]
    pub(super) fn send<'a>(
        &mut self,
        parcel: &'a mut Parcel,
        to: Columns,
        len: usize,
    ) -> &'a mut [Placement] {
        if parcel.0.back().is_none_or(|page| page.written + 1 + len + SLACK > PAGE) {
            self.add_page(parcel);
        }
        let page = parcel.0.back_mut().expect("it has a page now");
        let (label, room) = page.words[page.written..].split_first_mut().expect("it has room");
        *label = (len as u64) << Columns::BITS | u64::from(to);
        page.written += 1 + len;
        room
    }

    #[cold]
    fn add_page(&mut self, parcel: &mut Parcel) {
        let words = self.0.pop().map_or_else(|| Box::new([DEAD; PAGE]), |page| page.words);
        parcel.0.push_back(Page { words, read: 0, written: 0 });
    }

    /// Hands `sink` the next packets, as long as they are for the list `to`: each one's length, and
    /// its placements with the slack.
    #[inline(always)]
    pub(super) fn receive<L: Lanes>(
        &mut self,
        lanes: L,
        parcel: &mut Parcel,
        to: Columns,
        mut sink: impl FnMut(usize, &[Placement]),
    ) {
        while let Some(page) = parcel.0.front_mut() {
            let (&label, rest) = page.words[page.read..].split_first().expect("it is not used up");
            if label as Columns != to {
                break;
            }
            let len = (label >> Columns::BITS) as usize;
            sink(len, rest);
            page.read += 1 + len;
            if page.read == page.written {
                self.0.extend(parcel.0.pop_front());
            }
            if let Some(page) = parcel.0.front() {
                prefetch(lanes, &page.words[page.read..page.written], len + 8);
            }
        }
    }
}

/// Asks for the first `len` of `words`. A parcel's next packet is likely to be as long as its last.
#[inline(always)]
fn prefetch<L: Lanes>(lanes: L, words: &[u64], len: usize) {
    for line in words[..len.min(words.len())].as_chunks::<8>().0 {
        lanes.prefetch(&line[7]);
    }
}
