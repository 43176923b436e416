//! Local data as tools: SQLite, markdown, GTFS, GeoJSON and CSV.
