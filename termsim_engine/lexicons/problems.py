"""Why a resource could not be fetched, in terms that tell a person what to do."""

import errno
from dataclasses import dataclass
from enum import StrEnum


class Cause(StrEnum):
    UNREACHABLE = "unreachable"
    STALLED = "stalled"
    PROXY = "proxy"
    CERTIFICATE = "certificate"
    REFUSED = "refused"
    WEB_PAGE = "web_page"
    CHANGED = "changed"
    NOT_IN_FOLDER = "not_in_folder"
    DISK_FULL = "disk_full"
    UNWRITABLE = "unwritable"
    LIBRARY = "library"
    CONVERSION = "conversion"


# Another source may get round these.
NETWORK_CAUSES = frozenset(
    (Cause.UNREACHABLE, Cause.STALLED, Cause.PROXY, Cause.CERTIFICATE, Cause.REFUSED, Cause.WEB_PAGE, Cause.CHANGED)
)


class FetchError(Exception):
    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause


@dataclass(frozen=True)
class Problem:
    """Why a resource is still missing. `reason` has the technical details, in English."""

    name: str
    required: bool
    reason: str
    cause: Cause

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


def cause_of(error: Exception) -> Cause:
    """The downloader names every fault of the network, so any other error is this computer's."""
    match error:
        case FetchError():
            return error.cause
        case ImportError():
            return Cause.LIBRARY
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return Cause.DISK_FULL
        case OSError():
            return Cause.UNWRITABLE
    return Cause.CONVERSION
