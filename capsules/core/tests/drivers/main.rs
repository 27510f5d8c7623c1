//! The standard drivers and the process console, through their system calls and their wires.

mod adc;
mod alarm;
mod board;
mod button;
mod commands;
mod echo;
mod input;
mod launcher;
mod led;
mod output;
mod prompt;
mod rng;
mod sleep;
mod stuck;
mod time;
mod together;
mod watchdog;
