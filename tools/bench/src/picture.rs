//! What a display shows.

/// One pixel an LED or a dot of a TFT, with gamma undone, so that it is close to what the app drew.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    width: usize,
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    pub(crate) fn new(width: usize, pixels: Vec<[u8; 3]>) -> Self {
        Self { width, pixels }
    }

    pub(crate) fn dark(width: usize, height: usize) -> Self {
        Self::new(width, vec![[0; 3]; width * height])
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// Red, green and blue, row by row from the top left.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
    }

    pub(crate) fn pixels_mut(&mut self) -> &mut [[u8; 3]] {
        &mut self.pixels
    }

    /// [`pixels`](Self::pixels) as bytes.
    pub fn rgb(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    /// # Panics
    /// If the pixel is outside the picture.
    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width..][..self.width][x]
    }

    /// The CRC-32 of [`rgb`](Self::rgb), as in a trace.
    pub fn hash(&self) -> u32 {
        crc32fast::hash(self.rgb())
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({}x{}, {:08X})", self.width, self.height(), self.hash())
    }
}
