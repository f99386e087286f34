//! What has been downloaded, on disk. It needs no lock.
//!
//! An entry is one file: its content, and then the CRC-32 of that, little-endian. The file's name is the SHA-256 of the
//! entry's key, in hexadecimal. It is written under another name and then renamed, so another process sees all of it or
//! none, and a kill leaves at most a temporary file. An entry that is missing or fails its check is downloaded again.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use ring::digest::{SHA256, SHA256_OUTPUT_LEN, digest};

use crate::error::{Error, Result};
use crate::message::{Setting, message};

/// The folder of this version of the format. Another version gets a folder of its own.
const VERSION_FOLDER: &str = "downloads-v1";
const TEMPORARY_PREFIX: &str = ".unfinished-";
/// A temporary file this old was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
/// Tidying leaves one part in so many of the cap free, and is done again when that much has been written.
const PARTS_OF_THE_CAP: u64 = 16;

pub(super) struct Cache {
    folder: PathBuf,
    cap_bytes: u64,
    /// How much may be written before the folder is tidied.
    allowance_bytes: Mutex<u64>,
}

struct Entry {
    path: PathBuf,
    bytes: u64,
    last_used: SystemTime,
}

impl Cache {
    /// Nothing is made until an entry is put in it.
    pub fn new(folder: &Path, cap_bytes: u64) -> Self {
        Self {
            folder: folder.join(VERSION_FOLDER),
            cap_bytes,
            allowance_bytes: Mutex::new(0),
        }
    }

    /// The most that is sure to be kept.
    pub fn room_bytes(&self) -> u64 {
        self.cap_bytes - self.cap_bytes / PARTS_OF_THE_CAP
    }

    pub fn get(&self, key: &str) -> Option<Vec<u8>> {
        let path = self.path(key);
        let mut content = fs::read(&path).ok()?;
        let check = content.split_off(content.len().checked_sub(size_of::<u32>())?);
        // Empty content has the check 0, which a file that was zeroed by a power cut would pass.
        if content.is_empty() || check != checksum(&content) {
            return None;
        }
        // A cache that cannot be written to can still be read.
        let file = File::options().write(true).open(&path);
        let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        Some(content)
    }

    pub fn put(&self, key: &str, content: &[u8]) -> Result<()> {
        self.write(key, content).map_err(|cause| {
            let fix = message!(
                "Check that it has room and may be written to, or name another with {}",
                Setting::Cache
            );
            let problem = message!("the cache cannot be written: {}. {}", cause.kind(), fix);
            Error::file(&self.folder, problem)
        })
    }

    pub fn remove(&self, key: &str) {
        // Another process may have removed it already.
        let _ = fs::remove_file(self.path(key));
    }

    fn path(&self, key: &str) -> PathBuf {
        let hash = digest(&SHA256, key.as_bytes());
        let digits = hash.as_ref().iter().map(|byte| format!("{byte:02x}"));
        self.folder.join(digits.collect::<String>())
    }

    fn write(&self, key: &str, content: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        // Made as any other file is, so that users who share a cache can read it.
        let mut file = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .make_in(&self.folder, |path| File::create_new(path))?;
        file.write_all(content)?;
        file.write_all(&checksum(content))?;
        let path = self.path(key);
        // Windows refuses to replace an entry that another process is reading, and that one will do.
        if let Err(failure) = file.persist(&path)
            && !path.is_file()
        {
            return Err(failure.error);
        }
        self.count_written((content.len() + size_of::<u32>()) as u64)
    }

    fn count_written(&self, bytes: u64) -> io::Result<()> {
        let allowance = self.allowance_bytes.lock();
        let mut allowance_bytes = allowance.unwrap_or_else(PoisonError::into_inner);
        *allowance_bytes = match allowance_bytes.checked_sub(bytes) {
            Some(left) => left,
            None => {
                self.evict_least_recently_used()?;
                self.cap_bytes / PARTS_OF_THE_CAP
            }
        };
        Ok(())
    }

    fn evict_least_recently_used(&self) -> io::Result<()> {
        let mut entries = self.sweep()?;
        entries.sort_by_key(|entry| entry.last_used);
        let mut held_bytes: u64 = entries.iter().map(|entry| entry.bytes).sum();
        for entry in entries {
            if held_bytes <= self.room_bytes() {
                break;
            }
            let _ = fs::remove_file(&entry.path);
            held_bytes -= entry.bytes;
        }
        Ok(())
    }

    /// Lists the entries, and removes abandoned temporary files. It leaves alone any file that is not the cache's own.
    fn sweep(&self) -> io::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for file in fs::read_dir(&self.folder)?.flatten() {
            let Ok(metadata) = file.metadata() else {
                continue;
            };
            let last_used = metadata.modified()?;
            let name = file.file_name().to_string_lossy().into_owned();
            if is_entry_name(&name) {
                entries.push(Entry {
                    path: file.path(),
                    bytes: metadata.len(),
                    last_used,
                });
            } else if name.starts_with(TEMPORARY_PREFIX)
                && last_used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)
            {
                let _ = fs::remove_file(file.path());
            }
        }
        Ok(entries)
    }
}

fn is_entry_name(name: &str) -> bool {
    name.len() == 2 * SHA256_OUTPUT_LEN && name.bytes().all(|digit| digit.is_ascii_hexdigit())
}

pub(super) fn checksum(content: &[u8]) -> [u8; 4] {
    let mut crc = flate2::Crc::new();
    crc.update(content);
    crc.sum().to_le_bytes()
}
