//! Progress on a terminal. A pipe gets none, and nor does work that is over quickly.

use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

const QUIET_TIME: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);

/// Shows that `work` is going on.
pub fn spinner<T>(activity: &'static str, work: impl FnOnce() -> T) -> T {
    show("{spinner} {msg}", activity, || (0, 0), work)
}

/// `measure` says how many steps of `work` are done, and how many it has.
pub fn bar<T>(activity: &'static str, measure: impl Fn() -> (usize, usize) + Sync, work: impl FnOnce() -> T) -> T {
    show("{spinner} {msg} {bar:30} {pos}/{len}", activity, measure, work)
}

fn show<T>(
    template: &str,
    activity: &'static str,
    measure: impl Fn() -> (usize, usize) + Sync,
    work: impl FnOnce() -> T,
) -> T {
    // A pager that reads the output draws on the same terminal.
    if !std::io::stderr().is_terminal() || !std::io::stdout().is_terminal() {
        return work();
    }
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
    let line = std::sync::OnceLock::new();
    let draw = || {
        let (done, total) = measure();
        let line = line.get_or_init(|| ProgressBar::no_length().with_style(style.clone()).with_message(activity));
        line.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
    };
    let result = ticking(QUIET_TIME, draw, work);
    line.get().inspect(|line| line.finish_and_clear());
    result
}

/// Calls `tick` again and again while `work` runs, starting after `delay`.
fn ticking<T>(delay: Duration, tick: impl Fn() + Sync, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_working, ended) = channel::<()>();
        let tick = &tick;
        scope.spawn(move || {
            let mut wait = delay;
            while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                tick();
                wait = TICK;
            }
        });
        work()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_work_that_outlasts_the_delay_is_shown() {
        let (sender, ticks) = channel();
        ticking(Duration::from_secs(3600), || sender.send(()).unwrap(), || ());
        assert!(ticks.try_recv().is_err());
        assert_eq!(ticking(Duration::ZERO, || sender.send(()).unwrap(), || ticks.iter().take(2).count()), 2);
    }
}
