"""Lists come a page at a time. A cursor means nothing to a client, which only sends it back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query
from pydantic import BaseModel

from keptword.errors import InputError
from keptword.server.shapes import Id

T = TypeVar("T")

_LONGEST_OFFSET = 9


class Page(BaseModel, Generic[T]):
    items: list[T]
    next_cursor: str | None
    """Send it as `cursor` for the next page. It is null on the last."""


@dataclass(frozen=True, slots=True)
class Window:
    limit: int
    cursor: str | None

    @property
    def offset(self) -> int:
        if self.cursor is None:
            return 0
        if not (self.cursor.isdecimal() and len(self.cursor) <= _LONGEST_OFFSET):
            raise InputError("the cursor is not one that this list gave")
        return int(self.cursor)

    @property
    def wanted(self) -> int:
        """How many rows to fetch: one beyond the page shows that there is another."""
        return self.limit + 1

    def slice_of(self, everything: Sequence[T]) -> Page[T]:
        return self.counted(everything[self.offset : self.offset + self.wanted])

    def counted(self, rows: Sequence[T]) -> Page[T]:
        """For rows that were fetched from `offset` on."""
        return self.keyed(rows, lambda _: str(self.offset + self.limit))

    def keyed(self, rows: Sequence[T], key: Callable[[T], str]) -> Page[T]:
        """For rows that follow the one whose key is the cursor, so that new ones shift nothing."""
        items = list(rows[: self.limit])
        return Page(items=items, next_cursor=key(items[-1]) if len(rows) > self.limit else None)


async def _window(limit: Annotated[int, Query(ge=1, le=200)] = 50, cursor: Id | None = None) -> Window:
    return Window(limit, cursor)


Paged = Annotated[Window, Depends(_window)]
