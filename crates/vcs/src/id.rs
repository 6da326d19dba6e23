//! The ids of commits and content.

use std::fmt;

/// The hash of a commit or of a file's content: up to 32 bytes, printed in hex. With four bytes it is
/// the number of a Subversion revision, printed like `r12`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    bytes: [u8; 32],
    length: u8,
}

impl ObjectId {
    /// The id with these bytes, if there are from 1 to 32.
    pub fn from_bytes(bytes: &[u8]) -> Option<ObjectId> {
        let mut id = ObjectId { bytes: [0; 32], length: bytes.len() as u8 };
        id.bytes.get_mut(..bytes.len())?.copy_from_slice(bytes);
        (!bytes.is_empty()).then_some(id)
    }

    /// The Subversion revision with this number.
    pub fn of_revision(number: u32) -> ObjectId {
        let mut id = ObjectId { bytes: [0; 32], length: 4 };
        id.bytes[..4].copy_from_slice(&number.to_be_bytes());
        id
    }

    /// Its number, if it is a Subversion revision.
    pub fn revision(&self) -> Option<u32> {
        self.as_bytes().try_into().ok().map(u32::from_be_bytes)
    }

    /// Parses a whole id.
    pub fn parse(digits: impl AsRef<[u8]>) -> Option<ObjectId> {
        if let Some(number) = digits.as_ref().strip_prefix(b"r") {
            return crate::number(number).map(ObjectId::of_revision);
        }
        let mut buffer = [0; 32];
        let bytes = buffer.get_mut(..digits.as_ref().len() / 2)?;
        hex::decode_to_slice(digits, bytes).ok()?;
        ObjectId::from_bytes(bytes).filter(|id| id.revision().is_none())
    }

    /// In git, 20 bytes for SHA-1 and 32 for SHA-256.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.length)]
    }

    /// Its first eight hex digits, or its whole number.
    pub fn short(&self) -> String {
        let length = if self.revision().is_some() { usize::MAX } else { 8 };
        self.to_string().chars().take(length).collect()
    }

    /// None for the id of all zeros, which git prints for an absent object.
    pub(crate) fn nonzero(self) -> Option<ObjectId> {
        (self.bytes != [0; 32]).then_some(self)
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.revision() {
            Some(number) => write!(out, "r{number}"),
            None => out.write_str(&hex::encode(self.as_bytes())),
        }
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl serde::Serialize for ObjectId {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for ObjectId {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<ObjectId, D::Error> {
        let id = ObjectId::parse(String::deserialize(input)?);
        id.ok_or_else(|| serde::de::Error::custom("an id must be in hex, or like r12"))
    }
}
