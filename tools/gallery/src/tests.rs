//! `desk` tests give a fleet its messages by hand, and `site` tests run it all on real Mosquitto.

mod broker;
mod counts;
mod desk;
mod health;
mod history;
mod intake;
mod server;
pub mod site;
