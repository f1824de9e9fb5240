"""What the cluster and packing pages share: a search of size `n`, which can start from the user's own."""

from collections.abc import Sized
from typing import Any, ClassVar

import param

from interplay.dashboard.components.upload import Upload
from interplay.dashboard.live.base import LiveApp
from interplay.dashboard.live.lesson import Lesson

MAX_FILE_BYTES = 2_000_000


class SearchApp(LiveApp):
    improve = param.Boolean(label="Search on from mine", doc="Off, it is only analysed.")
    forget = param.Event(label="Start afresh", doc="Leave what you uploaded or changed by hand.")

    upload_words: ClassVar[tuple[str, str]]
    """The button's label and hint."""

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self.own: Any = None
        self._n_own = 0
        self.picked: Any = None
        """What the user chose to see in place of the best."""

    def load_file(self, content: bytes, name: str) -> None:
        raise NotImplementedError

    def adopt(self, own: Any, points: Sized) -> None:
        self.own, self._n_own = own, len(points)
        with param.discard_events(self):
            self.n = self._n_own
        self.restart()

    @property
    def is_searching(self) -> bool:
        return self.own is None or self.improve

    def pick(self, choice: Any) -> None:
        self.picked = choice
        self.repaint()

    def restart(self) -> None:
        self.picked = None
        if self.own is not None and self._n_own != self.n:
            self.disown()
        super().restart()

    def disown(self) -> None:
        self.own, self.upload = None, ""

    def set_up(self, lesson: Lesson) -> None:
        self.start_afresh()
        super().set_up(lesson)

    def extras(self) -> list[Upload]:
        label, hint = self.upload_words
        return [
            Upload(
                self._take_file,
                self.refuse,
                MAX_FILE_BYTES,
                label=label,
                hint=hint,
                in_use=self.param.upload,
            )
        ]

    def _take_file(self, content: bytes, name: str) -> None:
        self.load_file(content, name)
        self.upload = name

    @param.depends("forget", watch=True)
    def _on_forget(self) -> None:
        self.start_afresh()

    def start_afresh(self) -> None:
        self.disown()
        self.improve = False
        self.restart()
