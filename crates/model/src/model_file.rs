//! A [`Pipeline`] on disk: eight magic bytes, the format's version and a CRC-32 of the rest (each a little-endian
//! `u32`), then MessagePack with named fields, so that a later release can add a field with a default.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Pipeline;
use crate::error::ModelFileError;

const MAGIC: &[u8; 8] = b"\x89JOMINY\n";
const VERSION: u32 = 1;

impl Pipeline {
    pub fn save(&self, path: &Path, force: bool) -> Result<(), crate::Error> {
        Ok(jominy_table::write_atomically(path, &self.to_bytes(), force)?)
    }

    pub fn load(path: &Path) -> Result<Self, crate::Error> {
        let bytes = std::fs::read(path).map_err(|error| jominy_table::Error::unreadable(path, &error))?;
        Self::from_bytes(&path.display().to_string(), &bytes)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        pack(self)
    }

    /// `name` is what messages call the file.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, crate::Error> {
        Ok(unpack(name, bytes)?)
    }
}

pub(crate) fn pack(model: &impl Serialize) -> Vec<u8> {
    let body = rmp_serde::to_vec_named(model).expect("a model holds nothing that MessagePack cannot");
    [&MAGIC[..], &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
}

pub(crate) fn unpack<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T, ModelFileError> {
    let damaged = || ModelFileError::DamagedModelFile { path: name.into() };
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| ModelFileError::NotAModel { path: name.into() })?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    let (checksum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
    match u32::from_le_bytes(*version) {
        VERSION if crc32fast::hash(body).to_le_bytes() == *checksum => {
            rmp_serde::from_slice(body).map_err(|_| damaged())
        }
        version if version > VERSION => Err(ModelFileError::NewerModel { path: name.into(), version }),
        _ => Err(damaged()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cut_or_flipped_bit_goes_unnoticed() {
        let bytes = pack(&vec![1.5, -2.25, 1e300]);
        assert_eq!(unpack("m", &bytes), Ok(vec![1.5, -2.25, 1e300]));
        for at in 0..bytes.len() {
            assert!(unpack::<Vec<f64>>("m", &bytes[..at]).is_err(), "cut at {at}");
            let mut flipped = bytes.clone();
            flipped[at] ^= 4;
            assert!(unpack::<Vec<f64>>("m", &flipped).is_err(), "flipped at {at}");
        }
    }
}
