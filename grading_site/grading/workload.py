"""How many answers a teacher touches in all. No model is imported, so the command line can use this too."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from django.utils.translation import gettext as _


@dataclass(frozen=True, kw_only=True)
class Workload:
    """Of so many `answers`, some are `marked`, and about `queued` more are waiting for a teacher."""

    answers: int
    marked: int
    queued: int

    @classmethod
    def sum(cls, parts: Collection["Workload"]) -> "Workload":
        return cls(**{name: sum(getattr(part, name) for part in parts) for name in ("answers", "marked", "queued")})

    @property
    def touched(self) -> int:
        return self.marked + self.queued

    def __str__(self) -> str:
        percent = (100 * Decimal(self.touched) / (self.answers or 1)).quantize(1, ROUND_HALF_UP)
        if self.queued:
            message = _("About %(queued)d more to mark, which makes %(touched)d of %(answers)d in all (%(percent)d%%).")
        else:
            message = _("No more to mark, after %(touched)d of %(answers)d in all (%(percent)d%%).")
        return message % {**vars(self), "touched": self.touched, "percent": percent}
