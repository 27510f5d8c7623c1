//! Test apps that misbehave on purpose.
