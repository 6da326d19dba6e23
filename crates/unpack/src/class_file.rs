//! Reads the constants and members of a Java class file.
//!
//! Attributes are skipped unread. They can nest without end, and parsers that follow them recurse
//! as deep and give up on the whole class at the first error.

use std::borrow::Cow;

/// An index into the constant pool.
pub(crate) type Index = u16;

/// An entry of the constant pool.
#[derive(Clone, Copy)]
pub(crate) enum Constant<'a> {
    Utf8(&'a [u8]),
    Class { name: Index },
    String { text: Index },
    Member { class: Index, name_and_type: Index },
    NameAndType { name: Index },
    Other,
}

/// A field or method.
pub(crate) struct Member {
    pub flags: u16,
    pub name: Index,
    pub descriptor: Index,
}

/// As much of a class as could be read.
#[derive(Default)]
pub(crate) struct ClassFile<'a> {
    pub constants: Vec<Constant<'a>>,
    pub flags: u16,
    pub this_class: Index,
    pub super_class: Index,
    pub interfaces: Vec<Index>,
    pub fields: Vec<Member>,
    pub methods: Vec<Member>,
    pub is_complete: bool,
}

impl<'a> ClassFile<'a> {
    pub fn parse(bytes: &'a [u8]) -> ClassFile<'a> {
        let mut class = ClassFile::default();
        class.is_complete = class.read(&mut Input { bytes }).is_some();
        class
    }

    pub fn constant(&self, index: Index) -> Constant<'a> {
        self.constants.get(usize::from(index)).copied().unwrap_or(Constant::Other)
    }

    /// The text at `index`, or the name of the class or member there.
    pub fn text(&self, index: Index) -> Option<Cow<'a, str>> {
        let index = match self.constant(index) {
            Constant::Class { name } | Constant::NameAndType { name } => name,
            _ => index,
        };
        let Constant::Utf8(bytes) = self.constant(index) else { return None };
        Some(cesu8::from_java_cesu8(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes)))
    }

    fn read(&mut self, input: &mut Input<'a>) -> Option<()> {
        // The magic and the version.
        input.take(8)?;
        self.read_constants(input)?;
        self.flags = input.u16()?;
        self.this_class = input.u16()?;
        self.super_class = input.u16()?;
        for _ in 0..input.u16()? {
            self.interfaces.push(input.u16()?);
        }
        for members in [&mut self.fields, &mut self.methods] {
            for _ in 0..input.u16()? {
                let flags = input.u16()?;
                let name = input.u16()?;
                let descriptor = input.u16()?;
                members.push(Member { flags, name, descriptor });
                input.skip_attributes()?;
            }
        }
        input.skip_attributes()
    }

    fn read_constants(&mut self, input: &mut Input<'a>) -> Option<()> {
        let count = usize::from(input.u16()?);
        // Indices start at 1.
        self.constants.push(Constant::Other);
        while self.constants.len() < count {
            let constant = match input.take(1)?[0] {
                1 => {
                    let length = input.u16()?;
                    Constant::Utf8(input.take(length.into())?)
                }
                7 => Constant::Class { name: input.u16()? },
                8 => Constant::String { text: input.u16()? },
                9..=11 => Constant::Member { class: input.u16()?, name_and_type: input.u16()? },
                12 => {
                    let name = input.u16()?;
                    let _descriptor = input.u16()?;
                    Constant::NameAndType { name }
                }
                // A long or a double takes two slots.
                5 | 6 => {
                    self.constants.push(Constant::Other);
                    input.skip_constant(8)?
                }
                // Numbers and call sites; method handles; method types, modules and packages.
                3 | 4 | 17 | 18 => input.skip_constant(4)?,
                15 => input.skip_constant(3)?,
                16 | 19 | 20 => input.skip_constant(2)?,
                _ => return None,
            };
            self.constants.push(constant);
        }
        Some(())
    }
}

struct Input<'a> {
    bytes: &'a [u8],
}

impl<'a> Input<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.bytes.split_off(..count)
    }

    fn u16(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(self.take(2)?.try_into().ok()?))
    }

    fn skip_constant(&mut self, size: usize) -> Option<Constant<'a>> {
        self.take(size).map(|_| Constant::Other)
    }

    fn skip_attributes(&mut self) -> Option<()> {
        for _ in 0..self.u16()? {
            let _name = self.u16()?;
            let length = u32::from_be_bytes(self.take(4)?.try_into().ok()?);
            self.take(length as usize)?;
        }
        Some(())
    }
}
