import runpy
from pathlib import Path

import pytest
from fastapi import Depends, FastAPI, Header, HTTPException
from fastapi.testclient import TestClient

import keptword.server
from keptword import Assistant
from keptword.server import create_app
from tests.server.serving import problem

EXAMPLE = Path(__file__).parents[2] / "examples" / "mounted_api.py"
API = "/assistant/api"


@pytest.fixture
def shop():
    with TestClient(runpy.run_path(str(EXAMPLE))["app"]) as client:
        yield client


def ask_refund(client):
    [asked] = client.post(f"{API}/chat/turn", json={"user_input": "/refund 4821"}).json()["pending_approvals"]
    return f"{API}/approvals/{asked['action_id']}/approve"


def test_the_example_serves_each_customer_by_the_shops_own_sign_in(shop):
    assert problem(shop.get(f"{API}/ledger"))[0] == 401
    assert "<title>Keptword</title>" in shop.get("/sign-in/ana").text
    assert shop.post(ask_refund(shop)).json()["assistant_text"] == "Refunded order 4821."
    shop.get("/sign-in/ben")
    assert shop.get(f"{API}/ledger").json()["items"] == []
    assert "no such order" in shop.post(ask_refund(shop)).json()["assistant_text"]


def test_a_form_on_another_site_cannot_use_the_persons_cookie(shop):
    shop.get("/sign-in/ana")
    approval = ask_refund(shop)
    assert (
        problem(shop.post(approval, data={"a": "b"}, headers={"Origin": "https://other.example"}))[0] == 403
    )
    assert len(shop.get(f"{API}/approvals").json()["items"]) == 1


def test_identify_may_have_dependencies_give_a_bare_id_and_raise():
    def account(x_account: int = Header()):
        return x_account

    def identify(number=Depends(account)):  # noqa: B008
        if number == 0:
            raise HTTPException(402, "pay first")
        return number

    app = FastAPI()
    app.mount("/a", create_app(Assistant(), identify=identify, web=False))
    client = TestClient(app)
    about = client.get("/a/api/about", headers={"X-Account": "7"}).json()
    assert (about["user_id"], about["may_inspect"], client.get("/a/").status_code) == ("7", False, 404)
    assert problem(client.get("/a/api/about", headers={"X-Account": "0"})) == (402, "pay first")


def test_the_package_exports_these_names_and_no_more():
    assert keptword.server.__all__ == ["Caller", "create_app"]
