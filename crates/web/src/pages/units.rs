//! Numbers and times, as pages show them.

use std::fmt;

use bytesize::ByteSize;
use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};
use srcdex_api::history::Signature;

use super::html::Markup;

/// Prints with commas: `12,345`.
#[derive(Clone, Copy)]
pub struct Count(pub u64);

impl Count {
    pub fn of(count: usize) -> Count {
        Count(count as u64)
    }

    /// With a noun, in the plural if need be.
    pub fn with(self, noun: &str) -> String {
        format!("{self} {noun}{}", if self.0 == 1 { "" } else { "s" })
    }
}

impl fmt::Display for Count {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            small @ ..1000 => write!(out, "{small}"),
            large => write!(out, "{},{:03}", Count(large / 1000), large % 1000),
        }
    }
}

/// A number of bytes: `12.3 kB`.
#[derive(Clone, Copy)]
pub struct Size(pub u64);

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        ByteSize(self.0).display().si().fmt(out)
    }
}

/// A time with its offset from UTC.
#[derive(Clone, Copy)]
pub struct LocalTime {
    instant: Timestamp,
    offset: Offset,
}

impl LocalTime {
    /// In UTC.
    pub fn from_seconds(seconds: i64) -> LocalTime {
        let instant = Timestamp::from_second(seconds).unwrap_or_default();
        LocalTime { instant, offset: Offset::UTC }
    }

    /// In UTC.
    pub fn from_nanoseconds(nanoseconds: i64) -> LocalTime {
        LocalTime::from_seconds(nanoseconds.div_euclid(1_000_000_000))
    }

    /// In the time zone of the author or committer.
    pub fn of(person: &Signature) -> LocalTime {
        let offset = Offset::from_seconds(person.offset.saturating_mul(60));
        LocalTime { offset: offset.unwrap_or(Offset::UTC), ..LocalTime::from_seconds(person.time) }
    }

    /// The date, with the time in a tooltip.
    pub fn day(self) -> Markup {
        let mut out = Markup::default();
        out.raw("<time title=\"").text(&self.to_string()).raw("\">");
        out.text(&self.offset.to_datetime(self.instant).date().to_string()).raw("</time>");
        out
    }

    /// As HTTP and RSS write it.
    pub fn http(self) -> String {
        self.instant.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string()
    }
}

impl fmt::Display for LocalTime {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let zoned = self.instant.to_zoned_datetime(TimeZone::fixed(self.offset));
        zoned.strftime("%Y-%m-%d %H:%M:%S %z").fmt(out)
    }
}
