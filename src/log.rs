//! The log of the commands that keep running. It goes to standard error.

use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::FormatFields;
use tracing_subscriber::fmt::format::{DefaultFields, Writer};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::output::{eprint_line, warn};

/// Prints events as the commands print their other messages.
struct Lines;

impl<S: Subscriber> Layer<S> for Lines {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut text = String::new();
        let _ = DefaultFields::new().format_fields(Writer::new(&mut text), event);
        if *event.metadata().level() <= Level::WARN { warn(text) } else { eprint_line(text) }
    }
}

/// `SRCDEX_LOG` has a level, or a list of `target=level`.
pub fn start() -> anyhow::Result<()> {
    let setting = std::env::var("SRCDEX_LOG").ok().filter(|text| !text.is_empty());
    let filter: Targets = setting.as_deref().unwrap_or("srcdex=info").parse()?;
    Ok(tracing::subscriber::set_global_default(
        tracing_subscriber::registry().with(filter).with(Lines),
    )?)
}
