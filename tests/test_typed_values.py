"""Strings and containers of other libraries' types, which later pipelines use as such."""

import collections
import enum
import functools
from urllib.parse import urlsplit

import bs4
import lxml.html
import pytest
from markupsafe import Markup, escape
from sqlalchemy import JSON, create_engine, orm
from sqlalchemy.ext.mutable import MutableList
from sqlalchemy.util import OrderedSet

from .crawling import Spider, crawl
from .samples import labelled
from .server import Reply, Server

LINK = "http://example.com/a?q=5\u00a0kg"
LETTERS = "qwertyuiopasdfghjkl"


def refuse(*arguments):
    raise TypeError("read-only")


class FrozenList(list):
    clear = extend = refuse


class FrozenSet(set):
    clear = update = refuse


class FrozenDeque(collections.deque):
    def __copy__(self):
        return self


class Unique(list):
    def __init__(self, members):
        self.seen = set()
        self.extend(members)

    def extend(self, members):
        super().extend(member for member in dict.fromkeys(members) if member not in self.seen)
        self.seen.update(self)


class Indexed(Unique):
    def clear(self):
        super().clear()
        self.seen.clear()

    def __contains__(self, member):
        return member in self.seen


class Stock(list):
    def __init__(self, members, sold_out=()):
        super().__init__(members)
        self.sold_out = list(sold_out)


class Size(tuple, enum.Enum):
    SMALL = (" S ", 36)


class Caseless(str):
    def __init__(self, text):
        self.key = text.casefold()

    def __eq__(self, other):
        return self.key == other.casefold()

    __hash__ = str.__hash__


class Measured(tuple):
    def __init__(self, members):
        self.unit = None


class Spelt(str):
    def __init__(self, text):
        self.source, self.language = text, "fr"
        assert self.words

    @functools.cached_property
    def words(self):
        return self.split()

    def __str__(self):
        return self.source


class Lazy:
    """Passes for a string, as Django's lazy objects do."""

    __class__ = str


class Typed(Spider):
    def parse(self, response):
        self.queue = FrozenDeque([" a "], 3)
        indexed = Indexed(["CafÃ©", "Café", "b"])
        sizes = Measured([" 2 "])
        sizes.unit = "kg"
        unique = Unique(["red", "blue\n"])
        unique.name = "colours"
        yield {
            "soup": bs4.BeautifulSoup(response.text, "lxml").b.string,
            "lxml": lxml.html.fromstring(response.text).xpath("//b/text()")[0],
            "markup": Markup(response.css("b").get()),
            "wide": Markup("＜script＞"),
            "link": urlsplit(LINK),
            "frozen": [FrozenList([" a "]), FrozenSet([" a "]), self.queue],
            "spiders": lambda: self.queue,
            "indexed": (indexed, lambda: indexed),
            "caseless": Caseless(" Tea "),
            "lazy": Lazy(),
            "spelt": Spelt("CafÃ©"),
            "source": Spelt("\uff02a\uff02"),
            "stateful": [unique, OrderedSet(f" {letter} " for letter in LETTERS), sizes],
            "size": Size.SMALL,
            "stock": [Stock([" S ", "XL"], ["XL"]), Stock([" S "], [" S "])],
        }


class Using:
    def process_item(self, item, spider=None):
        (tag := bs4.BeautifulSoup("<q>", "lxml").q).append(item["soup"])
        return {
            "soup": [item["soup"].get_text(), tag.get_text()],
            "lxml": item["lxml"],
            "indexed": [sorted(item["indexed"][0].seen), sorted(item["indexed"][1]().seen)],
            "members": [*item["indexed"][0]],
            "is_equal": item["caseless"] == "Tea",
            "spelt": [str(item["spelt"]), *item["spelt"].words, item["spelt"].language],
            "source": [item["source"][:], item["source"].source],
            "stateful": [(type(value).__name__, *value) for value in item["stateful"]],
            "unique": vars(item["stateful"][0]),
            "sold_out": [stock.sold_out for stock in item["stock"]],
            "is_member": item["size"] is Size.SMALL,
            "state": [item["stateful"][2].unit, item["frozen"][2].maxlen],
            "shown": [str(escape(item[name])) for name in ("markup", "wide")],
            "link": item["link"].geturl(),
            "frozen": [(type(value).__name__, *value) for value in item["frozen"]],
            "spiders": [*item["spiders"]()],
        }


@pytest.fixture(scope="module")
def item():
    with Server() as server:
        urls = server.serve(
            {"page": Reply("<b>CafÃ©\u00a0&amp; thé</b>".encode(), labelled("utf-8"))}
        )
        settings = {"ITEM_PIPELINES": {Using: 300}, "CHARSET_NORMALIZATION": "NFKC"}
        (item,) = crawl(Typed, settings, urls=urls).items
    return item


def test_a_string_from_a_soup_has_its_methods_and_can_join_another(item):
    assert item["soup"] == ["Café & thé"] * 2


def test_a_string_of_a_compiled_type_is_cleaned(item):
    assert item["lxml"] == "Café & thé"


def test_no_second_spelling_of_the_old_text_is_left(item):
    assert item["spelt"] == ["Café", "Café", "fr"]


def test_a_second_spelling_gains_no_quotes(item):
    assert item["source"] == ['"a"', "\uff02a\uff02"]


def test_markup_stays_markup_and_text_stays_text(item):
    assert item["shown"] == ["<b>Café &amp; thé</b>", "&lt;script&gt;"]


def test_the_parts_of_a_url_are_an_address(item):
    assert item["link"] == LINK


def test_a_read_only_container_is_copied(item):
    assert item["frozen"] == [("FrozenList", "a"), ("FrozenSet", "a"), ("FrozenDeque", "a")]
    assert item["spiders"] == [" a "]


def test_a_container_keeps_its_members_and_its_state(item):
    assert item["stateful"] == [
        ("Unique", "red", "blue"),
        ("OrderedSet", *LETTERS),
        ("Measured", "2"),
    ]
    assert item["state"] == ["kg", 3]


def test_a_list_that_keeps_an_index_has_its_own(item):
    assert item["indexed"] == [["Café", "b"], ["CafÃ©", "Café", "b"]]
    assert item["members"] == ["Café", "b"]


def test_a_list_that_cannot_empty_its_index_is_made_anew(item):
    assert item["unique"] == {"seen": {"red", "blue"}, "name": "colours"}


def test_an_attribute_that_holds_some_members_is_no_index(item):
    assert item["sold_out"] == [["XL"], [" S "]]


def test_a_member_of_an_enum_stays_one(item):
    assert item["is_member"] is True


def test_a_string_is_equal_to_what_it_shows(item):
    assert item["is_equal"] is True


class Hashed(tuple):
    def __hash__(self):
        return vars(self).setdefault("known", tuple.__hash__(self))


class Branch(list):
    def __init__(self, members):
        super().__init__(members)
        for member in self:
            if isinstance(member, Branch):
                member.parent = self


class Tied(Spider):
    def parse(self, response):
        hash(hashed := Hashed([" a "]))
        yield {"tied": hashed}
        yield {"tied": Branch([" a ", Branch([])])}


class Checking:
    def process_item(self, item, spider=None):
        tied = item["tied"]
        is_whole = hash(tied) == hash((*tied,)) if len(tied) == 1 else tied[1].parent is tied
        return {"is_whole": is_whole}


def test_a_container_that_is_tied_to_its_members_stays_whole(server):
    urls = server.serve({"page": Reply(b"<p>", labelled("utf-8"))})
    result = crawl(Tied, {"ITEM_PIPELINES": {Checking: 300}}, urls=urls, errors=True)
    assert result.items == [{"is_whole": True}] * 2


class Mapped(orm.MappedAsDataclass, orm.DeclarativeBase):
    pass


class Tagged(Mapped):
    __tablename__ = "tagged"
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
    tags: orm.Mapped[list] = orm.mapped_column(MutableList.as_mutable(JSON))


class Tagging(Spider):
    def parse(self, response):
        yield Tagged(1, [" a "])


class AddingATag:
    def process_item(self, item, spider=None):
        Mapped.metadata.create_all(engine := create_engine("sqlite://"))
        with orm.Session(engine) as session:
            session.add(item)
            session.flush()
            item.tags.append("b")
            session.commit()
            return {"tags": list(item.tags)}


def test_a_list_that_tells_its_row_of_changes_still_does(server):
    urls = server.serve({"page": Reply(b"<p>", labelled("utf-8"))})
    (item,) = crawl(Tagging, {"ITEM_PIPELINES": {AddingATag: 300}}, urls=urls).items
    assert item["tags"] == ["a", "b"]
