//! Notices that administrators post, and that expire. They are kept in memory.

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Serialize;
use srcdex_api::status::{ProjectInfo, group_names};

use crate::opengrok::JavaTime;
use crate::{Error, Result};

const MAX_MESSAGES: usize = 500;

/// The tag of the messages that every page shows.
pub const MAIN_TAG: &str = "main";

/// A notice for the users of the site. Its JSON is OpenGrok's.
#[derive(Clone, Debug, Serialize)]
pub struct Message {
    /// Plain text, not HTML.
    pub text: String,
    /// `success`, `info`, `warning` or `error`.
    #[serde(rename = "messageLevel")]
    pub level: &'static str,
    /// [`MAIN_TAG`], or the names of the projects and groups that it is about.
    pub tags: Vec<String>,
    pub created: JavaTime,
    pub expiration: JavaTime,
}

/// The notices of a server.
#[derive(Default)]
pub struct Messages(Mutex<Vec<Message>>);

impl Messages {
    /// Those about a project or one of its groups, each text once.
    pub fn about(&self, project: &ProjectInfo) -> Vec<Message> {
        let mut messages = Vec::new();
        tags_of(project).for_each(|tag| extend_unique(&mut messages, self.tagged(tag)));
        messages
    }

    /// Those with `tag` that have not expired, the oldest first.
    pub fn tagged(&self, tag: &str) -> Vec<Message> {
        let messages = self.0.lock();
        let now = JavaTime(Timestamp::now());
        let shown = messages
            .iter()
            .filter(|message| message.expiration > now && message.tags.iter().any(|t| t == tag));
        shown.cloned().collect()
    }

    pub(crate) fn post(&self, message: Message) -> Result<()> {
        let mut messages = self.0.lock();
        messages.retain(|old| old.expiration > message.created);
        if messages.len() == MAX_MESSAGES {
            return Err(Error::bad_request(format!(
                "there are {MAX_MESSAGES} messages; delete some"
            )));
        }
        messages.push(message);
        Ok(())
    }

    /// Removes `tag` from the messages that `is_chosen` accepts, and drops those with no tag left.
    pub(crate) fn remove(&self, tag: &str, is_chosen: impl Fn(&Message) -> bool) {
        self.0.lock().retain_mut(|message| {
            if is_chosen(message) {
                message.tags.retain(|other| other != tag);
            }
            !message.tags.is_empty()
        });
    }
}

/// The tags of the messages that are about a project.
pub fn tags_of(project: &ProjectInfo) -> impl Iterator<Item = &str> {
    [&project.name[..]].into_iter().chain(group_names(&project.groups))
}

/// Adds the messages whose text is not there yet.
pub fn extend_unique(messages: &mut Vec<Message>, more: Vec<Message>) {
    for message in more {
        if messages.iter().all(|old| old.text != message.text) {
            messages.push(message);
        }
    }
}
