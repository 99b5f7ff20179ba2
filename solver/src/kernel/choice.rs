//! The names of the back ends, and which of them this CPU can run.

use std::fmt;
use std::str::FromStr;

/// The instructions that a [`Counter`](crate::Counter) runs on. No value depends on the choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kernel {
    /// x86-64 with AVX-512 VBMI2: Intel since Ice Lake, AMD since Zen 4.
    Avx512,
    /// x86-64 with AVX2.
    Avx2,
    /// Safe Rust for any CPU.
    Portable,
}

/// The text names no [`Kernel`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no kernel `{0}`: use one of {names}", names = list(&Kernel::ALL))]
pub struct UnknownKernel(String);

/// This CPU cannot run the [`Kernel`] that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the {kernel} kernel needs {}, which this CPU lacks: use one of {}",
    missing.join(", "),
    list(&Kernel::available())
)]
pub struct UnsupportedKernel {
    kernel: Kernel,
    missing: Vec<&'static str>,
}

fn list(kernels: &[Kernel]) -> String {
    kernels.iter().map(|kernel| kernel.name()).collect::<Vec<_>>().join(", ")
}

impl Kernel {
    /// The fastest first.
    const ALL: [Self; 3] = [Self::Avx512, Self::Avx2, Self::Portable];

    /// The fastest kernel that this CPU can run.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// The kernels that this CPU can run, the fastest first.
    pub fn available() -> Vec<Self> {
        Self::ALL.into_iter().filter(|kernel| kernel.check().is_ok()).collect()
    }

    pub(crate) fn check(self) -> Result<(), UnsupportedKernel> {
        let missing = match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 if !is_x86_feature_detected!("avx512vbmi2") => vec!["avx512vbmi2"],
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 if !is_x86_feature_detected!("avx2") => vec!["avx2"],
            #[cfg(not(target_arch = "x86_64"))]
            Self::Avx512 | Self::Avx2 => vec!["x86-64"],
            _ => return Ok(()),
        };
        Err(UnsupportedKernel { kernel: self, missing })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Avx512 => "avx512",
            Self::Avx2 => "avx2",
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
