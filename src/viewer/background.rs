//! Work that runs off the drawing thread, of which only the latest matters.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

use switchback::Cancel;

pub(super) struct Background<T> {
    running: Option<(Cancel, Receiver<T>)>,
}

impl<T> Default for Background<T> {
    fn default() -> Self {
        Self { running: None }
    }
}

impl<T> Background<T> {
    /// Cancels the job before, whose result is then never seen.
    pub fn start(&mut self, job: impl FnOnce(&Cancel) -> T + Send + 'static)
    where
        T: Send + 'static,
    {
        self.stop();
        let (cancel, (sender, receiver)) = (Cancel::new(), channel());
        self.running = Some((cancel.clone(), receiver));
        std::thread::spawn(move || _ = sender.send(job(&cancel)));
    }

    pub fn stop(&mut self) {
        self.running.take().inspect(|(cancel, _)| cancel.cancel());
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    /// The result, once, when it is ready.
    pub fn poll(&mut self) -> Option<T> {
        match self.running.as_ref()?.1.try_recv() {
            Err(TryRecvError::Empty) => None,
            ended => {
                self.running = None;
                ended.ok()
            }
        }
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.stop();
    }
}
