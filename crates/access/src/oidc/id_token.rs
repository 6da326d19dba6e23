//! Checking what a provider has signed: ID tokens, user info and access tokens.

use jsonwebtoken::crypto::{CryptoProvider, JwtVerifier, KeyUtils};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::signature::{self, Verifier};
use jsonwebtoken::{Algorithm, DecodingKey, DecodingKeyKind, Validation};
use ring::signature::{self as ring_signature, RsaPublicKeyComponents, UnparsedPublicKey};

use super::{Claims, Oidc};
use crate::Result;

/// TLS needs `ring` anyway, and each of `jsonwebtoken`'s own back ends would be a second library.
static RING: CryptoProvider = CryptoProvider {
    signer_factory: |_, _| Err(ErrorKind::InvalidAlgorithm.into()),
    verifier_factory: |&algorithm, key| Ok(Box::new(PublicKey { algorithm, key: key.clone() })),
    key_utils: KeyUtils::new_unimplemented(),
};

/// What a signed token must say, beside its issuer.
struct Expected<'a> {
    /// For messages.
    noun: &'a str,
    audience: &'a str,
    claims: &'a [&'a str],
}

const TOKEN_CLAIMS: [&str; 4] = ["iss", "sub", "aud", "exp"];

/// Checks an ID token, as section 3.1.3.7 of OpenID Connect Core asks.
pub fn verify(token: &str, keys: &[Jwk], settings: &Oidc, nonce: &str) -> Result<Claims> {
    let expected =
        Expected { noun: "ID token", audience: &settings.client_id, claims: &TOKEN_CLAIMS };
    let claims = decode(token, keys, settings, &expected)?;
    if claims.get("nonce").is_none_or(|claimed| claimed != nonce) {
        return Err("the ID token is refused: its nonce is of another sign-in".into());
    }
    let has_other_audiences = claims["aud"].as_array().is_some_and(|audiences| audiences.len() > 1);
    if claims.get("azp").map_or(has_other_audiences, |party| *party != settings.client_id) {
        return Err("the ID token is refused: it was issued to another client".into());
    }
    Ok(claims)
}

pub fn verify_user_info(token: &str, keys: &[Jwk], settings: &Oidc) -> Result<Claims> {
    let expected = Expected { noun: "user info", audience: &settings.client_id, claims: &["sub"] };
    decode(token, keys, settings, &expected)
}

pub fn verify_access(token: &str, keys: &[Jwk], settings: &Oidc, resource: &str) -> Result<Claims> {
    let expected = Expected { noun: "access token", audience: resource, claims: &TOKEN_CLAIMS };
    decode(token, keys, settings, &expected)
}

fn decode(token: &str, keys: &[Jwk], settings: &Oidc, expected: &Expected<'_>) -> Result<Claims> {
    // It fails only if a provider is already installed.
    let _ = RING.install_default();
    let refused =
        |reason: &dyn std::fmt::Display| format!("the {} is refused: {reason}", expected.noun);
    let header = jsonwebtoken::decode_header(token).map_err(|_| refused(&"it is malformed"))?;
    let mut validation = Validation::new(header.alg);
    validation.set_required_spec_claims(expected.claims);
    validation.set_issuer(&[&settings.issuer]);
    validation.set_audience(&[expected.audience]);
    validation.validate_nbf = true;

    let has_key_id = |key: &&Jwk| header.kid.is_none() || key.common.key_id == header.kid;
    let is_signing_key = |key: &&Jwk| key.common.public_key_use != Some(PublicKeyUse::Encryption);
    let keys = keys.iter().filter(has_key_id).filter(is_signing_key);
    let outcome = keys
        .filter_map(|key| DecodingKey::from_jwk(key).ok())
        .map(|key| jsonwebtoken::decode::<Claims>(token, &key, &validation))
        .find(|decoded| {
            !decoded.as_ref().is_err_and(|error| *error.kind() == ErrorKind::InvalidSignature)
        });
    let outcome = outcome.ok_or_else(|| refused(&"no key of the provider signed it"))?;
    Ok(outcome.map_err(|error| refused(&error))?.claims)
}

struct PublicKey {
    algorithm: Algorithm,
    key: DecodingKey,
}

impl JwtVerifier for PublicKey {
    fn algorithm(&self) -> Algorithm {
        self.algorithm
    }
}

impl Verifier<Vec<u8>> for PublicKey {
    /// Rejects algorithms with a shared secret, and keys whose type does not fit the algorithm.
    fn verify(&self, message: &[u8], signature_bytes: &Vec<u8>) -> signature::Result<()> {
        let outcome = match self.key.kind() {
            DecodingKeyKind::RsaModulusExponent { n, e } => {
                let parameters = match self.algorithm {
                    Algorithm::RS256 => &ring_signature::RSA_PKCS1_2048_8192_SHA256,
                    Algorithm::RS384 => &ring_signature::RSA_PKCS1_2048_8192_SHA384,
                    Algorithm::RS512 => &ring_signature::RSA_PKCS1_2048_8192_SHA512,
                    Algorithm::PS256 => &ring_signature::RSA_PSS_2048_8192_SHA256,
                    Algorithm::PS384 => &ring_signature::RSA_PSS_2048_8192_SHA384,
                    Algorithm::PS512 => &ring_signature::RSA_PSS_2048_8192_SHA512,
                    _ => return Err(signature::Error::new()),
                };
                // Some providers lead with a zero byte, which `ring` refuses.
                let n = n.strip_prefix(&[0]).unwrap_or(n);
                RsaPublicKeyComponents { n, e: &e[..] }.verify(parameters, message, signature_bytes)
            }
            DecodingKeyKind::SecretOrDer(point) => {
                let algorithm: &dyn ring_signature::VerificationAlgorithm = match self.algorithm {
                    Algorithm::ES256 => &ring_signature::ECDSA_P256_SHA256_FIXED,
                    Algorithm::ES384 => &ring_signature::ECDSA_P384_SHA384_FIXED,
                    Algorithm::EdDSA => &ring_signature::ED25519,
                    _ => return Err(signature::Error::new()),
                };
                UnparsedPublicKey::new(algorithm, point).verify(message, signature_bytes)
            }
        };
        outcome.map_err(|_| signature::Error::new())
    }
}
