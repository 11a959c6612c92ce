//! Reads tensors from a safetensors file, each only if it has the type and shape that is asked for.
//! The file is read and not mapped, so that one cut short while in use is an error and no crash.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use safetensors::Dtype;
use safetensors::tensor::Metadata;

use super::model_file::{cut_off, damaged, unreadable, unsupported};
use crate::error::Result;
use crate::platform::Stamp;
use crate::store::file;

/// The format's own limit. Text, such as an error page saved as the model, reads as far more.
const MAX_HEADER_BYTES: u64 = 100_000_000;

pub struct Weights {
    pub stamp: Stamp,
    path: PathBuf,
    file: Mutex<File>,
    header: Metadata,
    data_start: u64,
}

/// A matrix that stays in the file, to be read a few rows at a time.
pub struct Table {
    start: u64,
    width: usize,
}

impl Weights {
    pub fn open(path: PathBuf) -> Result<Self> {
        let failed = |cause: io::Error| unreadable(&path, &cause);
        let mut file = File::open(&path).map_err(failed)?;
        let stamp = Stamp::of(&file.metadata().map_err(failed)?);
        let mut length = [0; 8];
        file.read_exact(&mut length).map_err(failed)?;
        let header_bytes = u64::from_le_bytes(length);
        if header_bytes > MAX_HEADER_BYTES {
            return Err(damaged(&path, "it is not a safetensors file"));
        }
        let mut header = vec![0; header_bytes as usize];
        file.read_exact(&mut header).map_err(failed)?;
        // Parsing also checks that the tensors follow each other and fit their shapes.
        let header: Metadata =
            serde_json::from_slice(&header).map_err(|cause| damaged(&path, cause))?;
        let data_start = length.len() as u64 + header_bytes;
        if stamp.size.saturating_sub(data_start) < header.data_len() as u64 {
            return Err(cut_off(&path));
        }
        Ok(Self { stamp, path, file: Mutex::new(file), header, data_start })
    }

    /// A hash of the whole file, which is read for it.
    pub fn digest(&self) -> Result<u64> {
        file::hash(&self.path)?
            .ok_or_else(|| unreadable(&self.path, &io::ErrorKind::NotFound.into()))
    }

    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        self.read(self.locate(name, shape)?, shape.iter().product())
    }

    pub fn table(&self, name: &str, rows: usize, width: usize) -> Result<Table> {
        Ok(Table { start: self.locate(name, &[rows, width])?, width })
    }

    pub fn rows(&self, table: &Table, first: usize, count: usize) -> Result<Vec<f32>> {
        let offset = first * table.width * size_of::<f32>();
        self.read(table.start + offset as u64, count * table.width)
    }

    fn locate(&self, name: &str, shape: &[usize]) -> Result<u64> {
        // A model that was saved with a task's head keeps the encoder under `bert.`.
        let info = self.header.info(name).or_else(|| self.header.info(&format!("bert.{name}")));
        let info = info.ok_or_else(|| unsupported(&self.path, format!("it has no {name}")))?;
        if info.dtype != Dtype::F32 {
            return Err(unsupported(&self.path, format!("{name} is {}, not F32", info.dtype)));
        }
        if info.shape != shape {
            let why = format!("{name} is {:?}, but the configuration says {shape:?}", info.shape);
            return Err(damaged(&self.path, why));
        }
        Ok(self.data_start + info.data_offsets.0 as u64)
    }

    fn read(&self, start: u64, count: usize) -> Result<Vec<f32>> {
        let mut values = vec![0.0_f32; count];
        // Each read seeks first, so a panic in another thread leaves nothing to repair.
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(start))
            .and_then(|_| file.read_exact(bytemuck::cast_slice_mut(&mut values)))
            .map_err(|cause| unreadable(&self.path, &cause))?;
        if cfg!(target_endian = "big") {
            values.iter_mut().for_each(|value| *value = f32::from_le_bytes(value.to_ne_bytes()));
        }
        Ok(values)
    }
}
