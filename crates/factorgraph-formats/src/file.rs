use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use crate::error::Error;
use crate::limits;

/// The text of a file, which may be gzipped, in UTF-8 or (with a byte order mark) UTF-16. `-` is standard input.
///
/// # Errors
/// The file cannot be read, or is longer than [`limits::FILE_BYTES`].
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Error> {
    let path = path.as_ref();
    let bytes = if path == Path::new("-") {
        read_bytes(io::stdin().lock())
    } else {
        File::open(path).and_then(|file| read_bytes(BufReader::new(file)))
    };
    let bytes = bytes.map_err(|error| Error::new(error).in_file(path))?;
    Ok(Cow::into_owned(encoding_rs::UTF_8.decode(&bytes).0))
}

fn read_bytes(mut source: impl BufRead) -> io::Result<Vec<u8>> {
    const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
    let mut bytes = Vec::with_capacity(1 << 13);
    let most = limits::FILE_BYTES as u64;
    let mut source: Box<dyn Read> = if source.fill_buf()?.starts_with(&GZIP_MAGIC) {
        Box::new(MultiGzDecoder::new(source))
    } else {
        Box::new(source)
    };
    source.by_ref().take(most).read_to_end(&mut bytes)?;
    if bytes.len() == limits::FILE_BYTES && source.read(&mut [0])? > 0 {
        return Err(io::Error::other(format!("the text is longer than {} MiB, the limit", most >> 20)));
    }
    Ok(bytes)
}
