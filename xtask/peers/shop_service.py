"""A FastAPI service to import. Its one argument is the port."""

import sys
from typing import Annotated, Literal

import uvicorn
from fastapi import (
    Cookie,
    Depends,
    FastAPI,
    Form,
    Header,
    HTTPException,
    Query,
    UploadFile,
)
from fastapi.security import APIKeyHeader
from pydantic import BaseModel, Field

app = FastAPI(title="Shop", generate_unique_id_function=lambda route: route.name)
items = {}


class Item(BaseModel):
    id: int | None = None
    name: str
    price: float = Field(gt=0)
    state: Literal["new", "used"] = "new"
    parts: list["Item"] = []


def staff(key: Annotated[str, Depends(APIKeyHeader(name="X-Key"))]):
    if key != "staff-key-1234":
        raise HTTPException(401)


@app.put("/items/{id}", summary="Store an item", dependencies=[Depends(staff)])
def store_item(id: int, item: Item):
    items[id] = item.model_dump(exclude_unset=True)
    return items[id]


@app.get("/items/{id}")
def read_item(id: int):
    if id not in items:
        raise HTTPException(404, "No such item")
    return items[id]


@app.get("/echo/{text}")
def echo(
    text: str,
    size: Annotated[list[int], Query()],
    x_trace: Annotated[str, Header()],
    theme: Annotated[str | None, Cookie()] = None,
):
    return [text, size, x_trace, theme]


@app.post("/notes")
def add_note(text: Annotated[str, Form()], stars: Annotated[list[int], Form()]):
    return [text, stars]


@app.post("/photos")
async def add_photo(photo: UploadFile, caption: Annotated[str, Form()]):
    return [photo.filename, photo.content_type, (await photo.read()).hex(), caption]


uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
