//! A whole gallery: the real images, real Mosquitto, and the keeper's commands.

mod day;
mod demo;
mod flood;
mod hall;
mod stranger;
