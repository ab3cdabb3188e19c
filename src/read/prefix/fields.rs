//! What the prefixes of a line say.

use super::stamp::Stamp;
use crate::log::Level;
use crate::trace::Label;

/// What a row of the table of prefixes means, beyond its fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Prefix,
    /// A prefix of cells, as a spreadsheet saves a log. The message is the last cell.
    Cells,
    /// A prefix that `module: ` may follow.
    Logger,
    /// Like a logger, with a time that starts again at each boot.
    Uptime,
    /// The line says that the node is starting.
    Boot(Banner),
    /// The line is noise while the node is starting, and a message later.
    Booting,
    /// The host wrote the line.
    Host,
    /// The host began to log here, perhaps in mid-line.
    Start,
    Verdict(Label),
}

/// One boot prints its banners in this order, each at most once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Banner {
    Rom,
    ResetReason,
    FirstLoader,
    Loader,
    Kernel,
    System,
    Application,
}

/// The fields of a line, and the text that is left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Prefixed<'a> {
    /// The outermost time.
    pub stamp: Option<Stamp<'a>>,
    /// The innermost time, which is the firmware's own if there are two.
    pub inner_stamp: Option<Stamp<'a>>,
    /// The inner time is known to count from the boot.
    pub has_uptime: bool,
    pub node: Option<&'a [u8]>,
    pub module: &'a [u8],
    pub level: Option<Level>,
    /// The cell that the text is in began with a quote.
    pub in_quotes: bool,
    /// Whether any prefix was found.
    pub known: bool,
    /// [`Role::Prefix`] unless the line is of a special kind.
    pub role: Role,
    pub text: &'a [u8],
}

impl<'a> Prefixed<'a> {
    pub fn bare(text: &'a [u8]) -> Self {
        Self { text, ..Self::default() }
    }

    /// Adds the prefix that came next.
    #[inline]
    pub(super) fn add(&mut self, next: Self) {
        self.known = true;
        self.stamp = self.stamp.or(next.stamp);
        self.inner_stamp = next.inner_stamp.or(next.stamp).or(self.inner_stamp);
        self.node = self.node.or(next.node);
        self.level = next.level.or(self.level);
        if !next.module.is_empty() {
            self.module = next.module;
        }
        self.text = next.text;
    }
}
