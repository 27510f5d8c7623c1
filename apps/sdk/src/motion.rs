//! Whole-number curves for animation.

/// A sine wave with 64 steps to the turn, rounded to whole numbers.
pub fn sine(angle: i32, amplitude: i32) -> i32 {
    let height = hop((angle & 31) * 2, amplitude);
    if angle & 32 == 0 { height } else { -height }
}

/// The height of a bounce that lasts 64 steps: a parabola, which is also near half a sine wave.
pub fn hop(step: i32, height: i32) -> i32 {
    let step = step & 63;
    (step * (64 - step) * height + 512) >> 10
}

/// A number under `limit` that looks random, but is the same in every frame for the same `key`.
pub fn scatter(key: i32, limit: i32) -> i32 {
    let mixed = (key as u32).wrapping_add(1).wrapping_mul(0x9E37_79B1);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B);
    (((mixed >> 16) * limit as u32) >> 16) as i32
}

/// The square root, rounded down, or 0 for a negative number. `isqrt` takes 600 bytes more flash.
///
/// ```
/// for number in (0..5000).chain([i32::MAX]) {
///     assert_eq!(tockade_sdk::square_root(number), number.isqrt());
/// }
/// ```
pub fn square_root(number: i32) -> i32 {
    let number = number.max(0) as u32;
    let bits = (u32::BITS - number.leading_zeros()).div_ceil(2);
    let mut root = 0;
    for bit in (0..bits).rev() {
        let more = root | 1_u32 << bit;
        if more * more <= number {
            root = more;
        }
    }
    root as i32
}
