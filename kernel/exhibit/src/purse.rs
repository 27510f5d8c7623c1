//! What visitors have paid for, and not yet had.

/// The coin acceptor's capsule fills and empties this, and storage keeps it through a power cut.
/// Amounts are in pulses, so that money keeps its worth if the price changes.
#[derive(Clone, Copy, Default)]
pub struct Purse {
    /// This includes the price of the play under way, which a power cut must give back.
    pub owed: u32,
    /// What a reset would leave in `owed`. Only storage sets this.
    pub stored: u32,
    /// More pulses may be about to come, so it is too soon to store a coin.
    pub is_coin_arriving: bool,
    /// A game has spent credits on a play that it has not finished.
    pub is_play_under_way: bool,
}

impl Purse {
    /// Whether a reset would give back money that has been used.
    pub fn is_overstated(&self) -> bool {
        self.stored > self.owed
    }
}
