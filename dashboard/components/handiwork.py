"""Points that a user placed by hand, which another example replaces and one button brings back."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import param

from interplay.dashboard.live.base import LiveApp


class HandiworkApp(LiveApp):
    bring_back = param.Event(label="Bring back my points", doc="Return to the points that you last lost.")

    handiwork: ClassVar[Sequence[str]]
    """The settings that clicks and drags make."""
    backdrop: ClassVar[Sequence[str]]
    """The settings of the example that they were made on."""
    _lost: dict[str, Any] | None = None

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._made = self._work()
        self.param.watch(self._on_work, [*self.handiwork, *self.backdrop])

    def wipe(self) -> None:
        self.param.update({name: type(self).param[name].default for name in self.handiwork})

    def relevance(self) -> Mapping[str, bool]:
        return {"bring_back": self._lost is not None}

    def _work(self) -> dict[str, Any] | None:
        work = {name: getattr(self, name) for name in (*self.handiwork, *self.backdrop)}
        return work if any(work[name] for name in self.handiwork) else None

    def _on_work(self, *events: param.parameterized.Event) -> None:
        # A link, a lesson and `bring_back` set an example and its points in one breath.
        if all(event.name in self.backdrop for event in events):
            self.wipe()
            return
        before, self._made = self._made, self._work()
        if before and not self._made:
            self._lost = before

    @param.depends("bring_back", watch=True)
    def _bring_back(self) -> None:
        if self._lost:
            lost, self._lost = self._lost, self._made
            self.param.update(lost)
