//! The whole app on the host: through the bench's network, against real Mosquitto on loopback.

mod commands;
mod connecting;
mod mosquitto;
mod reports;
mod samples;
mod stand_ins;
mod strange_peers;
mod time;
mod world;
