//! The files and columns of the GTFS reference. Optional columns of plain text are left out.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Text,
    Integer,
    Real,
    Latitude,
    Longitude,
    Time,
    Date,
}

/// A kind of id. Its values are those of the columns that define it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Id {
    Agency,
    Area,
    BookingRule,
    Fare,
    FareMedia,
    FareProduct,
    LegGroup,
    Level,
    LocationGroup,
    Network,
    Pathway,
    RiderCategory,
    Route,
    Service,
    Shape,
    Stop,
    Timeframe,
    Trip,
    Zone,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Value,
    /// Defines an id, once.
    Key(Id),
    /// Defines an id, in any number of rows.
    Group(Id),
    Reference(Id),
}

#[derive(Debug, Clone, Copy)]
pub struct Column {
    pub name: &'static str,
    pub kind: Type,
    pub role: Role,
    pub is_required: bool,
}

pub struct File {
    pub table: &'static str,
    pub columns: &'static [Column],
}

pub const REQUIRED: [&str; 4] = ["agency", "routes", "trips", "stop_times"];

/// What a column is if the reference does not say otherwise.
pub const PLAIN: Column = text("");

pub fn file(table: &str) -> Option<&'static File> {
    FILES.iter().find(|file| file.table == table)
}

/// The files that define an id, such as `calendar.txt or calendar_dates.txt`.
pub fn defining(id: Id) -> String {
    let defines = |column: &Column| [Role::Key(id), Role::Group(id)].contains(&column.role);
    let files = FILES.iter().filter(|file| file.columns.iter().any(defines));
    files.map(|file| format!("{}.txt", file.table)).collect::<Vec<_>>().join(" or ")
}

impl Column {
    const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }
}

const fn typed(name: &'static str, kind: Type) -> Column {
    Column { name, kind, role: Role::Value, is_required: false }
}

const fn text(name: &'static str) -> Column {
    typed(name, Type::Text)
}

const fn int(name: &'static str) -> Column {
    typed(name, Type::Integer)
}

const fn real(name: &'static str) -> Column {
    typed(name, Type::Real)
}

const fn time(name: &'static str) -> Column {
    typed(name, Type::Time)
}

const fn date(name: &'static str) -> Column {
    typed(name, Type::Date)
}

const fn key(name: &'static str, id: Id) -> Column {
    Column { role: Role::Key(id), ..text(name) }
}

const fn group(name: &'static str, id: Id) -> Column {
    Column { role: Role::Group(id), ..text(name) }
}

const fn to(name: &'static str, id: Id) -> Column {
    Column { role: Role::Reference(id), ..text(name) }
}

macro_rules! files {
    ($($table:ident: $columns:expr,)*) => {
        &[$(File { table: stringify!($table), columns: &$columns }),*]
    };
}

/// A file comes after those whose ids it uses, so that each reference is checked as it is read.
pub const FILES: &[File] = files! {
    agency: [
        key("agency_id", Id::Agency), text("agency_name").required(), text("agency_url").required(),
        text("agency_timezone").required(), int("cemv_support"),
    ],
    levels: [key("level_id", Id::Level).required(), real("level_index").required()],
    stops: [
        key("stop_id", Id::Stop).required(), typed("stop_lat", Type::Latitude),
        typed("stop_lon", Type::Longitude), group("zone_id", Id::Zone), int("location_type"),
        to("parent_station", Id::Stop), int("wheelchair_boarding"), to("level_id", Id::Level),
        int("stop_access"),
    ],
    routes: [
        key("route_id", Id::Route).required(), to("agency_id", Id::Agency),
        int("route_type").required(), int("route_sort_order"), int("continuous_pickup"),
        int("continuous_drop_off"), group("network_id", Id::Network), int("cemv_support"),
    ],
    calendar: [
        key("service_id", Id::Service).required(), int("monday").required(),
        int("tuesday").required(), int("wednesday").required(), int("thursday").required(),
        int("friday").required(), int("saturday").required(), int("sunday").required(),
        date("start_date").required(), date("end_date").required(),
    ],
    calendar_dates: [
        group("service_id", Id::Service).required(), date("date").required(),
        int("exception_type").required(),
    ],
    shapes: [
        group("shape_id", Id::Shape).required(), typed("shape_pt_lat", Type::Latitude).required(),
        typed("shape_pt_lon", Type::Longitude).required(), int("shape_pt_sequence").required(),
        real("shape_dist_traveled"),
    ],
    trips: [
        to("route_id", Id::Route).required(), to("service_id", Id::Service).required(),
        key("trip_id", Id::Trip).required(), int("direction_id"), to("shape_id", Id::Shape),
        int("wheelchair_accessible"), int("bikes_allowed"), int("cars_allowed"),
        real("safe_duration_factor"), real("safe_duration_offset"),
    ],
    location_groups: [key("location_group_id", Id::LocationGroup).required()],
    location_group_stops: [
        to("location_group_id", Id::LocationGroup).required(), to("stop_id", Id::Stop).required(),
    ],
    booking_rules: [
        key("booking_rule_id", Id::BookingRule).required(), int("booking_type").required(),
        int("prior_notice_duration_min"), int("prior_notice_duration_max"),
        int("prior_notice_last_day"), time("prior_notice_last_time"), int("prior_notice_start_day"),
        time("prior_notice_start_time"), to("prior_notice_service_id", Id::Service),
    ],
    stop_times: [
        to("trip_id", Id::Trip).required(), time("arrival_time"), time("departure_time"),
        to("stop_id", Id::Stop), to("location_group_id", Id::LocationGroup),
        int("stop_sequence").required(), time("start_pickup_drop_off_window"),
        time("end_pickup_drop_off_window"), int("pickup_type"), int("drop_off_type"),
        int("continuous_pickup"), int("continuous_drop_off"), real("shape_dist_traveled"),
        int("timepoint"), to("pickup_booking_rule_id", Id::BookingRule),
        to("drop_off_booking_rule_id", Id::BookingRule),
    ],
    frequencies: [
        to("trip_id", Id::Trip).required(), time("start_time").required(),
        time("end_time").required(), int("headway_secs").required(), int("exact_times"),
    ],
    transfers: [
        to("from_stop_id", Id::Stop), to("to_stop_id", Id::Stop), to("from_route_id", Id::Route),
        to("to_route_id", Id::Route), to("from_trip_id", Id::Trip), to("to_trip_id", Id::Trip),
        int("transfer_type").required(), int("min_transfer_time"),
    ],
    pathways: [
        key("pathway_id", Id::Pathway).required(), to("from_stop_id", Id::Stop).required(),
        to("to_stop_id", Id::Stop).required(), int("pathway_mode").required(),
        int("is_bidirectional").required(), real("length"), int("traversal_time"),
        int("stair_count"), real("max_slope"), real("min_width"),
    ],
    fare_attributes: [
        key("fare_id", Id::Fare).required(), real("price").required(),
        text("currency_type").required(), int("payment_method").required(),
        int("transfers").required(), to("agency_id", Id::Agency), int("transfer_duration"),
    ],
    fare_rules: [
        to("fare_id", Id::Fare).required(), to("route_id", Id::Route), to("origin_id", Id::Zone),
        to("destination_id", Id::Zone), to("contains_id", Id::Zone),
    ],
    timeframes: [
        group("timeframe_group_id", Id::Timeframe).required(), time("start_time"), time("end_time"),
        to("service_id", Id::Service).required(),
    ],
    rider_categories: [
        key("rider_category_id", Id::RiderCategory).required(),
        text("rider_category_name").required(), int("is_default_fare_category").required(),
    ],
    fare_media: [key("fare_media_id", Id::FareMedia).required(), int("fare_media_type").required()],
    fare_products: [
        group("fare_product_id", Id::FareProduct).required(),
        to("rider_category_id", Id::RiderCategory), to("fare_media_id", Id::FareMedia),
        text("amount").required(), text("currency").required(),
    ],
    areas: [key("area_id", Id::Area).required()],
    stop_areas: [to("area_id", Id::Area).required(), to("stop_id", Id::Stop).required()],
    networks: [group("network_id", Id::Network).required()],
    route_networks: [to("network_id", Id::Network).required(), to("route_id", Id::Route).required()],
    fare_leg_rules: [
        group("leg_group_id", Id::LegGroup), to("network_id", Id::Network),
        to("from_area_id", Id::Area), to("to_area_id", Id::Area),
        to("from_timeframe_group_id", Id::Timeframe), to("to_timeframe_group_id", Id::Timeframe),
        to("fare_product_id", Id::FareProduct).required(), int("rule_priority"),
    ],
    fare_leg_join_rules: [
        to("from_network_id", Id::Network).required(), to("to_network_id", Id::Network).required(),
        to("from_stop_id", Id::Stop), to("to_stop_id", Id::Stop),
    ],
    fare_transfer_rules: [
        to("from_leg_group_id", Id::LegGroup), to("to_leg_group_id", Id::LegGroup),
        int("transfer_count"), int("duration_limit"), int("duration_limit_type"),
        int("fare_transfer_type").required(), to("fare_product_id", Id::FareProduct),
    ],
    translations: [
        text("table_name").required(), text("field_name").required(), text("language").required(),
        text("translation").required(),
    ],
    feed_info: [
        text("feed_publisher_name").required(), text("feed_publisher_url").required(),
        text("feed_lang").required(), date("feed_start_date"), date("feed_end_date"),
    ],
    attributions: [
        to("agency_id", Id::Agency), to("route_id", Id::Route), to("trip_id", Id::Trip),
        text("organization_name").required(), int("is_producer"), int("is_operator"),
        int("is_authority"),
    ],
};
