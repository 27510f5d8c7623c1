//! Every topic is `tockade/BOARD/` and one of these. BOARD is the chip's id, as 24 hex digits.

pub const ROOT: &str = "tockade";

/// Retained: `true`, or `false` as the board's last will.
pub const ONLINE: &str = "online";
/// Retained.
pub const STATUS: &str = "status";
/// Retained.
pub const FAULTS: &str = "faults";
/// Retained.
pub const AUDITS: &str = "audits";

// These five are retained, and are followed by `/` and a number that has no meaning of its own. An
// empty message withdraws one.
pub const APPS: &str = "apps";
pub const SCORES: &str = "scores";
pub const DAYS: &str = "days";
pub const WEAR: &str = "wear";
pub const CRASHES: &str = "crashes";

/// The only topic that a board does not publish.
pub const COMMAND: &str = "command";
pub const OUTCOME: &str = "outcome";
/// The loader's replies, which are not JSON.
pub const LOADER: &str = "loader";
