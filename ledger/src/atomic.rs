//! Replaces a file so that a reader, or a crash, finds the old contents or the new.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

/// Has `fill` write a file with permissions `mode`, and moves it durably to `path`.
pub fn replace_file(
    path: &Path,
    mode: u32,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    // A device or a pipe, such as /dev/stdout, is written to and never replaced.
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return fill(&mut OpenOptions::new().write(true).open(path)?);
    }
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let draft = beside(path, "draft");
    let _ = fs::remove_file(&draft);
    let written = (|| {
        let mut file = OpenOptions::new().write(true).create_new(true).mode(mode).open(&draft)?;
        fill(&mut file)?;
        file.sync_all()?;
        fs::rename(&draft, path)
    })();
    if written.is_err() {
        let _ = fs::remove_file(&draft);
    }
    // Some network file systems cannot sync a directory; they make a rename durable by themselves.
    let folder = path.parent().filter(|folder| folder.is_dir()).unwrap_or(Path::new("."));
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    written
}

/// A hidden file next to `path`, so that a shell's `*` does not pick it up with the ledgers.
pub(crate) fn beside(path: &Path, ending: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.with_file_name(format!(".{}.{ending}", name.trim_start_matches('.')))
}
