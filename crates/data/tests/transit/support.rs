//! A small feed, and ways to convert it and to call add-ons.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use flowmcp_data::Answer;
use flowmcp_data::addon::{self, Download, Request, Resource};
use flowmcp_data::gtfs::{Conversion, Options, convert};
use flowmcp_data::sqlite::{Access, Database};
use flowmcp_tool::{Code, Error, Result, ToolSpec, Watch, check_arguments};
use serde_json::{Value, json};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

pub const STOP_TIMES: &str = "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n";

/// 4 January 2027 is a Monday. On the Wednesday after it, the weekend's service runs instead.
const TOWN: [(&str, &str); 8] = [
    (
        "agency.txt",
        "agency_id,agency_name,agency_url,agency_timezone\nA,Town Lines,https://example.org,UTC\n",
    ),
    (
        "stops.txt",
        "stop_id,stop_name,stop_lat,stop_lon,location_type,parent_station\n\
         C1,Central North,52.5001,13.4,0,C\n\
         C2,Central South,52.4999,13.4,0,C\n\
         C,Central,52.5,13.4,1,\n\
         007,\"Mühlenstraße, Café\",52.51,13.4,0,\n\
         N,Passage,,,3,C\n",
    ),
    (
        "routes.txt",
        "route_id,agency_id,route_short_name,route_long_name,route_type\n\
         R1,A,1,Mill Line,3\nR2,A,N2,Night Line,715\n",
    ),
    (
        "trips.txt",
        "route_id,service_id,trip_id,shape_id\n\
         R1,WEEK,early,S\nR1,WEEK,late,S\nR1,END,leisure,S\nR2,WEEK,owl,\n",
    ),
    (
        "stop_times.txt",
        "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n\
         early,06:05:00,06:05:00,C1,1\nearly,06:15:00,06:15:00,007,2\n\
         late,10:00:00,10:00:00,C2,1\nlate,10:10:00,10:10:00,007,2\n\
         leisure,09:00:00,09:00:00,C1,1\nleisure,09:10:00,09:10:00,007,2\n\
         owl,23:55:00,23:55:00,C1,1\nowl,24:20:00,24:20:00,007,2\n",
    ),
    (
        "calendar.txt",
        "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n\
         WEEK,1,1,1,1,1,0,0,20270104,20270115\nEND,0,0,0,0,0,1,1,20270104,20270115\n",
    ),
    ("calendar_dates.txt", "service_id,date,exception_type\nWEEK,20270106,2\nEND,20270106,1\n"),
    (
        "shapes.txt",
        "shape_id,shape_pt_lat,shape_pt_lon,shape_pt_sequence\nS,52.51,13.4,10\nS,52.5,13.4,9\n",
    ),
];

#[derive(Clone)]
pub struct Feed(pub BTreeMap<String, Vec<u8>>);

impl Feed {
    pub fn town() -> Self {
        Self(TOWN.iter().map(|(name, text)| ((*name).into(), (*text).into())).collect())
    }

    pub fn with(mut self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.0.insert(name.to_owned(), content.as_ref().to_vec());
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.0.remove(name).unwrap();
        self
    }

    pub fn adding(mut self, name: &str, rows: &str) -> Self {
        self.0.get_mut(name).unwrap().extend(rows.as_bytes());
        self
    }

    /// Saves each file in another way.
    pub fn saved<T: Into<Vec<u8>>>(self, save: impl Fn(&str) -> T) -> Self {
        let save =
            |(name, bytes): (_, Vec<u8>)| (name, save(str::from_utf8(&bytes).unwrap()).into());
        Self(self.0.into_iter().map(save).collect())
    }

    pub fn renamed(self, rename: impl Fn(&str) -> String) -> Self {
        Self(self.0.into_iter().map(|(name, bytes)| (rename(&name), bytes)).collect())
    }

    pub fn zipped(&self) -> Vec<u8> {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in &self.0 {
            archive.start_file(name, SimpleFileOptions::default()).unwrap();
            archive.write_all(bytes).unwrap();
        }
        archive.finish().unwrap().into_inner()
    }

    pub fn convert(&self) -> (Site, Conversion) {
        let site = Site::new();
        let conversion = site.convert(&self.zipped(), &Options::default()).unwrap();
        (site, conversion)
    }

    #[track_caller]
    pub fn sealed(&self) -> Site {
        let (site, conversion) = self.convert();
        assert_eq!(conversion.seal, Some("sqlite-gtfs"), "{:?}", conversion.report);
        site
    }
}

/// A folder for one database.
pub struct Site(pub TempDir);

impl Site {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn convert(&self, archive: &[u8], options: &Options) -> Result<Conversion> {
        fs::write(self.path("feed.zip"), archive).unwrap();
        convert(&self.path("feed.zip"), &self.path("feed.db"), options, &|_| ())
    }

    pub fn files(&self) -> Vec<String> {
        let names = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name());
        let mut names: Vec<_> = names.map(|name| name.into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn sql(&self, sql: &str) -> Value {
        let database = Database::open(&self.path("feed.db"), Access::Read, soon()).unwrap();
        database.rows(sql, [], usize::MAX).unwrap().rows.into()
    }

    pub fn alter(&self, sql: &str) {
        rusqlite::Connection::open(self.path("feed.db")).unwrap().execute_batch(sql).unwrap();
    }

    /// The rows of the town's tables.
    pub fn contents(&self) -> Vec<Value> {
        let rows = |name: &str| self.sql(&format!("SELECT * FROM {}", name.replace(".txt", "")));
        TOWN.iter().map(|(name, _)| rows(name)).collect()
    }

    pub fn tools(&self) -> Vec<ToolSpec> {
        tools(&json!({ "source": "sqlite-gtfs" }), &self.path("feed.db"))
    }

    pub fn answer(&self, route: &str, arguments: Value) -> Result<Answer> {
        let declaration = json!({ "source": "sqlite-gtfs" });
        call(&declaration, &self.path("feed.db"), &Web::default(), route, &arguments)
    }

    #[track_caller]
    pub fn call(&self, route: &str, arguments: Value) -> Value {
        self.answer(route, arguments).unwrap().content
    }
}

#[derive(Default)]
pub struct Web {
    body: Option<Vec<u8>>,
    pub downloads: AtomicUsize,
}

#[async_trait]
impl Download for Web {
    async fn get(&self, _: &str) -> Result<Vec<u8>> {
        self.downloads.fetch_add(1, Ordering::Relaxed);
        self.body.clone().ok_or_else(|| Error::new(Code::HttpStatus, "HTTP 404"))
    }
}

/// A document at a URL of its own.
pub struct Remote {
    declaration: Value,
    pub web: Web,
}

impl Remote {
    pub fn new(source: &str, parse_config: Value, body: Option<&[u8]>) -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let url = format!("https://example.org/{}", NEXT.fetch_add(1, Ordering::Relaxed));
        let declaration = json!({ "source": source, "url": url, "parseConfig": parse_config });
        Self { declaration, web: Web { body: body.map(<[u8]>::to_vec), ..Web::default() } }
    }

    pub fn call(&self, route: &str, arguments: Value) -> Result<Value> {
        Ok(call(&self.declaration, Path::new(""), &self.web, route, &arguments)?.content)
    }

    /// One property of each feature that is found.
    #[track_caller]
    pub fn found(&self, route: &str, arguments: Value, property: &str) -> Value {
        let features = self.call(route, arguments).unwrap()["features"].take();
        each(&each(&features, "properties"), property)
    }

    pub fn everything(&self) -> Result<Value> {
        self.call("inBoundingBox", bounds(-180.0, -90.0, 180.0, 90.0))
    }
}

pub fn bounds(west: f64, south: f64, east: f64, north: f64) -> Value {
    json!({ "minLon": west, "minLat": south, "maxLon": east, "maxLat": north })
}

pub fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|letter| u8::try_from(letter).unwrap()).collect()
}

fn soon() -> Instant {
    Instant::now() + Duration::from_secs(30)
}

fn tools(declaration: &Value, path: &Path) -> Vec<ToolSpec> {
    let addon = addon::find(declaration["source"].as_str().unwrap()).unwrap();
    addon.tools(&Resource { declaration, path }, &mut Watch::default())
}

fn call(declaration: &Value, path: &Path, web: &Web, route: &str, given: &Value) -> Result<Answer> {
    let spec = tools(declaration, path).into_iter().find(|spec| spec.route == route).unwrap();
    spec.defect.map_or(Ok(()), Err)?;
    let arguments = &check_arguments(&spec.parameters, given.as_object().unwrap())?;
    let resource = Resource { declaration, path };
    let request = Request { resource, route, arguments, deadline: soon(), download: web };
    let addon = addon::find(declaration["source"].as_str().unwrap()).unwrap();
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(addon.execute(request))
}
