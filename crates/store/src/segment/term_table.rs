//! The hash table that numbers a segment's terms. Indexing spends more time here than anywhere.
//!
//! A slot holds all that a token needs, so that it costs one cache miss, which the caller can start
//! early. A library's table cannot be prefetched, and measured slower.

use std::hash::BuildHasher;
use std::io;

use memmap2::MmapMut;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// Terms up to this long are their own key.
const MAX_INLINE_BYTES: usize = 14;
const KEY_MASK: u128 = u128::MAX >> 16;
const INITIAL_SLOTS: usize = 1 << 12;
/// An update's memory budget has slack for doubling a table of up to this size.
const BUDGETED_BYTES: usize = 48 << 20;

/// A short term's bytes. For a long term, it is a zero byte, which no term starts with, and 104 bits
/// of a randomly seeded hash. A collision in a segment is far less likely than a hardware fault.
#[derive(Clone, Copy, Default, PartialEq, FromBytes, IntoBytes, Immutable)]
#[repr(C, packed)]
pub(super) struct Key(u128);

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct Slot {
    /// 112 bits, all zero in a free slot.
    key: [u8; 14],
    /// The code of the language that `roles` is for, plus one.
    pub language: u8,
    /// The roles that the term can have in that language.
    pub roles: u8,
    pub entry: Entry,
}

#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct Entry {
    pub id: u32,
    /// One past the term's latest index in the log; 0 if it has none.
    pub logged: u32,
}

impl Slot {
    #[inline]
    fn key(&self) -> u128 {
        u128::from_le_bytes(*self.as_bytes().first_chunk().unwrap_or(&[0; 16])) & KEY_MASK
    }
}

/// Every distinct term, by id.
#[derive(Default)]
pub(super) struct TermArena {
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl TermArena {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn memory(&self) -> usize {
        self.bytes.len() + 4 * self.count()
    }

    #[inline]
    pub fn get(&self, id: u32) -> &[u8] {
        let start = id.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.bytes[start as usize..self.ends[id as usize] as usize]
    }

    /// Starts loading the bounds of one term, and the bytes of another whose bounds are loaded.
    #[inline]
    pub fn prefetch(&self, later: u32, sooner: u32) {
        prefetch(&self.ends, later as usize);
        prefetch(self.get(sooner), 0);
    }

    pub fn add(&mut self, term: &[u8]) -> Entry {
        self.bytes.extend_from_slice(term);
        self.ends.push(self.bytes.len() as u32);
        Entry { id: self.ends.len() as u32 - 1, logged: 0 }
    }
}

/// The memory of a term table, which one segment's builder passes on to the next. Getting it anew
/// from the system would take a fifteenth of all indexing.
pub struct TableMemory(MmapMut);

impl TableMemory {
    /// Its size.
    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    /// The memory as `count` items, none larger than a slot, with whatever it held before.
    pub(super) fn as_items<T: FromBytes + IntoBytes + KnownLayout>(
        &mut self,
        count: usize,
    ) -> &mut [T] {
        let items = <[T]>::mut_from_prefix_with_elems(&mut self.0, count);
        items.map_err(drop).expect("a mapping is aligned, and has a slot for each term").0
    }
}

pub(super) struct TermTable {
    memory: MmapMut,
    used: usize,
    seeds: [u64; 2],
}

/// A view of the table, with capacity reserved for some more terms.
pub(super) struct Slots<'a> {
    slots: &'a mut [Slot],
    used: &'a mut usize,
    seeds: [u64; 2],
}

fn zeroed(slots: usize) -> io::Result<MmapMut> {
    let memory = MmapMut::map_anon(slots * size_of::<Slot>())?;
    // Random access to ordinary pages would be dominated by TLB misses.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Ok(memory)
}

/// Starts loading the item at `index` into the processor's cache.
#[inline(always)]
pub(super) fn prefetch<T: Copy>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: every x86-64 processor has the instruction, and it reads and writes nothing.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(index).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    std::hint::black_box(items.get(index).copied());
}

fn slots_of(memory: &mut MmapMut) -> &mut [Slot] {
    <[Slot]>::mut_from_bytes(memory).expect("a mapping is aligned, and was sized for whole slots")
}

impl TermTable {
    pub fn new(used_memory: Option<TableMemory>) -> io::Result<TermTable> {
        let memory = match used_memory {
            Some(TableMemory(mut memory)) => {
                memory.fill(0);
                memory
            }
            None => zeroed(INITIAL_SLOTS)?,
        };
        let random = std::hash::RandomState::new();
        let seeds = [0, 1].map(|index| random.hash_one(index));
        Ok(TermTable { memory, used: 0, seeds })
    }

    /// Its memory, with at least a slot's size for each of `terms`.
    pub fn into_memory(self, terms: usize) -> io::Result<TableMemory> {
        let is_enough = self.memory.len() >= terms * size_of::<Slot>();
        Ok(TableMemory(if is_enough { self.memory } else { zeroed(terms)? }))
    }

    /// The peak memory to expect soon: while the table doubles, the old and new slots both exist.
    pub fn memory(&self) -> usize {
        let bytes = self.memory.len();
        let grows_soon = self.used * 16 > bytes / size_of::<Slot>() * 11;
        if grows_soon && bytes > BUDGETED_BYTES { 3 * bytes } else { bytes }
    }

    /// Makes room for `more` terms.
    #[inline]
    pub fn reserve(&mut self, more: usize) -> io::Result<Slots<'_>> {
        if (self.used + more) * 4 > self.memory.len() / size_of::<Slot>() * 3 {
            self.grow(self.used + more)?;
        }
        Ok(self.slots())
    }

    #[inline]
    fn slots(&mut self) -> Slots<'_> {
        Slots { slots: slots_of(&mut self.memory), used: &mut self.used, seeds: self.seeds }
    }

    #[cold]
    fn grow(&mut self, terms: usize) -> io::Result<()> {
        let mut old = std::mem::replace(&mut self.memory, zeroed(terms * 5 / 2)?);
        let new = self.slots();
        // Home slots ascend with the hash at any size, so this reads and writes sequentially.
        for slot in slots_of(&mut old).iter().filter(|slot| slot.key() != 0) {
            let index = new.probe(slot.key(), new.home(Key(slot.key())));
            new.slots[index] = *slot;
        }
        Ok(())
    }
}

impl Slots<'_> {
    /// The key of the first `length` bytes of `text`.
    #[inline(always)]
    pub fn key(&self, text: &[u8], length: usize) -> Key {
        const MASKS: [u128; MAX_INLINE_BYTES + 1] = {
            let mut masks = [0; MAX_INLINE_BYTES + 1];
            let mut length = 0;
            while length <= MAX_INLINE_BYTES {
                masks[length] = (1 << (8 * length)) - 1;
                length += 1;
            }
            masks
        };
        Key(match (MASKS.get(length), text.first_chunk()) {
            (Some(mask), Some(bytes)) => u128::from_le_bytes(*bytes) & mask,
            (Some(_), None) => {
                text[..length].iter().rev().fold(0, |key, &byte| key << 8 | u128::from(byte))
            }
            (None, _) => {
                xxhash_rust::xxh3::xxh3_128_with_seed(&text[..length], self.seeds[0]) << 8
                    & KEY_MASK
            }
        })
    }

    /// The slot at which probing for a key starts.
    #[inline]
    pub fn home(&self, Key(key): Key) -> usize {
        let product =
            u128::from(key as u64 ^ self.seeds[0]) * u128::from((key >> 64) as u64 ^ self.seeds[1]);
        let hash = (product as u64 ^ (product >> 64) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    /// Starts loading the slot at `home`.
    #[inline]
    pub fn prefetch(&self, home: usize) {
        prefetch(self.slots, home);
    }

    /// The slot of a key. If it is new, `add` gives its entry.
    #[inline]
    pub fn find(&mut self, Key(key): Key, home: usize, add: impl FnOnce() -> Entry) -> &mut Slot {
        let mut index = home;
        if self.slots[index].key() != key {
            index = self.probe(key, home);
            if self.slots[index].key() == 0 {
                self.slots[index].key.copy_from_slice(&key.to_le_bytes()[..14]);
                self.slots[index].entry = add();
                *self.used += 1;
            }
        }
        &mut self.slots[index]
    }

    /// The index of a key's slot, or of the free slot where it belongs.
    #[inline]
    fn probe(&self, key: u128, mut index: usize) -> usize {
        while self.slots[index].key() != key && self.slots[index].key() != 0 {
            index = if index + 1 == self.slots.len() { 0 } else { index + 1 };
        }
        index
    }
}
