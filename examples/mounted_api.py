"""A shop that mounts Keptword in its own FastAPI app, behind its own sign-in.

    uvicorn mounted_api:app --app-dir examples

Open http://127.0.0.1:8000/sign-in/ana, which leads on to the web app.
"""

import secrets
from typing import Annotated

from fastapi import Cookie, FastAPI
from fastapi.responses import RedirectResponse

from keptword import ActionFailed, Assistant, Context, action
from keptword.server import Caller, create_app

OWNERS = {"4821": "ana", "7305": "ben"}
STAFF = {"sam"}
signed_in: dict[str, str] = {}


@action(command="refund", approve=True, done="Refunded order {order}.")
def refund(context: Context, order: str) -> None:
    """Refund an order."""
    if OWNERS.get(order) != context.user:
        raise ActionFailed("you have no such order")


async def customer(session: Annotated[str, Cookie()] = "") -> Caller | None:
    """Any FastAPI dependency will do. None turns the request away."""
    name = signed_in.get(session)
    return Caller(name, may_inspect=name in STAFF) if name else None


app = FastAPI()
app.mount("/assistant", create_app(Assistant(actions=[refund]), identify=customer))


@app.get("/sign-in/{name}")
def sign_in(name: str) -> RedirectResponse:
    """It asks for no password, so it only stands in for yours."""
    session = secrets.token_urlsafe()
    signed_in[session] = name
    response = RedirectResponse("/assistant/")
    response.set_cookie("session", session, httponly=True)
    return response
