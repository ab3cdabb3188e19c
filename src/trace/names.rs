//! Interned names of functions, points and threads.

use std::hash::BuildHasher;
use std::ops::Index;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::limits::{self, PastLimit};

/// A name's place in its trace's [`Names`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(pub u32);

impl Name {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Every distinct name of a trace, numbered in order of first use. Index it with a [`Name`].
#[derive(Clone, Debug, Default)]
pub struct Names {
    texts: Vec<Box<str>>,
    table: HashTable<Name>,
    hasher: RandomState,
}

impl Names {
    /// Looks a name up by its bytes, so that a reader checks each distinct name's UTF-8 only once.
    #[inline]
    pub fn find(&self, text: impl AsRef<[u8]>) -> Option<Name> {
        let text = text.as_ref();
        let is_it = |name: &Name| self.texts[name.index()].as_bytes() == text;
        self.table.find(self.hasher.hash_one(text), is_it).copied()
    }

    /// The name with this text, which is added if it is new.
    pub fn intern(&mut self, text: &str) -> Result<Name, PastLimit> {
        if let Some(name) = self.find(text) {
            return Ok(name);
        }
        limits::NAMES.check(self.len() as u64 + 1)?;
        let name = Name(self.len() as u32);
        self.texts.push(text.into());
        let hash = |name: &Name| self.hasher.hash_one(self.texts[name.index()].as_bytes());
        self.table.insert_unique(hash(&name), name, hash);
        Ok(name)
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Name, &str)> {
        (0..).map(Name).zip(self.texts.iter().map(AsRef::as_ref))
    }
}

impl Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.texts[name.index()]
    }
}

impl PartialEq for Names {
    fn eq(&self, other: &Self) -> bool {
        self.texts == other.texts
    }
}
