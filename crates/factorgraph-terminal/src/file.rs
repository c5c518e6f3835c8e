//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use flate2::Compression;
use flate2::write::GzEncoder;
use same_file::Handle;

use crate::exit::Failure;

/// Where a result will go. Make it before the work, so that a bad path is refused at once.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
}

impl OutputFile {
    /// Checks the path against the files that the command reads, of which `-` is standard input.
    ///
    /// # Errors
    /// The path is an input under any name, a folder, read-only, or in a folder that does not exist.
    pub fn new(path: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Failure> {
        let refuse = |cause: &str| Err(Failure::input(format!("cannot write {}: {cause}", path.display())));
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => return refuse("it is a folder"),
            Ok(found) if found.permissions().readonly() => return refuse("it is read-only"),
            Err(_) if !folder_of(path).is_dir() => return refuse("its folder does not exist"),
            _ => {}
        }
        if let Some(output) = identity(path)
            && inputs.into_iter().any(|input| identity(input.as_ref()).as_ref() == Some(&output))
        {
            return refuse("it is also an input; choose another name");
        }
        Ok(Self { path: path.to_owned() })
    }

    /// Writes the file, gzipped if its name ends in `.gz`; `-` is standard output.
    /// After an error or Ctrl-C, the folder is as it was.
    ///
    /// # Errors
    /// Those of `contents` and of the disk, with the path.
    pub fn write(&self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
        let fill = |sink: &mut dyn Write| {
            if self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
                let mut encoder = GzEncoder::new(sink, Compression::default());
                buffered(&mut encoder, contents)?;
                encoder.try_finish()
            } else {
                buffered(sink, contents)
            }
        };
        let result = if self.path == Path::new("-") {
            fill(&mut io::stdout())
        } else if fs::metadata(&self.path).is_ok_and(|found| !found.is_file()) {
            // A pipe or a device is written to, not replaced.
            File::create(&self.path).and_then(|mut device| fill(&mut device))
        } else {
            replace(&fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone()), fill)
        };
        match result {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::input(format!("cannot write {}: {error}", self.path.display())))
            }
            _ => Ok(()),
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Only of regular files, because opening a pipe would block.
fn identity(path: &Path) -> Option<Handle> {
    let handle = if path == Path::new("-") {
        Handle::stdin().ok()
    } else {
        path.is_file().then(|| Handle::from_path(path).ok())?
    };
    handle.filter(|handle| handle.as_file().metadata().is_ok_and(|found| found.is_file()))
}

fn buffered(sink: &mut dyn Write, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, sink);
    contents(&mut out)?;
    out.flush()
}

/// The temporary file that a signal must remove.
fn unfinished() -> MutexGuard<'static, Option<PathBuf>> {
    static UNFINISHED: Mutex<Option<PathBuf>> = Mutex::new(None);
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    #[cfg(unix)]
    clean_up_on_signals();
    let mut temporary = {
        let mut unfinished = unfinished();
        let temporary = tempfile::Builder::new().make_in(folder_of(path), |path| File::create_new(path))?;
        *unfinished = Some(temporary.path().to_owned());
        temporary
    };
    if let Ok(old) = fs::metadata(path) {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    fill(temporary.as_file_mut())?;
    temporary.as_file().sync_all()?;
    let mut unfinished = unfinished();
    temporary.persist(path)?;
    *unfinished = None;
    Ok(())
}

#[cfg(unix)]
fn clean_up_on_signals() {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

    static INSTALL: std::sync::Once = std::sync::Once::new();
    INSTALL.call_once(|| {
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ]) else { return };
        std::thread::spawn(move || {
            // Catching SIGXFSZ turns a file-size limit into an ordinary write error.
            for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
                let unfinished = unfinished();
                let _ = unfinished.as_ref().map(fs::remove_file);
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    const NO_INPUTS: [&str; 0] = [];

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("result.txt");
        let file = OutputFile::new(&path, NO_INPUTS).unwrap();
        file.write(|out| out.write_all(b"old")).unwrap();
        let failure =
            file.write(|out| out.write_all(&[0; 100_000]).and(Err(io::ErrorKind::StorageFull.into())));
        assert!(failure.unwrap_err().message().contains("result.txt"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn an_input_is_protected_under_any_name() {
        let folder = tempfile::tempdir().unwrap();
        let (input, alias) = (folder.path().join("input"), folder.path().join("alias"));
        fs::write(&input, "data").unwrap();
        fs::hard_link(&input, &alias).unwrap();
        assert!(OutputFile::new(&alias, [&input]).unwrap_err().message().contains("also an input"));
    }
}
