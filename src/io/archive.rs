//! Zip files, whatever they hold.

use crate::message::{Message, message};
use std::io::{Read, Seek};

use zip::ZipArchive;
use zip::result::ZipResult;

/// One file of a zip file.
#[derive(Clone)]
pub(crate) struct Member {
    index: usize,
    /// With its folders, parted by `/`.
    pub path: String,
}

impl Member {
    /// Without its folders, in lower case.
    pub fn file_name(&self) -> String {
        let name = self.path.rsplit('/').next();
        name.unwrap_or_default().to_lowercase()
    }
}

pub(crate) struct Archive<R> {
    zip: ZipArchive<R>,
    members: Vec<Member>,
}

impl<R: Read + Seek> Archive<R> {
    pub fn open(reader: R) -> ZipResult<Self> {
        let mut zip = ZipArchive::new(reader)?;
        let mut members = Vec::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index)?;
            let path = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
            members.push(Member { index, path });
        }
        members.retain(|it| !it.path.starts_with("__MACOSX") && !it.file_name().starts_with('.'));
        Ok(Self { zip, members })
    }

    /// Its files, without the hidden ones that macOS adds.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// A member as it inflates, and the length that the archive states for it.
    pub fn reader(&mut self, member: &Member) -> ZipResult<(impl Read, u64)> {
        let entry = self.zip.by_index(member.index)?;
        let stated_len = entry.size();
        Ok((entry, stated_len))
    }

    /// The whole of a member, unless it is over `most_bytes`.
    pub fn content(&mut self, member: &Member, most_bytes: u64) -> Result<Vec<u8>, Message> {
        let (reader, stated_len) = self.reader(member).map_err(damaged)?;
        let mut content = Vec::new();
        if stated_len <= most_bytes {
            let mut reader = reader.take(most_bytes + 1);
            reader.read_to_end(&mut content).map_err(damaged)?;
        }
        if stated_len.max(content.len() as u64) > most_bytes {
            let most_mib = most_bytes >> 20;
            return Err(message!(
                "unpacks to over {most_mib} MiB. Cut it down to the area of the DEM"
            ));
        }
        Ok(content)
    }

    /// The whole of the first member that has this file name, in any folder.
    pub fn content_named(
        &mut self,
        name: &str,
        most_bytes: u64,
    ) -> Result<Option<Vec<u8>>, Message> {
        let member = self.members.iter().find(|it| it.file_name() == name);
        let content = member.cloned().map(|it| self.content(&it, most_bytes));
        content.transpose()
    }
}

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Message {
    message!("cannot be read as a zip file: {cause}. Download or export it again")
}
