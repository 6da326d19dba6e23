//! Notices that administrators post, and that expire. They are kept in memory.

use std::sync::Mutex;

use jiff::Timestamp;

use crate::{Error, Result, lock};

/// The most that are kept.
const MAX_MESSAGES: usize = 500;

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
        let messages = lock(&self.0);
        let now = Timestamp::now();
        let shown = messages
            .iter()
            .filter(|message| message.expires > now && message.tags.iter().any(|t| t == tag));
        shown.cloned().collect()
    }

    pub(crate) fn post(&self, message: Message) -> Result<()> {
        let mut messages = lock(&self.0);
        messages.retain(|old| old.expires > message.created);
        if messages.len() == MAX_MESSAGES {
            return Err(Error::bad_request(format!(
                "there are {MAX_MESSAGES} messages; delete some"
            )));
        }
        messages.push(message);
        Ok(())
    }

    /// Takes `tag` from the messages that are `chosen`. One with no tag left is gone.
    pub(crate) fn remove(&self, tag: &str, chosen: impl Fn(&Message) -> bool) {
        lock(&self.0).retain_mut(|message| {
            if chosen(message) {
                message.tags.retain(|other| other != tag);
            }
            !message.tags.is_empty()
        });
    }
}
