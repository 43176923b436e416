//! The GTFS and geo add-ons, from files to answers.

mod bad_feeds;
mod conversion;
mod departures;
mod geo_csv;
mod geojson;
mod lookups;
mod saved_files;
mod support;
