"""The classes that the stored pickles name. They must not move or change."""

import dataclasses

import attrs
import pydantic
import scrapy


class Classic(scrapy.Item):
    name = scrapy.Field()


@dataclasses.dataclass
class Data:
    name: str


@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    name: str


@attrs.define
class Attrs:
    name: str


class Model(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid")
    name: str


@pydantic.dataclasses.dataclass
class ModelData:
    name: str


TYPES = [dict, Classic, Data, Frozen, Attrs, Model, ModelData]
