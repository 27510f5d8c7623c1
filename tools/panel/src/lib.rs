//! The front panel in the browser.
