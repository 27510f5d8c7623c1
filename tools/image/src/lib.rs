//! Builds kernels, apps and flash images.
