//! Notices that administrators post, and that expire. They are kept in memory.

use std::sync::Mutex;

use jiff::Timestamp;

use crate::{Error, Result, lock};

/// The most that are kept.
const MESSAGES: usize = 500;

/// The tag of the messages that every page shows.
pub const MAIN_TAG: &str = "main";

/// A notice. Its text is plain, not HTML.
#[derive(Clone, Debug)]
pub struct Message {
    /// What it says.
    pub text: String,
    /// `success`, `info`, `warning` or `error`.
    pub level: &'static str,
    /// [`MAIN_TAG`], or the names of the projects and groups that it is about.
    pub tags: Vec<String>,
    /// When it was posted.
    pub created: Timestamp,
    /// When it goes away.
    pub expires: Timestamp,
}

/// The notices of a server.
#[derive(Default)]
pub struct Messages(Mutex<Vec<Message>>);

impl Messages {
    /// Those with `tag` that have not expired, the oldest first.
    pub fn tagged(&self, tag: &str) -> Vec<Message> {
        let all = lock(&self.0);
        let now = Timestamp::now();
        let shown = all.iter().filter(|own| own.expires > now && own.tags.iter().any(|t| t == tag));
        shown.cloned().collect()
    }

    pub(crate) fn post(&self, message: Message) -> Result<()> {
        let mut all = lock(&self.0);
        all.retain(|own| own.expires > message.created);
        if all.len() == MESSAGES {
            return Err(Error::bad_request(format!("there are {MESSAGES} messages; delete some")));
        }
        all.push(message);
        Ok(())
    }

    /// Takes `tag` from the messages that are `chosen`. One with no tag left is gone.
    pub(crate) fn remove(&self, tag: &str, chosen: impl Fn(&Message) -> bool) {
        lock(&self.0).retain_mut(|message| {
            if chosen(message) {
                message.tags.retain(|own| own != tag);
            }
            !message.tags.is_empty()
        });
    }
}
