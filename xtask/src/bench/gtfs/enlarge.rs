//! Larger feeds, made of copies of a real one.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use anyhow::Result;
use walkdir::WalkDir;

/// Follows each id in a template, and becomes the letter of the copy.
const MARK: u8 = 1;

/// A feed's files, with a mark after each id.
pub struct Template {
    files: Vec<(String, Vec<u8>)>,
    /// The days on which a service starts or has an exception.
    pub dates: BTreeSet<String>,
}

impl Template {
    pub fn read(feed: &Path) -> Result<Self> {
        let mut template = Self { files: Vec::new(), dates: BTreeSet::new() };
        if feed.is_dir() {
            for entry in WalkDir::new(feed).sort_by_file_name() {
                let path = entry?.into_path();
                template.add(&path, File::open(&path)?)?;
            }
        } else {
            let mut archive = zip::ZipArchive::new(File::open(feed)?)?;
            for index in 0..archive.len() {
                let file = archive.by_index(index)?;
                template.add(&file.mangled_name()?, file)?;
            }
        }
        Ok(template)
    }

    fn add(&mut self, path: &Path, content: impl Read) -> Result<()> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !name.ends_with(".txt") || name.starts_with('.') {
            return Ok(());
        }
        let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(content);
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        let header = reader.byte_headers()?.clone();
        writer.write_byte_record(&header)?;
        for row in reader.byte_records() {
            for (column, cell) in header.iter().zip(&row?) {
                let is_id = column.ends_with(b"_id") && column != b"direction_id"
                    || column == b"parent_station";
                if is_id && !cell.is_empty() {
                    writer.write_field([cell, &[MARK]].concat())?;
                } else {
                    writer.write_field(cell)?;
                }
                if column == b"start_date" || column == b"date" {
                    self.dates.insert(String::from_utf8_lossy(cell).into_owned());
                }
            }
            writer.write_record(None::<&[u8]>)?;
        }
        self.files.push((name.into_owned(), writer.into_inner()?));
        Ok(())
    }

    /// Writes a feed in which each row appears `copies` times, under ids of its own.
    pub fn write(&self, folder: &Path, copies: u8) -> Result<()> {
        fs::create_dir(folder)?;
        for (name, text) in &self.files {
            let header_end = text.iter().position(|byte| *byte == b'\n').map_or(0, |at| at + 1);
            let (header, rows) = text.split_at(header_end);
            let marks: Vec<_> = (0..rows.len()).filter(|at| rows[*at] == MARK).collect();
            let (mut file, mut rows) = (File::create(folder.join(name))?, rows.to_vec());
            file.write_all(header)?;
            for letter in (b'a'..).take(copies.into()) {
                marks.iter().for_each(|at| rows[*at] = letter);
                file.write_all(&rows)?;
            }
            // Otherwise the disk would still be busy with this during the measurement.
            file.sync_all()?;
        }
        Ok(())
    }
}
