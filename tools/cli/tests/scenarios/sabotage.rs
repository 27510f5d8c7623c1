//! The proof can fail. `make soak` takes out every other defence in the same way.

use crate::proofs::sabotage::{DOUBLE_BUFFERING, assert_each_removal_fails_its_trial};

#[test]
fn encoding_into_the_live_buffer_tears_frames() {
    assert_each_removal_fails_its_trial(&[DOUBLE_BUFFERING]);
}
