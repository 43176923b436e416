//! The user's web browser.

/// Where none opens, the address that the caller has printed still serves.
pub fn open(page: &str) {
    drop(match std::env::var("BROWSER") {
        Ok(browser) => open::with_detached(page, browser),
        Err(_) => open::that_detached(page),
    });
}
