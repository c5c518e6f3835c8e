use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use crate::error::Error;
use crate::limits;

/// The text of a file, which may be gzipped, in UTF-8 or (with a byte order mark) UTF-16. `-` is standard input.
///
/// # Errors
/// The file cannot be read, is longer than [`limits::FILE_BYTES`], or unpacks past [`limits::EXPANSION`].
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Error> {
    let path = path.as_ref();
    let bytes = if path == Path::new("-") {
        read_bytes(io::stdin().lock())
    } else {
        File::open(path).and_then(read_bytes)
    };
    let bytes = bytes.map_err(|error| Error::new(error).in_file(path))?;
    Ok(Cow::into_owned(encoding_rs::UTF_8.decode(&bytes).0))
}

fn read_bytes(source: impl Read) -> io::Result<Vec<u8>> {
    const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
    let too_long =
        || io::Error::other(format!("the text is longer than {} MiB, the limit", limits::FILE_BYTES >> 20));
    let bytes = read_at_most(source, limits::FILE_BYTES)?.ok_or_else(too_long)?;
    if !bytes.starts_with(&GZIP_MAGIC) {
        return Ok(bytes);
    }
    let most =
        bytes.len().saturating_mul(limits::EXPANSION).clamp(limits::ANY_GZIP_BYTES, limits::FILE_BYTES);
    read_at_most(MultiGzDecoder::new(&bytes[..]), most)?.ok_or_else(|| match most {
        limits::FILE_BYTES => too_long(),
        _ => io::Error::other(format!(
            "it unpacks to over {} times its size, which is the limit; unpack it first",
            limits::EXPANSION
        )),
    })
}

/// All of the source, unless it is longer than `most`.
fn read_at_most(mut source: impl Read, most: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(1 << 13);
    source.by_ref().take(most as u64).read_to_end(&mut bytes)?;
    Ok((bytes.len() < most || source.read(&mut [0])? == 0).then_some(bytes))
}
