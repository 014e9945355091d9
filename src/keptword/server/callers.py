"""Who is asking. Each way to tell is a FastAPI dependency that gives a Caller."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any

from fastapi import Depends, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from keptword.store.database import Store
from keptword.store.tokens import find_token
from keptword.wiring import checked_id

Identify = Callable[..., Any]

_BEARER = HTTPBearer(auto_error=False, description="From `keptword token create USER`.")


@dataclass(frozen=True, slots=True)
class Caller:
    """The person whom a request is for. It reaches their data and nobody else's."""

    user: str
    may_inspect: bool = field(default=False, kw_only=True)
    """They may see the prompts, raw replies, tracebacks and script variables behind their own data."""


@dataclass(frozen=True, slots=True)
class _TokenHolder(Caller):
    token_id: str
    """It makes each of a person's tokens another caller, with its own allowance of turns."""


def local_person(user: str) -> Identify:
    async def identify() -> Caller:
        return Caller(user, may_inspect=True)

    return identify


def token_holder(store: Store) -> Identify:
    async def identify(given: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]) -> Caller:
        if given is None:
            raise _unauthorized('this server needs a token. Send it as "Authorization: Bearer TOKEN".')
        with store.read() as connection:
            token = find_token(connection, given.credentials)
        if token is None or token.revoked_at:
            raise _unauthorized("the token is unknown, or has been revoked")
        return _TokenHolder(token.user_id, token.id, may_inspect=token.may_inspect)

    return identify


def as_caller(identified: object) -> Caller:
    """From what an application's own function gave."""
    if identified is None:
        raise HTTPException(401, "you are not signed in")
    if isinstance(identified, _TokenHolder):
        return identified
    if isinstance(identified, Caller):
        return Caller(checked_id("user", identified.user), may_inspect=identified.may_inspect)
    return Caller(checked_id("user", identified))


def _unauthorized(detail: str) -> HTTPException:
    return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
