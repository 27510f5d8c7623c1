//! What a game author sees.
