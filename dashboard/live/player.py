"""Run, pause, step, stop and scrub: which snapshot of which run is on show."""

from collections.abc import Callable, Iterator

from interplay.dashboard.live.run import Run
from interplay.engines.core.runs import Snapshot

# A paced picture closes this share of its lag each frame, so that even an instant run can be watched.
_CATCH_UP = 1 / 8


class Player:
    def __init__(
        self,
        stream: Callable[[], Iterator[Snapshot]],
        notify: Callable[[], None],
        go_on: Callable[[], bool] = lambda: False,
    ) -> None:
        self._stream, self._notify, self._go_on = stream, notify, go_on
        self.run: Run | None = None
        self.playing = False
        self.paced = False
        self.position = -1

    def start(self, paced: bool) -> None:
        """Cancel the current run and begin another. Unless paced, the newest snapshot is shown."""
        self.stop()
        self.run = Run(self._stream, self._notify)
        self.playing, self.paced, self.position = True, paced, -1

    def play(self) -> None:
        run = self.run
        if run is None or run.stopped or run.error:
            self.start(paced=True)
            return
        if run.finished and not self.behind:
            if self._go_on():
                return
            self.position = -1
        self.playing = self.paced = True
        run.hold_at(None)

    def pause(self) -> None:
        self.playing = False
        if self.run:
            self.position = max(self.position, 0)
            self.run.hold_at(self.position + 1)

    def step(self) -> None:
        """Show the next snapshot, computing it if need be; after the last one, the first."""
        if self.run is None or self.run.stopped or self.run.error:
            self.start(paced=True)
        elif self.run.finished and not self.behind:
            self.position = 0
        else:
            self.position = min(self.position + 1, len(self.run.history))
        self.pause()

    def back(self) -> None:
        if self.run and self.run.history:
            self.seek(self.run.history.at(self.position - 1, round_up=False)[0])

    def seek(self, position: int) -> None:
        if self.run:
            self.position = min(position, len(self.run.history) - 1)
        self.pause()

    def stop(self) -> None:
        """End the run, and show the best that it reached."""
        self.playing = False
        if self.run:
            self.run.stop()
            self.position = len(self.run.history) - 1

    def skip_ahead(self) -> None:
        if self.run and self.playing:
            self.position = len(self.run.history) - 1

    @property
    def behind(self) -> bool:
        return self.run is not None and self.position < len(self.run.history) - 1

    def advance(self) -> Snapshot | None:
        """Move on by one frame, if playing, and return the snapshot to show."""
        if self.run is None:
            return None
        finished, newest = self.run.finished, len(self.run.history) - 1
        if self.playing and self.position < newest:
            lag = newest - self.position
            self.position += max(1, int(lag * _CATCH_UP)) if self.paced else lag
        self.playing &= not (finished and self.position >= newest)
        if newest < 0:
            return None
        serial, snapshot = self.run.history.at(self.position)
        # A step that is still being computed keeps its place.
        self.position = serial if finished else max(serial, self.position)
        return snapshot

    @property
    def state(self) -> str:
        if self.run is None or self.run.stopped:
            return "stopped"
        if self.playing:
            return "running"
        if self.run.finished and not self.behind:
            return "failed" if self.run.error else "finished"
        return "paused"
