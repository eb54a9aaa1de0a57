//! The vector kernels, each beside its scalar twin.
//!
//! A kernel is written once, generic over the instruction set, and [`Simd`] picks the set at run
//! time. Kernels are `#[inline(always)]` so that they are compiled with that set enabled.

/// Evaluates `$vector` with `$token` bound to the instruction set in use, or else `$scalar`.
/// AVX-512 is used only by kernels that are `wide`, since it is slower on narrower vectors.
macro_rules! dispatch {
    (wide $simd:expr, $token:ident => $vector:expr, else $scalar:expr) => {
        match $simd.level {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Avx512(_, $token) => dispatch!(@run $token, $vector),
            _ => dispatch!($simd, $token => $vector, else $scalar),
        }
    };
    ($simd:expr, $token:ident => $vector:expr, else $scalar:expr) => {
        match $simd.level {
            $crate::simd::Level::Scalar => $scalar,
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Sse4_2($token) => dispatch!(@run $token, $vector),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Avx2($token) | $crate::simd::Level::Avx512($token, _) => {
                dispatch!(@run $token, $vector)
            }
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Level::Neon($token) => dispatch!(@run $token, $vector),
        }
    };
    (@run $token:ident, $vector:expr) => {
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $vector)
    };
}

mod bits;
mod byte_set;
mod dialect;
mod fields;
mod json;
mod lanes;
mod line_breaks;
mod log;
mod lookup;
mod marks;
mod packed;
mod scattered;
mod short_texts;
mod simple_fields;
mod strided;
mod template;

use std::fmt;

use fearless_simd::{SimdBase, u8x16, u8x32};

pub(crate) use byte_set::ByteSet;
pub(crate) use dialect::{Dialect, Separator};
pub(crate) use json::{JsonDialect, JsonSyntax};
pub(crate) use log::Words;
pub(crate) use marks::{MAX_WINDOW_LEN, Marks};
pub(crate) use packed::Packed;
pub(crate) use short_texts::TextCache;
pub(crate) use strided::MAX_GROUP;
pub(crate) use template::Template;

use crate::error::Error;

/// A set of vector instructions that this processor has. Results are the same with each.
///
/// It displays as `scalar`, `sse4.2`, `avx2`, `avx512` or `neon`.
#[derive(Clone, Copy, Debug)]
pub struct Simd {
    level: Level,
}

/// Each token is proof that the processor has its instructions.
#[derive(Clone, Copy, Debug)]
enum Level {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Sse4_2(fearless_simd::x86::Sse4_2),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::x86::Avx2, fearless_simd::x86::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::aarch64::Neon),
}

/// The names that [`Simd::at_most`] accepts, narrowest first.
const CAPS: [&str; 5] = ["scalar", "sse4.2", "neon", "avx2", "avx512"];

impl Simd {
    const SCALAR: Self = Self { level: Level::Scalar };

    /// The widest set that this processor has.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::SCALAR)
    }

    /// Every set that this processor has, from `scalar` up.
    #[doc(hidden)]
    pub fn available() -> impl Iterator<Item = Self> {
        let best = fearless_simd::Level::new();
        let levels = [
            Some(Level::Scalar),
            #[cfg(target_arch = "x86_64")]
            best.as_sse4_2().map(Level::Sse4_2),
            #[cfg(target_arch = "x86_64")]
            best.as_avx2().map(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            best.as_avx2().zip(best.as_avx512()).map(|(avx2, avx512)| Level::Avx512(avx2, avx512)),
            #[cfg(target_arch = "aarch64")]
            best.as_neon().map(Level::Neon),
        ];
        levels.into_iter().flatten().map(|level| Self { level })
    }

    /// The widest set that this processor has, up to the named one.
    ///
    /// # Errors
    ///
    /// If the name is not `scalar`, `sse4.2`, `neon`, `avx2` or `avx512`.
    pub fn at_most(name: &str) -> Result<Self, Error> {
        let rank = |name: &str| CAPS.iter().position(|cap| cap.eq_ignore_ascii_case(name));
        let cap = rank(name).ok_or_else(|| {
            Error::invalid(format!("found `{name}`, expected one of {}", CAPS.join(", ")))
        })?;
        let allowed = Self::available().filter(|simd| rank(simd.name()) <= Some(cap));
        Ok(allowed.last().unwrap_or(Self::SCALAR))
    }

    /// Runs `work` with this instruction set enabled, so that the compiler can vectorise its loops
    /// for it.
    #[inline(always)]
    pub(crate) fn vectorized<T>(self, work: impl FnOnce() -> T) -> T {
        dispatch!(self, simd => work(), else work())
    }

    fn name(self) -> &'static str {
        match self.level {
            Level::Scalar => "scalar",
            #[cfg(target_arch = "x86_64")]
            Level::Sse4_2(_) => "sse4.2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(..) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
        }
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A shuffle table that turns a number `n` below 8 into `1 << n`.
const BIT: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];

/// Repeats 16 bytes in both halves of a vector, since a shuffle works on each half separately.
#[inline(always)]
fn twice<S: fearless_simd::Simd>(simd: S, half: &[u8; 16]) -> u8x32<S> {
    u8x32::block_splat(u8x16::from_slice(simd, half))
}

/// Whether one instruction can shuffle or compress 64 bytes. The answer is a constant in each
/// compiled kernel.
#[inline(always)]
fn has_wide_shuffles(simd: impl fearless_simd::Simd) -> bool {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        fearless_simd::Level::Avx512(_) => true,
        _ => false,
    }
}

/// Prefetches the cache line some way after `bytes[at]`. The processor's own prefetcher stops at
/// each page boundary, and this does not. An address past the end is harmless.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn prefetch_ahead(simd: impl fearless_simd::Simd, bytes: &[u8], at: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        const DISTANCE: usize = 2048;
        fearless_simd::kernel!(
            #[inline(always)]
            fn prefetch(_token: Sse4_2, address: *const u8) {
                _mm_prefetch::<_MM_HINT_T0>(address.cast());
            }
        );
        if let Some(token) = simd.level().as_sse4_2() {
            prefetch(token, bytes.as_ptr().wrapping_add(at + DISTANCE));
        }
    }
}
