use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::text::printable;

/// Work that ends sooner than this shows nothing.
const QUIET: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

/// A line on standard error that says what a long run is doing, if that is a terminal. Dropping it clears the line.
pub struct Progress {
    shown: Option<(ProgressBar, Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// Starts the clock.
    pub fn new(message: &str) -> Self {
        let shown = io::stderr().is_terminal().then(|| {
            let style =
                ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}").expect("a fixed template");
            let bar = ProgressBar::hidden().with_style(style).with_message(printable(message).into_owned());
            let (stop, stopped) = mpsc::channel();
            let line = bar.clone();
            let ticker = thread::spawn(move || {
                if stopped.recv_timeout(QUIET) == Err(RecvTimeoutError::Timeout) {
                    line.set_draw_target(ProgressDrawTarget::stderr());
                    while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                        line.tick();
                    }
                    line.finish_and_clear();
                }
            });
            (bar, stop, ticker)
        });
        Self { shown }
    }

    /// Changes what the line says. The message is formatted only on a terminal.
    pub fn set(&self, message: impl std::fmt::Display) {
        if let Some((bar, ..)) = &self.shown {
            bar.set_message(printable(&message.to_string()).into_owned());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((_, stop, ticker)) = self.shown.take() {
            drop(stop);
            let _ = ticker.join();
        }
    }
}
