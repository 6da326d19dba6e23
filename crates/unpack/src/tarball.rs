//! The names in a tar file, read as a stream.

use std::io::{self, Read};

use crate::budget::ByteBudget;
use crate::listing::Listing;

/// The library holds a member's long name and attributes in memory, whatever size they claim.
const MAX_HEADER_BYTES: u64 = 1 << 20;

pub(crate) fn list(stream: impl Read, listing: &mut Listing) {
    let until_next_member = ByteBudget::default();
    let mut archive = tar::Archive::new(until_next_member.meter(stream));
    let outcome = list_members(&mut archive, &until_next_member, listing);
    // A complete archive has an end marker, so reading never reaches the end of the stream.
    if outcome.is_err() || archive.into_inner().reached_eof {
        listing.mark_partial();
    }
}

fn list_members(
    archive: &mut tar::Archive<impl Read>,
    until_next_member: &ByteBudget,
    listing: &mut Listing,
) -> io::Result<()> {
    until_next_member.set(MAX_HEADER_BYTES);
    for member in archive.entries()? {
        let member = member?;
        let kind = member.header().entry_type();
        if !kind.is_pax_global_extensions() {
            listing.string_line(&member.path_bytes());
        }
        if listing.is_full() {
            break;
        }
        let stored =
            if kind.is_gnu_sparse() { member.header().entry_size()? } else { member.size() };
        until_next_member.set(stored.saturating_add(MAX_HEADER_BYTES));
    }
    Ok(())
}
