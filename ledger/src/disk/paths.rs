//! Where a path leads, even if nothing is there yet.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

/// As many as Linux follows before it takes them for a loop.
const MOST_LINKS: usize = 40;

/// Leaves room for an ending within the 255 bytes of a file's name.
const MOST_NAME_BYTES: usize = 200;

/// What the path of an output names.
#[derive(Debug)]
pub enum Destination {
    /// A regular file or the place for one, with every link followed.
    File(PathBuf),
    /// Standard output, a pipe or a device. It is written to, and never read or replaced.
    Stream(File),
}

impl Destination {
    /// Opens a stream, but leaves a file as it is. `-` is standard output.
    pub fn of(path: &Path) -> io::Result<Self> {
        let target = if path == Path::new("-") { "/dev/fd/1".into() } else { follow(path)? };
        let stream = match (descriptor(&target), fs::metadata(&target)) {
            // Opening it anew would lose its offset, and fail for a socket.
            (Some(name), _) if name == "1" => io::stdout().as_fd().try_clone_to_owned()?.into(),
            (None, Ok(found)) if found.is_file() => return Ok(Self::File(target)),
            (None, Err(_)) if folder_of(&target).is_dir() => return Ok(Self::File(target)),
            (None, Err(error)) if error.kind() != ErrorKind::NotFound => return Err(error),
            (None, Err(_)) => {
                let folder = folder_of(&target).display();
                let why = format!("its directory does not exist: make {folder} first");
                return Err(io::Error::new(ErrorKind::NotFound, why));
            }
            _ => File::options().append(true).open(target)?,
        };
        Ok(Self::Stream(stream))
    }
}

/// Makes a directory and its parents. If the path is a link, it makes the target.
pub fn make_directory(path: &Path) -> io::Result<()> {
    fs::create_dir_all(follow(path)?)
}

/// Like `canonicalize`, but the target need not exist. It stops at a descriptor such as /dev/fd/1,
/// whose link leads to wherever a shell has redirected that.
fn follow(path: &Path) -> io::Result<PathBuf> {
    let (mut followed, mut rest) = (PathBuf::new(), std::path::absolute(path)?);
    let mut links = 0;
    loop {
        let mut parts = rest.components();
        let Some(part) = parts.next() else { return Ok(followed) };
        let next = followed.join(part);
        rest = match fs::read_link(&next).ok().filter(|_| descriptor(&next).is_none()) {
            Some(_) if links == MOST_LINKS => return Err(rustix::io::Errno::LOOP.into()),
            Some(target) => {
                links += 1;
                target.join(parts)
            }
            None => {
                followed = next;
                parts.as_path().to_owned()
            }
        };
    }
}

/// The number in /dev/fd/3 or /proc/PID/fd/3.
fn descriptor(path: &Path) -> Option<&OsStr> {
    let folder = folder_of(path);
    let lists_them = folder == Path::new("/dev/fd") || folder.starts_with("/proc");
    path.file_name().filter(|_| lists_them && folder.ends_with("fd"))
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A hidden file next to `path`, so that a shell's `*` does not pick it up with the ledgers.
pub(super) fn beside(path: &Path, ending: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.trim_start_matches('.').char_indices();
    let name: String = name.take_while(|&(at, _)| at < MOST_NAME_BYTES).map(|(_, it)| it).collect();
    path.with_file_name(format!(".{name}.{ending}"))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_are_followed_to_a_target_that_is_not_made_yet() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().canonicalize().unwrap().join(name);
        for (link, target) in [("first", "second"), ("second", "far/away"), ("loop", "loop")] {
            symlink(target, at(link)).unwrap();
        }
        let refusal = Destination::of(&at("first")).unwrap_err().to_string();
        assert!(refusal.contains("directory does not exist") && refusal.contains("far"));
        make_directory(&at("first/deep/")).unwrap();
        assert!(at("far/away/deep").is_dir() && at("first").is_symlink());
        let file = Destination::of(&at("first/deep/new")).unwrap();
        assert!(matches!(file, Destination::File(path) if path == at("far/away/deep/new")));
        assert!(Destination::of(&at("loop")).is_err() && make_directory(&at("loop")).is_err());
    }
}
