use super::User;

/// A GTFS feed in `project/feed`, with one stop and one departure.
pub fn write_feed(user: &User, stop_id: &str, stop_name: &str) {
    for (name, text) in [
        ("agency", "agency_name,agency_url,agency_timezone\nTown,https://example.org,UTC"),
        ("stops", &format!("stop_id,stop_name,stop_lat,stop_lon\n{stop_id},{stop_name},52.5,13.4")),
        ("routes", "route_id,route_short_name,route_type\nR,1,3"),
        ("calendar_dates", "service_id,date,exception_type\nS,20270104,1"),
        ("trips", "route_id,service_id,trip_id\nR,S,T"),
        (
            "stop_times",
            &format!("trip_id,departure_time,stop_id,stop_sequence\nT,24:10:00,{stop_id},1"),
        ),
    ] {
        user.write(&format!("project/feed/{name}.txt"), text);
    }
}
