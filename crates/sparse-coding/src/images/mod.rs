//! Restoring images from the codes of their patches.

mod denoise;
mod image;
mod inpaint;
mod levels;
mod noise;
mod patches;
mod pyramid;
mod restore;

pub use denoise::Denoiser;
pub use image::Image;
pub use inpaint::Inpainter;
pub use noise::estimate_noise;
pub use patches::Patches;
pub use restore::Restored;
