//! The access file: all that a node needs to find the coordinator, trust it and be admitted.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use queens_ledger::text_form;
use serde::{Deserialize, Serialize};
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::version::TLS13;
use tokio_rustls::rustls::{self, ClientConfig};

use crate::certificate::{Der, FixedDate, Identity, provider};
use crate::secret_file::{malformed, parse_json, read_text, write_secret};
use crate::{AccessError, Address};

/// What a peer may do. The coordinator knows it from the certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Computes, and reads status and results.
    Worker,
    /// Also submits, cancels, resumes and discards.
    Admin,
}

impl Role {
    /// The name of this role's access file in a state directory.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Worker => "worker.access",
            Self::Admin => "admin.access",
        }
    }
}

/// The contents of an access file, which is this as JSON.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    pub(crate) format: u32,
    /// Where the coordinator said that it listens.
    #[serde(with = "text_form")]
    pub address: Address,
    /// This is only for people who read the file. The certificate decides what its holder may do.
    pub(crate) role: Role,
    pub(crate) authority: Der,
    #[serde(flatten)]
    pub(crate) identity: Identity,
}

impl Access {
    /// Reads the file, whatever its permissions, line ends or byte-order mark.
    pub fn read(path: &Path) -> Result<Self, AccessError> {
        Self::parse(&read_text(path)?, path)
    }

    /// Reads a file's text. `path` is for messages.
    pub fn parse(text: &str, path: &Path) -> Result<Self, AccessError> {
        let access: Self = parse_json(text, path)?;
        access.connector().map_err(|error| malformed(path, error))?;
        Ok(access)
    }

    /// The file's text, on one line.
    pub fn to_line(&self) -> String {
        serde_json::json!(self).to_string()
    }

    /// Writes the file, for its owner's eyes only.
    pub fn write(&self, path: &Path) -> Result<(), AccessError> {
        write_secret(self, path)
    }

    pub(crate) fn connector(&self) -> Result<TlsConnector, rustls::Error> {
        let (chain, key) = self.identity.for_rustls();
        let config = ClientConfig::builder_with_details(provider(), Arc::new(FixedDate))
            .with_protocol_versions(&[&TLS13])?
            .with_root_certificates(self.authority.as_root()?)
            .with_client_auth_cert(chain, key)?;
        Ok(Arc::new(config).into())
    }
}

impl fmt::Debug for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} access to {}", self.role, self.address)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;
    use std::sync::LazyLock;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Keys;

    static ACCESS: LazyLock<Access> = LazyLock::new(|| {
        Keys::generate().unwrap().access(Role::Worker, "node1:7878".parse().unwrap())
    });

    #[test]
    fn it_is_written_for_its_owner_alone_and_read_however_it_was_saved() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("worker.access");
        ACCESS.write(&path).unwrap();
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
        let windows =
            format!("\u{feff}{}\r\n", fs::read_to_string(&path).unwrap().replace('\n', "\r\n"));
        let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
        for copy in [windows.into_bytes(), utf16] {
            fs::write(&path, copy).unwrap();
            assert_eq!(Access::read(&path).unwrap(), *ACCESS);
        }
    }

    #[test]
    fn a_newer_format_is_refused_by_name() {
        let refusal = Access::parse(r#"{"format": 2}"#, Path::new("file")).unwrap_err();
        assert!(matches!(refusal, AccessError::Newer { format: 2, .. }));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn damaged_text_is_refused_or_reads_back(at: prop::sample::Index, patch in ".{0,3}") {
            let (mut text, path) = (ACCESS.to_line(), Path::new("file"));
            let at = at.index(text.len());
            prop_assert!(Access::parse(&text[..at], path).is_err(), "seed 1");
            text.replace_range(at..=at, &patch);
            if let Ok(access) = Access::parse(&text, path) {
                prop_assert_eq!(Access::parse(&access.to_line(), path).unwrap(), access, "seed 1");
            }
        }
    }
}
