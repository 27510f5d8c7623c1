//! Build, run and test Tockade exhibits.

fn main() {}
