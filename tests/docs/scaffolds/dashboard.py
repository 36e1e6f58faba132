import os

os.environ["SAGADSL_DASHBOARD_TOKEN"] = "a-token-for-this-page"

from fastapi import FastAPI
from sagadsl.dashboard import create_app

app = FastAPI()

# page: app.mount

from starlette.testclient import TestClient

client = TestClient(app, base_url="https://shop.example.com")
assert client.get("/sagas/").status_code == 401
assert "No transactions yet" in client.post("/sagas/", data={"token": "a-token-for-this-page"}).text
