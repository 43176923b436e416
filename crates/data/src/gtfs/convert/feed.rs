//! The files of a feed, in a zip archive or a folder.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use flowmcp_tool::{Code, Error, Result, files};
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::gtfs::spec;

const MEGABYTE: u64 = 1_000_000;
/// Real feeds unpack to about ten times their size.
const MAX_EXPANSION: u64 = 100;
const LEAST_LIMIT: u64 = 250 * MEGABYTE;
const GREATEST_LIMIT: u64 = 8000 * MEGABYTE;
const MAX_FILES: usize = 500;
const MAX_DEPTH: usize = 8;

pub struct Feed {
    pub path: PathBuf,
    archive: Option<ZipArchive<BufReader<File>>>,
    /// The `.txt` files, in the order in which to read them.
    pub entries: Vec<Entry>,
    /// Whether there is a `locations.geojson`.
    pub has_zones: bool,
}

#[derive(Clone)]
pub struct Entry {
    /// The path within the feed, with `/` between its parts.
    pub place: String,
    /// The base name in lower case.
    pub name: String,
    pub size: u64,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    Archive(usize),
    Disk(PathBuf),
}

impl Entry {
    fn new(place: &str, size: u64, origin: Origin) -> Option<Self> {
        let place = place.replace('\\', "/").trim_start_matches("./").to_owned();
        let is_clutter = |part: &str| part == "__MACOSX" || part.starts_with('.') && part != "..";
        let name = place.rsplit('/').next()?.to_lowercase();
        let is_wanted = name.ends_with(".txt") || name == "locations.geojson";
        (is_wanted && !place.split('/').any(is_clutter)).then_some(Self {
            place,
            name,
            size,
            origin,
        })
    }

    pub fn table(&self) -> &str {
        self.name.strip_suffix(".txt").unwrap_or(&self.name)
    }
}

impl Feed {
    pub fn open(path: &Path, max_megabytes: Option<u64>) -> Result<Self> {
        let metadata = fs::metadata(path).map_err(|cause| files::error("read", path, &cause))?;
        let (archive, mut entries) = if metadata.is_dir() {
            (None, list_folder(path)?)
        } else {
            let file = File::open(path).map_err(|cause| files::error("read", path, &cause))?;
            let archive = ZipArchive::new(BufReader::new(file)).map_err(|cause| {
                unreadable(path, cause).fix("Give a complete zip archive, or the unpacked folder.")
            })?;
            let entries = list_archive(&archive).map_err(|cause| unreadable(path, cause))?;
            (Some(archive), entries)
        };
        // Beside a feed at the top, folders hold something else, such as older versions.
        if entries.iter().any(|entry| entry.place.eq_ignore_ascii_case("stop_times.txt")) {
            entries.retain(|entry| !entry.place.contains('/'));
        }
        let has_zones = entries.iter().any(|entry| entry.name == "locations.geojson");
        entries.retain(|entry| entry.name.ends_with(".txt"));
        let rank = |entry: &Entry| spec::FILES.iter().position(|file| file.table == entry.table());
        entries.sort_by_cached_key(|entry| {
            (rank(entry).unwrap_or(usize::MAX), entry.name.clone(), entry.place.clone())
        });
        let feed = Self { path: path.to_owned(), archive, entries, has_zones };
        feed.check_is_one()?;
        let usual = metadata.len().saturating_mul(MAX_EXPANSION).clamp(LEAST_LIMIT, GREATEST_LIMIT);
        let chosen = max_megabytes.map(|megabytes| megabytes.saturating_mul(MEGABYTE));
        feed.check_size(chosen.or(feed.is_archive().then_some(usual)))?;
        Ok(feed)
    }

    pub fn is_archive(&self) -> bool {
        self.archive.is_some()
    }

    pub fn size(&self) -> u64 {
        self.entries.iter().fold(0, |sum, entry| sum.saturating_add(entry.size))
    }

    /// `on_read` gets the length of each piece that is read.
    pub fn read<'a>(
        &'a mut self,
        entry: &Entry,
        on_read: &'a mut dyn FnMut(u64),
    ) -> io::Result<impl Read + use<'a>> {
        let bytes: Box<dyn Read> = match (&entry.origin, &mut self.archive) {
            (Origin::Archive(index), Some(archive)) => Box::new(archive.by_index(*index)?),
            (Origin::Disk(path), _) => Box::new(File::open(path)?),
            (Origin::Archive(_), None) => return Err(io::ErrorKind::NotFound.into()),
        };
        Ok(Metered { bytes, left: entry.size, on_read })
    }

    fn check_is_one(&self) -> Result<()> {
        for [one, other] in self.entries.array_windows() {
            if one.name == other.name && spec::file(one.table()).is_some() {
                let cause = format!("it has both {} and {}", one.place, other.place);
                return Err(unreadable(&self.path, cause).fix("Convert one feed at a time."));
            }
        }
        Ok(())
    }

    fn check_size(&self, limit: Option<u64>) -> Result<()> {
        let too_large = |what: String| {
            Error::new(Code::FeedTooLarge, format!("{} {what}", self.path.display()))
        };
        let (count, size) = (self.entries.len(), self.size());
        if count > MAX_FILES {
            return Err(too_large(format!("has {count} .txt files; the limit is {MAX_FILES}")));
        }
        match limit {
            Some(limit) if size > limit => {
                let (size, limit) = (size.div_ceil(MEGABYTE), limit / MEGABYTE);
                Err(too_large(format!("unpacks to {size} MB; the limit is {limit} MB"))
                    .fix(format!("If you trust the feed, pass --max-size {size}.")))
            }
            _ => Ok(()),
        }
    }
}

pub fn unreadable(path: &Path, cause: impl Display) -> Error {
    Error::new(Code::FeedUnreadable, format!("Cannot read the feed {}: {cause}", path.display()))
}

fn list_archive(archive: &ZipArchive<BufReader<File>>) -> zip::result::ZipResult<Vec<Entry>> {
    let mut entries = Vec::new();
    for index in 0..archive.len() {
        let file = archive.by_index_data(index)?;
        entries.extend(Entry::new(&file.name()?, file.size(), Origin::Archive(index)));
    }
    Ok(entries)
}

fn list_folder(folder: &Path) -> Result<Vec<Entry>> {
    let depth = if folder.join("stop_times.txt").exists() { 1 } else { MAX_DEPTH };
    let mut entries = Vec::new();
    for found in WalkDir::new(folder).max_depth(depth) {
        let path = found.map_err(|cause| unreadable(folder, cause))?.into_path();
        if let Some(metadata) = fs::metadata(&path).ok().filter(fs::Metadata::is_file) {
            let place = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into_owned();
            entries.extend(Entry::new(&place, metadata.len(), Origin::Disk(path)));
        }
    }
    Ok(entries)
}

/// Holds a file to the size that was checked against the limit, since an archive can understate it.
struct Metered<'a> {
    bytes: Box<dyn Read + 'a>,
    left: u64,
    on_read: &'a mut dyn FnMut(u64),
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        let left = self.left.checked_sub(length as u64);
        self.left = left.ok_or_else(|| io::Error::other("it is larger than its stated size"))?;
        (self.on_read)(length as u64);
        Ok(length)
    }
}
