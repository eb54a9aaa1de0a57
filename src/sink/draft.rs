//! The temporary file that an output is written to until it is complete.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::printable;

pub(super) struct Draft {
    target: PathBuf,
    /// The temporary name. On Linux the file has none, so nothing is left behind however the
    /// process ends.
    name: Option<TempPath>,
}

impl Draft {
    /// Creates a file beside `target`, with the permissions and the owner of the file that it will
    /// replace.
    pub fn create(target: PathBuf, replaced: Option<&File>) -> io::Result<(File, Self)> {
        let folder = folder_of(&target);
        let (file, name) = match create_unnamed(folder) {
            Some(file) => (file, None),
            None => {
                let (file, name) = with_temporary_name(folder, |path| File::create_new(path))?;
                (file, Some(name))
            }
        };
        if let Some(replaced) = replaced {
            #[cfg(target_os = "linux")]
            copy_access_list(replaced, &file)?;
            let replaced = replaced.metadata()?;
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may set the owner, but a member of the group may still set that.
                let _ = fchown(&file, Some(replaced.uid()), Some(replaced.gid()))
                    .or_else(|_| fchown(&file, None, Some(replaced.gid())));
            }
            file.set_permissions(replaced.permissions())?;
        }
        Ok((file, Self { target, name }))
    }

    pub fn temporary_path(&self) -> Option<&Path> {
        self.name.as_deref()
    }

    pub fn publish(self, file: &File) -> io::Result<()> {
        let name = match self.name {
            Some(name) => name,
            None => match link(file, &self.target) {
                // A link cannot replace a file, so the draft gets a temporary name and is then
                // renamed.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    with_temporary_name(folder_of(&self.target), |path| link(file, path))?.1
                }
                linked => return linked,
            },
        };
        Ok(name.persist(&self.target)?)
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn with_temporary_name<T>(
    folder: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<(T, TempPath)> {
    let created = tempfile::Builder::new().prefix(".gridscan-").make_in(folder, create);
    created.map(tempfile::NamedTempFile::into_parts).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => error,
        kind => {
            let folder = printable(folder.display().to_string().as_bytes());
            io::Error::new(kind, format!("cannot create a file in the folder {folder}: {error}"))
        }
    })
}

/// Copies a file's access control list. If the old file has none, any that the new one inherited
/// from its folder is removed.
#[cfg(target_os = "linux")]
fn copy_access_list(from: &File, to: &File) -> io::Result<()> {
    use rustix::fs::{XattrFlags, fgetxattr, fremovexattr, fsetxattr};
    const NAME: &str = "system.posix_acl_access";
    let mut list = vec![0; 64 << 10];
    match fgetxattr(from, NAME, &mut list[..]) {
        Ok(len) => fsetxattr(to, NAME, &list[..len], XattrFlags::empty())?,
        Err(_) => _ = fremovexattr(to, NAME),
    }
    Ok(())
}

/// Creates a file without a name. Returns `None` if the file system cannot, or if `/proc` is
/// missing, which is needed to name the file later.
#[cfg(target_os = "linux")]
fn create_unnamed(folder: &Path) -> Option<File> {
    use rustix::fs::{Mode, OFlags};
    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(folder, flags, Mode::from(0o666)).ok()?);
    in_proc(&file).exists().then_some(file)
}

#[cfg(target_os = "linux")]
fn link(file: &File, path: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD};
    Ok(rustix::fs::linkat(CWD, in_proc(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(target_os = "linux")]
fn in_proc(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into()
}

#[cfg(not(target_os = "linux"))]
fn create_unnamed(_: &Path) -> Option<File> {
    None
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
