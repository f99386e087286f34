//! A file on a server, read in blocks that the cache keeps.
//!
//! The cache holds a file's [`Edition`], and its blocks under keys that name that edition. So the blocks of a file that
//! has changed are never mixed with the new ones.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::client::{Client, Failure, Reply, Url};
use crate::error::{Error, Result};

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

pub(in crate::dem) struct RemoteFile {
    client: Arc<Client>,
    url: Url,
    edition: Edition,
    /// Why the last download failed, if it did. It is held during a download, so that two threads do not make the same.
    failure: Mutex<Option<Error>>,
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
        let record = serde_json::to_vec(&edition).map_err(|cause| url.error(cause))?;
        client.cache.put(&url.key(EDITION), &record)?;
        Ok(Some(Self::new(client, url, edition)))
    }

    /// Makes the cache forget a file, so that the server is asked about it again.
    pub(super) fn forget(client: &Client, url: &Url) {
        client.cache.remove(&url.key(EDITION));
    }

    fn new(client: &Arc<Client>, url: &Url, edition: Edition) -> Self {
        Self {
            client: client.clone(),
            url: url.clone(),
            edition,
            failure: Mutex::new(None),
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
            }
        }
    }

    /// A try that brings any block that was wanted is a success, so a weak connection gets there in the end.
    fn download_all(&self, wanted: &mut Wanted) -> Result<()> {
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

    /// Makes one request, and keeps each block as it arrives.
    fn download(&self, blocks: Range<u64>, wanted: &mut Wanted) -> Result<(), Failure> {
        let asked = self.bytes_of(blocks);
        let reply = self.client.get(&self.url, Some(asked.clone()))?;
        let Some(mut reply) = reply.filter(|reply| self.is_this_edition(reply)) else {
            Self::forget(&self.client, &self.url);
            let problem =
                "has changed on the server, or gone, since its start was read. Open it again";
            return Err(self.url.error(problem).into());
        };
        let sent = self.part_sent(&reply, &asked)?;
        for number in sent.start / BLOCK_BYTES..sent.end.div_ceil(BLOCK_BYTES) {
            let block = self.client.receive(&mut reply, self.block_len(number))?;
            if (block.len() as u64) < self.block_len(number) {
                return Err(Failure::passing("the connection was cut"));
            }
            self.client.cache.put(&self.key(number), &block)?;
            wanted.offer(number, block);
        }
        // Only a body that has been read to its end leaves the connection open for the next request.
        self.client.receive(&mut reply, 1).map(drop)
    }

    fn is_this_edition(&self, reply: &Reply) -> bool {
        reply.length == Some(self.len()) && reply.validator == self.edition.validator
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
                "the server sends only the whole file, which the cache has no room for. Raise --cache-size, or download it",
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
