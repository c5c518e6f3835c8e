//! What a file may ask for. Within these, memory grows in proportion to the file's length.

/// Bytes in a file, after decompression.
pub const FILE_BYTES: usize = 512 << 20;

/// How many times its size a gzipped file may unpack to, if that is more than [`ANY_GZIP_BYTES`].
pub const EXPANSION: usize = 200;

/// Bytes that even the smallest gzipped file may unpack to.
pub const ANY_GZIP_BYTES: usize = 16 << 20;

/// Variables in one table.
pub const SCOPE: usize = 64;

/// Table entries that BIF `default` rows may fill, over the whole file.
pub const DEFAULT_ENTRIES: usize = 1 << 24;

/// States, over all the variables of a UAI file that appear in no table.
pub const UNUSED_STATES: usize = 1 << 20;
