//! The web app in `ui/`, as `build.rs` has built it.

/// Where `npm run build` puts the app. A debug build, which embeds nothing, looks there.
#[cfg(debug_assertions)]
pub const CHECKOUT: Option<&str> = Some(concat!(env!("CARGO_MANIFEST_DIR"), "/../../ui/dist"));
#[cfg(not(debug_assertions))]
pub const CHECKOUT: Option<&str> = None;

/// The bytes are read-only data without pointers, which no other command ever pages in.
#[cfg(embedded)]
pub fn file(name: &str) -> Option<&'static [u8]> {
    macro_rules! among {
        ($($file:literal),*) => {
            match name {
                $($file => Some(include_bytes!(concat!(env!("OUT_DIR"), "/ui/dist/", $file))),)*
                _ => None,
            }
        };
    }
    among!("index.html", "editor.js", "editor.css", "icon.svg", "licenses.md")
}

#[cfg(not(embedded))]
pub fn file(_: &str) -> Option<&'static [u8]> {
    None
}
