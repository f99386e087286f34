//! A file on a server, read in blocks that the cache keeps.
//!
//! The cache holds a file's [`Edition`], and its blocks under keys that name that edition. So the blocks of a file that
//! has changed are never mixed with the new ones. If the server gives no validator, only a single answer is sure to be
//! of a single edition, so the file is downloaded whole.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use serde::{Deserialize, Serialize};

use super::cache::checksum;
use super::client::{Client, Failure, Reply, strong_form};
use super::url::Url;
use crate::error::{Error, Result};
use crate::message::{Setting, message};

/// Enough for a header in one block, and small beside a COG's tile. It is part of the cache's format.
const BLOCK_BYTES: u64 = 1 << 18;
/// The most that is asked for at once, whatever a damaged header claims.
const MOST_BYTES_AT_ONCE: usize = 1 << 31;
const EDITION: &str = "edition";

/// One state of a file.
#[derive(Serialize, Deserialize)]
struct Edition {
    length: u64,
    validator: Option<String>,
    /// Without a validator nothing shows that a file is the same as before, so this is random. With one it is 0.
    nonce: u64,
}

pub(in crate::io::dem) struct RemoteFile {
    client: Arc<Client>,
    url: Url,
    edition: Edition,
    /// Why the last download failed, if it did. It is held during a download, so that two threads do not make the same.
    failure: Mutex<Option<Error>>,
    /// The checksum of each block that has been read or downloaded, by its number.
    seen: Mutex<HashMap<u64, [u8; 4]>>,
    /// Why it was found damaged or changed. No more of it enters the cache after that.
    rejection: OnceLock<Error>,
}

/// Some blocks in a row, and the content of those that have been found.
struct Wanted {
    first: u64,
    blocks: Vec<Option<Vec<u8>>>,
}

impl Wanted {
    /// The numbers of the first run of blocks that are missing.
    fn first_gap(&self) -> Option<Range<u64>> {
        let start = self.blocks.iter().position(Option::is_none)?;
        let missing = self.blocks[start..].iter().take_while(|it| it.is_none());
        let start = self.first + start as u64;
        Some(start..start + missing.count() as u64)
    }

    fn offer(&mut self, number: u64, block: Vec<u8>) {
        let index = number.checked_sub(self.first);
        if let Some(slot) = index.and_then(|index| self.blocks.get_mut(index as usize)) {
            *slot = Some(block);
        }
    }
}

impl RemoteFile {
    /// The file as the cache knows it, with no request.
    pub(super) fn as_cached(client: &Arc<Client>, url: &Url) -> Option<Self> {
        let edition = serde_json::from_slice(&client.cache.get(&url.key(EDITION))?).ok()?;
        Some(Self::new(client, url, edition))
    }

    /// The file as the server has it, or offline as the cache does. `None` if the server has no such file.
    pub(super) fn as_it_is_now(client: &Arc<Client>, url: &Url) -> Result<Option<Self>> {
        if client.is_offline
            && let Some(file) = Self::as_cached(client, url)
        {
            return Ok(Some(file));
        }
        let Some(edition) = client.retrying(url, || ask_edition(client, url))? else {
            return Ok(None);
        };
        let record = serde_json::to_vec(&edition).map_err(|cause| url.error(cause.to_string()))?;
        client.cache.put(&url.key(EDITION), &record)?;
        Ok(Some(Self::new(client, url, edition)))
    }

    /// Removes the edition and every block that has been seen from the cache, so that the next run downloads them again.
    /// Offline they stay, since nothing could replace the sound blocks among them.
    fn evict(&self) {
        if self.client.is_offline {
            return;
        }
        self.client.cache.remove(&self.url.key(EDITION));
        for &number in self.seen().keys() {
            self.client.cache.remove(&self.key(number));
        }
    }

    /// Takes the file out of the cache, and keeps other threads from putting it back.
    pub(super) fn reject(&self, error: &Error) {
        self.rejection.get_or_init(|| error.clone());
        self.evict();
    }

    /// Rejects the file if `outcome` is a failure to make sense of its bytes. A failure to get them leaves the cache alone.
    pub(super) fn reject_if_unreadable<Done>(&self, outcome: Result<Done>) -> Result<Done> {
        outcome.inspect_err(|error| {
            // An ambiguous file is sound, and only needs a setting.
            if matches!(error, Error::File { .. }) && self.failure().is_none() {
                self.reject(error);
            }
        })
    }

    fn new(client: &Arc<Client>, url: &Url, edition: Edition) -> Self {
        Self {
            client: client.clone(),
            url: url.clone(),
            edition,
            failure: Mutex::new(None),
            seen: Mutex::default(),
            rejection: OnceLock::new(),
        }
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn len(&self) -> u64 {
        self.edition.length
    }

    /// Why the last download failed, if it did.
    pub fn failure(&self) -> Option<Error> {
        let failure = self.failure.lock();
        failure.unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Bytes that lie within the file. A failure holds an [`Error`].
    pub fn read(&self, offset: u64, len: usize) -> io::Result<Vec<u8>> {
        if len > MOST_BYTES_AT_ONCE {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let first = offset / BLOCK_BYTES;
        let end = (offset + len as u64).div_ceil(BLOCK_BYTES);
        let mut wanted = Wanted {
            first,
            blocks: vec![None; (end - first) as usize],
        };
        self.look_in_cache(&mut wanted);
        if wanted.first_gap().is_some() {
            let mut failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner);
            // Another thread may have fetched them meanwhile.
            self.look_in_cache(&mut wanted);
            *failure = self.download_all(&mut wanted).err();
            if let Some(error) = failure.clone() {
                return Err(io::Error::other(error));
            }
        }
        let blocks: Vec<_> = wanted.blocks.into_iter().flatten().collect();
        Ok(blocks.concat()[(offset % BLOCK_BYTES) as usize..][..len].to_vec())
    }

    fn key(&self, number: u64) -> String {
        let Edition {
            length,
            validator,
            nonce,
        } = &self.edition;
        let validator = validator.as_deref().unwrap_or_default();
        self.url
            .key(format_args!("{length} {validator} {nonce}\nblock {number}"))
    }

    /// The last block may be short.
    fn bytes_of(&self, blocks: Range<u64>) -> Range<u64> {
        blocks.start * BLOCK_BYTES..blocks.end.saturating_mul(BLOCK_BYTES).min(self.len())
    }

    fn block_len(&self, number: u64) -> u64 {
        let bytes = self.bytes_of(number..number + 1);
        bytes.end - bytes.start
    }

    fn look_in_cache(&self, wanted: &mut Wanted) {
        for (number, block) in (wanted.first..).zip(&mut wanted.blocks) {
            if block.is_none() {
                let cached = self.client.cache.get(&self.key(number));
                *block = cached.filter(|block| block.len() as u64 == self.block_len(number));
                if let Some(block) = block {
                    self.seen().entry(number).or_insert_with(|| checksum(block));
                }
            }
        }
    }

    fn seen(&self) -> MutexGuard<'_, HashMap<u64, [u8; 4]>> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A try that brings any block that was wanted is a success, so a weak connection gets there in the end.
    fn download_all(&self, wanted: &mut Wanted) -> Result<()> {
        if self.edition.validator.is_none() && wanted.first_gap().is_some() {
            let outcome = self
                .client
                .retrying(&self.url, || self.download_whole(wanted));
            // A later run could not tell whether the rest belongs with the part that has arrived.
            return outcome.inspect_err(|_| self.evict());
        }
        while let Some(gap) = wanted.first_gap() {
            self.client.retrying(&self.url, || {
                let outcome = self.download(gap.clone(), wanted);
                let has_advanced = wanted.first_gap().is_none_or(|it| it.start > gap.start);
                match outcome {
                    Ok(()) | Err(Failure::Passing { .. }) if has_advanced => Ok(()),
                    Ok(()) => Err(Failure::passing("the server sends too little")),
                    Err(failure) => Err(failure),
                }
            })?;
        }
        Ok(())
    }

    /// Keeps each block as it arrives. A server may send less than is asked for, and is then asked for the rest.
    fn download(&self, blocks: Range<u64>, wanted: &mut Wanted) -> Result<(), Failure> {
        let mut asked = self.bytes_of(blocks);
        let mut unfinished = Vec::new();
        while !asked.is_empty() {
            let mut reply = self.request(Some(asked.clone()))?;
            let sent = self.part_sent(&reply, &asked)?;
            asked.start = sent.end;
            self.receive(&mut reply, sent, &mut unfinished, wanted)?;
        }
        Ok(())
    }

    fn download_whole(&self, wanted: &mut Wanted) -> Result<(), Failure> {
        if self.len() > self.client.cache.room_bytes() {
            let problem = message!(
                "the server gives no ETag or date that would show a change, so the file must be downloaded whole, \
                           and the cache has no room for it. Raise {}, or download it",
                Setting::CacheSize
            );
            return Err(self.url.error(problem).into());
        }
        let mut reply = self.request(None)?;
        self.receive(&mut reply, 0..self.len(), &mut Vec::new(), wanted)
    }

    fn request(&self, bytes: Option<Range<u64>>) -> Result<Reply, Failure> {
        let Some(reply) = self.client.get(&self.url, bytes)? else {
            let problem = "the server has stopped giving it. It has been removed, or its address is a signed one that has expired. \
                           Get a new address, or try again later";
            return Err(self.url.error(problem).into());
        };
        let is_same_length = reply.length.is_none_or(|length| length == self.len());
        let own = self.edition.validator.as_deref().map(strong_form);
        if !is_same_length || (own.is_some() && reply.validator.as_deref() != own) {
            return Err(self.changed().into());
        }
        Ok(reply)
    }

    /// Reads a body that holds the bytes `sent`. `unfinished` is the start of a block that an earlier body ended within.
    fn receive(
        &self,
        reply: &mut Reply,
        sent: Range<u64>,
        unfinished: &mut Vec<u8>,
        wanted: &mut Wanted,
    ) -> Result<(), Failure> {
        unfinished.truncate((sent.start % BLOCK_BYTES) as usize);
        for number in sent.start / BLOCK_BYTES..sent.end.div_ceil(BLOCK_BYTES) {
            let block = self.bytes_of(number..number + 1);
            let len = block.end.min(sent.end) - block.start.max(sent.start);
            let bytes = self.client.receive(reply, len)?;
            if (bytes.len() as u64) < len {
                return Err(Failure::passing("the connection was cut"));
            }
            unfinished.extend(bytes);
            if block.end <= sent.end {
                let block = std::mem::take(unfinished);
                self.keep(number, &block)?;
                wanted.offer(number, block);
            }
        }
        // Only a body that has been read to its end leaves the connection open for the next request.
        self.client.receive(reply, 1).map(drop)
    }

    /// A block that comes a second time must be the same as the first.
    fn keep(&self, number: u64, block: &[u8]) -> Result<()> {
        let check = checksum(block);
        // Held until the block is in the cache, so that an eviction cannot miss it.
        let mut seen = self.seen();
        if let Some(error) = self.rejection.get() {
            return Err(error.clone());
        }
        if *seen.entry(number).or_insert(check) != check {
            drop(seen);
            return Err(self.changed());
        }
        self.client.cache.put(&self.key(number), block)
    }

    fn changed(&self) -> Error {
        let error = self
            .url
            .error("has changed on the server since its start was read. Open it again");
        self.reject(&error);
        error
    }

    /// A server that ignores ranges sends the whole file. All of it is kept, so that it is sent only once.
    fn part_sent(&self, reply: &Reply, asked: &Range<u64>) -> Result<Range<u64>> {
        match &reply.part {
            Some(part) if part.start == asked.start => Ok(part.start..part.end.min(asked.end)),
            Some(_) => Err(self.url.error(
                "the server sends another part than was asked for. Download the file, and give its path",
            )),
            None if self.len() <= self.client.cache.room_bytes() => Ok(0..self.len()),
            None => Err(self.url.error(
                message!("the server sends only the whole file, which the cache has no room for. Raise {}, or download it", Setting::CacheSize),
            )),
        }
    }
}

/// Asks for one byte. An address that is signed for GET would refuse HEAD.
fn ask_edition(client: &Client, url: &Url) -> Result<Option<Edition>, Failure> {
    let Some(mut reply) = client.get(url, Some(0..1))? else {
        return Ok(None);
    };
    if reply.part.is_some() {
        client.receive(&mut reply, BLOCK_BYTES)?;
    }
    let problem = "the server does not say how large it is, so it may be a web page. Download the DEM, and give its path";
    Ok(Some(Edition {
        length: reply.length.ok_or_else(|| url.error(problem))?,
        nonce: match reply.validator {
            Some(_) => 0,
            None => fastrand::u64(1..),
        },
        validator: reply.validator,
    }))
}
