//! An `App` for a process that outlives edits to the settings and keys.

use std::sync::{Arc, Mutex};

use flowmcp_tool::{Result, Watch};

use crate::config::Config;
use crate::{App, Home};

pub struct Live {
    loaded: Mutex<(Arc<App>, Watch)>,
}

impl Live {
    pub fn new(home: &Home) -> Result<Self> {
        let watch = watch_settings(home)?;
        Ok(Self { loaded: Mutex::new((Arc::new(App::load(home)?), watch)) })
    }

    /// The app as the settings and keys are now. Unless they have changed, that costs four `stat` calls.
    pub fn app(&self) -> Result<Arc<App>> {
        self.read(|_| ())
    }

    /// Also adds the files that the app was loaded from to `watch`.
    pub fn watched(&self, watch: &mut Watch) -> Result<Arc<App>> {
        self.read(|files| watch.extend(files))
    }

    /// The app as the settings are now or, if they are broken, as it last loaded.
    pub fn last_good(&self) -> Arc<App> {
        self.app().unwrap_or_else(|_| self.last())
    }

    /// The app as it last loaded, even if the settings are broken now.
    pub fn last(&self) -> Arc<App> {
        self.loaded.lock().expect("no holder panics").0.clone()
    }

    fn read(&self, note: impl FnOnce(&Watch)) -> Result<Arc<App>> {
        let (app, watch) = &mut *self.loaded.lock().expect("no holder panics");
        if !watch.is_current() {
            let fresh = watch_settings(&app.home)?;
            (*app, *watch) = (Arc::new(app.reload()?), fresh);
        }
        note(watch);
        Ok(app.clone())
    }
}

fn watch_settings(home: &Home) -> Result<Watch> {
    let mut watch = Watch::default();
    watch.add(&Config::path(home));
    watch.add(&Config::read(home)?.env_file(home));
    watch.add(&home.project().join(".env"));
    watch.add(&home.global().join("schemas"));
    Ok(watch)
}
