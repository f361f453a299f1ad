"""kombu's filesystem transport, for running with no broker server."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.folder = Path(self.transport_options["folder"])
        self.data_folder_in = self.data_folder_out = str(self.folder)
        self.control_folder.mkdir(parents=True, exist_ok=True)

    @property
    def control_folder(self) -> Path:
        return self.folder / "control"

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]  # its bases differ
        # The stock method writes in place, so a worker can read half a message and crash.
        draft = self.folder / f"{time.time_ns()}_{uuid.uuid4()}"
        draft.write_text(dumps(payload), "utf-8")
        draft.rename(f"{draft}.{queue}.msg")

    def _poll(self, cycle: Any, callback: Any, timeout: float | None = None) -> Any:
        # The stock method serves the queues in turn. Start from the first each time, as with Redis.
        cycle.pos = 0
        return super()._poll(cycle, callback, timeout)


class Transport(filesystem.Transport):
    Channel = Channel
