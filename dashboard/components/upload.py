"""A file input whose size limit holds on the server."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui
import param

from interplay.engines.core.errors import InputError
from interplay.engines.data.limits import MAX_UPLOAD_BYTES


class FileInput(pmui.FileInput):
    """The Material input sends a file in chunks, but checks its size in the browser only.

    It keeps the name of its base, by which panel-material-ui 0.14 looks up the script.
    """

    max_file_size = param.Integer(MAX_UPLOAD_BYTES)
    refusal = param.String(doc="Why the latest file was not taken; empty if it was.")

    _rename = {**pmui.FileInput._rename, "refusal": None}
    _n_received = 0

    def _handle_msg(self, message: dict[str, Any]) -> None:
        status = message["status"]
        if status == "initializing":
            self._reset("")
            self._n_received = 0
        elif status == "upload_event":
            self._n_received += len(message["data"])
        if status == "error" or self._n_received > self.max_file_size:  # the browser's refusal, or ours
            self._reset(f"The file was not taken. The limit is {self.max_file_size / 1e6:g} MB.")
        elif status == "finished" and not self._buffer:
            self._reset("The file is empty.")
        if not self.refusal:
            super()._handle_msg(message)
        elif status == "finished":
            self._send_msg({"status": "error", "error": self.refusal})

    def _update_file(self, filename: str, mime_type: str, value: bytes) -> None:
        with param.discard_events(self):  # so that the same file again counts as a change
            self.value = None
        super()._update_file(filename, mime_type, value)

    def _reset(self, refusal: str) -> None:
        self._file_buffer.clear()
        self._buffer.clear()
        self.refusal = refusal


def coordinates_upload(
    label: str, description: str, load: Callable[[bytes, str], None], refuse: Callable[[str], None]
) -> FileInput:
    """A button for a small file. `load` gets its bytes and name; `refuse` gets why that failed, or ""."""
    upload = FileInput(
        label=label, uploaded_label=label, description=description, max_file_size=2_000_000,
        variant="outlined", size="small", sizing_mode="stretch_width", margin=(4, 0),
    )  # fmt: skip

    def take(event: Any) -> None:
        try:
            load(event.new, upload.filename)
            refuse("")
        except InputError as error:
            refuse(str(error))

    upload.param.watch(take, "value")
    upload.param.watch(lambda event: refuse(event.new), "refusal")
    return upload
