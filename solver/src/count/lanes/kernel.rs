//! The names of the back ends, and which of them this CPU can run.

use std::fmt;
use std::str::FromStr;

use fearless_simd::{Fallback, Level};

use super::Lanes;

/// The instructions that a [`Counter`](crate::Counter) runs on. No value depends on the choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kernel {
    /// x86-64 with AVX-512 VBMI2: Intel since Ice Lake, AMD since Zen 4.
    Avx512,
    /// x86-64 with AVX2.
    Avx2,
    /// 64-bit Arm.
    Neon,
    /// Plain Rust for any CPU.
    Portable,
}

/// The text names no [`Kernel`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no kernel `{0}`: use one of {names}", names = list(&Kernel::ALL))]
pub struct UnknownKernel(String);

/// This CPU cannot run the [`Kernel`] that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the {0} kernel needs {needs}, which this CPU lacks: use one of {others}",
    needs = .0.needs(),
    others = list(&Kernel::available())
)]
pub struct UnsupportedKernel(Kernel);

/// Makes something for any back end, such as a boxed engine whose type does not name it.
pub(crate) trait WithLanes {
    type Made;

    fn with<L: Lanes>(self, lanes: L) -> Self::Made;
}

impl WithLanes for () {
    type Made = ();

    fn with<L: Lanes>(self, _: L) {}
}

fn list(kernels: &[Kernel]) -> String {
    kernels.iter().map(|kernel| kernel.name()).collect::<Vec<_>>().join(", ")
}

impl Kernel {
    /// The fastest first.
    const ALL: [Self; 4] = [Self::Avx512, Self::Avx2, Self::Neon, Self::Portable];

    /// The fastest kernel that this CPU can run.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// The kernels that this CPU can run, the fastest first.
    pub fn available() -> Vec<Self> {
        Self::ALL.into_iter().filter(|kernel| kernel.make(()).is_ok()).collect()
    }

    pub(crate) fn make<T: WithLanes>(self, maker: T) -> Result<T::Made, UnsupportedKernel> {
        let made = match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => Level::new().as_avx512().map(|lanes| maker.with(lanes)),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => Level::new().as_avx2().map(|lanes| maker.with(lanes)),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => Level::new().as_neon().map(|lanes| maker.with(lanes)),
            Self::Portable => Some(maker.with(Fallback::new())),
            _ => None,
        };
        made.ok_or(UnsupportedKernel(self))
    }

    fn needs(self) -> &'static str {
        match self {
            Self::Avx512 => "AVX-512 with VBMI2 and the other extensions of Ice Lake and Zen 4",
            Self::Avx2 => "AVX2 and the rest of x86-64-v3",
            Self::Neon => "the NEON instructions of 64-bit Arm",
            Self::Portable => "nothing",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Avx512 => "avx512",
            Self::Avx2 => "avx2",
            Self::Neon => "neon",
            Self::Portable => "portable",
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Kernel {
    type Err = UnknownKernel;

    fn from_str(name: &str) -> Result<Self, UnknownKernel> {
        let known = Self::ALL.into_iter().find(|kernel| kernel.name() == name);
        known.ok_or_else(|| UnknownKernel(name.to_owned()))
    }
}
