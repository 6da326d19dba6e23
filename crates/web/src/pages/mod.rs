//! The pages.

use crate::Router;

pub fn router() -> Router {
    Router::new()
}
