"""An application that mounts the dashboard as the docs say."""

from fastapi import FastAPI

from sagadsl.dashboard import create_app

app = FastAPI()
app.mount("/sagas", create_app(hosts=["shop.test"]))
