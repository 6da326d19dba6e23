//! The names of commits and content.

use std::fmt;

/// What a commit or a file's content is known by: up to 32 bytes, printed in hex.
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

    /// The id that prints as `hex`.
    pub fn from_hex(hex: impl AsRef<[u8]>) -> Option<ObjectId> {
        let (pairs, []) = hex.as_ref().as_chunks::<2>() else { return None };
        let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
        let mut bytes = [0; 32];
        for (byte, &[high, low]) in bytes.iter_mut().zip(pairs) {
            *byte = digit(high)? << 4 | digit(low)?;
        }
        ObjectId::from_bytes(bytes.get(..pairs.len())?)
    }

    /// Its bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.length)]
    }

    /// Its first eight hex digits.
    pub fn short(&self) -> String {
        self.to_string().chars().take(8).collect()
    }

    /// None for the id of all zeros, which stands for nothing.
    pub(crate) fn nonzero(self) -> Option<ObjectId> {
        (self.bytes != [0; 32]).then_some(self)
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_bytes().iter().try_for_each(|byte| write!(out, "{byte:02x}"))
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
        let id = ObjectId::from_hex(String::deserialize(input)?);
        id.ok_or_else(|| serde::de::Error::custom("an id must be in hex"))
    }
}
