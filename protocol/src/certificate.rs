//! Certificates and their keys, and what both sides of a TLS handshake need.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{
    CertificateParams, DnType, ExtendedKeyUsagePurpose, Issuer, KeyPair, PKCS_ECDSA_P256_SHA256,
};
use serde::{Deserialize, Serialize};
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use tokio_rustls::rustls::time_provider::TimeProvider;
use tokio_rustls::rustls::{self, RootCertStore};

/// The name in every coordinator's certificate, so that tunnels and new addresses work.
pub(crate) const TLS_NAME: &str = "coordinator.queens.invalid";

#[allow(
    deprecated,
    reason = "ring lacks post-quantum algorithms, but builds with a C compiler alone"
)]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

/// The date that TLS is told, since a node's own clock may read anything. The certificates are
/// valid from 1975 to 4096.
#[derive(Debug)]
pub(crate) struct FixedDate;

impl TimeProvider for FixedDate {
    fn current_time(&self) -> Option<UnixTime> {
        const START_OF_2000: Duration = Duration::from_secs(946_684_800);
        Some(UnixTime::since_unix_epoch(START_OF_2000))
    }
}

/// A certificate or a key. Files hold it in base64.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Der(pub(crate) Vec<u8>);

impl Der {
    pub(crate) fn as_root(&self) -> Result<RootCertStore, rustls::Error> {
        let mut roots = RootCertStore::empty();
        roots.add(self.0.as_slice().into())?;
        Ok(roots)
    }
}

impl TryFrom<String> for Der {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        BASE64_STANDARD.decode(text).map(Self)
    }
}

impl From<Der> for String {
    fn from(der: Der) -> Self {
        BASE64_STANDARD.encode(der.0)
    }
}

/// A certificate, and the key that proves it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub(crate) certificate: Der,
    key: Der,
}

impl Identity {
    pub(crate) fn issue(
        name: &str,
        purpose: ExtendedKeyUsagePurpose,
        issuer: &Issuer<'_, KeyPair>,
    ) -> Result<Self, rcgen::Error> {
        let mut params = CertificateParams::new([name.to_owned()])?;
        params.distinguished_name.push(DnType::CommonName, name);
        params.extended_key_usages = vec![purpose];
        let key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256)?;
        let certificate = Der(params.signed_by(&key, issuer)?.der().to_vec());
        Ok(Self { certificate, key: Der(key.serialize_der()) })
    }

    pub(crate) fn for_rustls(&self) -> (Vec<CertificateDer<'static>>, PrivateKeyDer<'static>) {
        (vec![self.certificate.0.clone().into()], PrivateKeyDer::Pkcs8(self.key.0.clone().into()))
    }
}
