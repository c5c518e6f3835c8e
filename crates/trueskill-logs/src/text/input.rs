//! Where the bytes come from.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::limits;

/// A file to read: delimited text or an xlsx or ods workbook, gzipped or not. Its content tells which.
#[derive(Debug, Clone)]
pub struct Input {
    name: String,
    origin: Origin,
}

#[derive(Debug, Clone)]
enum Origin {
    File(PathBuf),
    Stdin,
    Memory(Arc<[u8]>),
}

pub(super) type Stream = Box<dyn Read + Send>;

pub(super) enum Content {
    Text(Stream),
    Workbook(Vec<u8>),
}

impl Input {
    /// The file at a path, or standard input for `-`.
    pub fn from_path(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Self { name: "standard input".to_owned(), origin: Origin::Stdin };
        }
        Self { name: path.display().to_string(), origin: Origin::File(path.to_owned()) }
    }

    /// A file's content, with a name for messages.
    pub fn from_bytes(name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        Self { name: name.into(), origin: Origin::Memory(bytes.as_ref().into()) }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// What two inputs share if they are one file under two names.
    pub(crate) fn identity(&self) -> Option<PathBuf> {
        match &self.origin {
            Origin::File(path) => path.canonicalize().ok(),
            Origin::Stdin => Some(PathBuf::from("-")),
            Origin::Memory(_) => None,
        }
    }

    pub(super) fn open(&self) -> io::Result<Content> {
        let (mut signature, mut stream) = peek(match &self.origin {
            Origin::File(path) => Box::new(File::open(path)?),
            Origin::Stdin => Box::new(io::stdin()),
            Origin::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        })?;
        if signature.starts_with(b"\x1f\x8b") {
            let decoder = MultiGzDecoder::new(stream.take(u64::MAX));
            (signature, stream) = peek(Box::new(Gunzip { decoder, unpacked: 0 }))?;
        }
        match &signature[..] {
            b"PK\x03\x04" => {
                let mut bytes = Vec::new();
                stream.take(limits::WORKBOOK_BYTES).read_to_end(&mut bytes)?;
                Ok(Content::Workbook(bytes))
            }
            b"\xd0\xcf\x11\xe0" => Err(io::Error::other(
                "this is an old .xls workbook, or one with a password: save it as plain .xlsx or as CSV",
            )),
            _ => {
                let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream);
                Ok(Content::Text(Box::new(text)))
            }
        }
    }
}

/// The first four bytes, and the whole stream.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut signature = Vec::new();
    stream.by_ref().take(4).read_to_end(&mut signature)?;
    Ok((signature.clone(), Box::new(Cursor::new(signature).chain(stream))))
}

/// Unpacks gzip, and stops if it expands beyond the limit.
struct Gunzip {
    /// The `Take` only counts the packed bytes.
    decoder: MultiGzDecoder<io::Take<Stream>>,
    unpacked: u64,
}

impl Read for Gunzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (self.decoder.read(buffer))
            .map_err(|error| io::Error::new(error.kind(), format!("the gzip data is damaged: {error}")))?;
        self.unpacked += count as u64;
        if self.unpacked > limits::unpacked_bytes(u64::MAX - self.decoder.get_ref().limit()) {
            return Err(io::Error::other(format!(
                "it unpacks to over {} times its size, which is the limit; if it is a real log, unpack it first",
                limits::EXPANSION
            )));
        }
        Ok(count)
    }
}
