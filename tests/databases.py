"""What must hold on every database. `test_sqlite.py` and `separate/check_databases.py` run it."""

import json
import os
import random
import signal
import subprocess
import sys
import time

import pytest
import sqlalchemy as sa

from scrapy_charset.stores.errors import StoreError
from scrapy_charset.stores.sql.connecting import connect
from scrapy_charset.stores.sql.table import BATCH_ROWS, find_table
from scrapy_charset.stores.sql.updates import Updater
from scrapy_charset.stores.sql.values import Change

from .crawling import environment, scrapy_command

APPLY = ("--apply", "--undo-file", "undo.jsonl")
TURKISH = "Yaðmurlu havada dýþarý çýkmayýn"


class Database:
    def __init__(self, location, url, folder):
        self.location, self.folder = location, folder
        self.engine = sa.create_engine(url, poolclass=sa.NullPool)
        self.dialect = self.engine.dialect.name

    def create(self, name, columns, rows):
        table = sa.Table(name, sa.MetaData(), *columns)
        with self.engine.begin() as connection:
            table.drop(connection, checkfirst=True)
            table.create(connection)
            connection.execute(
                table.insert(), [dict(zip(table.c.keys(), r, strict=True)) for r in rows]
            )
        return table

    def rows(self, table):
        with self.engine.connect() as connection:
            return list(map(tuple, connection.execute(table.select().order_by(*table.primary_key))))

    def run(self, *statements):
        """Returns the last one's rows."""
        with self.engine.connect().execution_options(
            isolation_level="AUTOCOMMIT", no_parameters=True
        ) as connection:
            for statement in statements:
                result = connection.exec_driver_sql(statement)
            return list(map(tuple, result)) if result.returns_rows else None

    def dump(self, table="t"):
        """Every value as the server itself spells it."""
        if self.dialect == "postgresql":
            return sorted(self.run(f"SELECT textsend({table}::text) FROM {table}"))
        spelling = "typeof({0}) || hex({0})" if self.dialect == "sqlite" else "hex(concat({0}))"
        names = [column["name"] for column in sa.inspect(self.engine).get_columns(table)]
        return sorted(
            self.run(f"SELECT {', '.join(map(spelling.format, names))} FROM {table}"), key=str
        )

    def scan(self, *options):
        run = self.charset("scan", self.location, *(options or ("--table", "t")), "--json")
        return json.loads(run.stdout)["files"]

    def apply(self, *options):
        """Repair table t, or what the options name."""
        chosen = () if {"--table", "--all-tables"} & set(options) else ("--table", "t")
        return self.charset("repair", self.location, *chosen, *options, *APPLY)

    def trigger(self, condition, action):
        """On updates of t. *action* is an assignment to a column, or None to raise."""
        if self.dialect == "sqlite":
            body = (
                f"UPDATE t SET {action} WHERE id = NEW.id"
                if action
                else "SELECT RAISE(ROLLBACK, 'frozen')"
            )
            return self.run(
                f"CREATE TRIGGER g AFTER UPDATE OF a ON t WHEN {condition} BEGIN {body}; END"
            )
        head = "CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW"
        if self.dialect == "mysql":
            body = (
                f"SET NEW.{action}"
                if action
                else "SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'frozen'"
            )
            return self.run(f"{head} IF {condition} THEN {body}; END IF")
        body = f"NEW.{action}" if action else "RAISE 'frozen'"
        return self.run(
            "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS "
            f"$$ BEGIN IF {condition} THEN {body}; END IF; RETURN NEW; END $$",
            f"{head} EXECUTE FUNCTION f()",
        )

    def charset(self, *arguments):
        return scrapy_command("charset", *arguments, cwd=self.folder)

    def repair(self, table, *options):
        return self.charset("repair", self.location, "--table", table.name, *options)

    def undo(self):
        return self.charset("undo", "undo.jsonl", self.location)


def key(name="id", kind=sa.Integer):
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def three_rows(database, options=""):
    database.run(
        f"CREATE TABLE t (id int PRIMARY KEY, a varchar(40), n int) {options}",
        "INSERT INTO t VALUES (1, 'thÃ©', 0), (2, 'crÃ¨me', 0), (3, 'cafÃ©', 0)",
    )


def texts(database, table="t"):
    return [text for (text,) in database.run(f"SELECT a FROM {table} ORDER BY id")]


def test_scan_preview_apply_and_undo(database):
    before = [
        ("cafÃ©", 1, " CafÃ©\u200b", {"n": ["thÃ©", 1.5], "clÃ©": None}, 5),
        ("cafÃ©", 2, None, None, None),
        ("z", 1, "Caf\ufffd'; DROP TABLE x; --", {"n": "ok"}, 7),
    ]
    columns = [
        *(key("sku", sa.String(20)), key("order"), sa.Column('na"me %s :x', sa.Text)),
        *(sa.Column("data", sa.JSON(none_as_null=True)), sa.Column("stock", sa.Integer)),
    ]
    table = database.create("odd table", columns, before)
    run = database.charset("scan", database.location, "--table", table.name, "--json")
    (found,) = json.loads(run.stdout)["files"]
    assert (found["rows"], found["mojibake"], found["rescrape_keys"]) == (3, 2, [["z", 1]])
    assert [(kept["field"], kept["values"]) for kept in found["not_repaired"]] == [
        ("sku", 2),
        ("data", 1),
    ]
    assert b"Would change 2 values in 1 of 3 rows" in database.repair(table).stdout
    assert database.rows(table) == before

    assert database.repair(table, *APPLY).returncode == 0
    repaired = ("cafÃ©", 1, " Café\u200b", {"n": ["thé", 1.5], "clÃ©": None}, 5)
    assert database.rows(table) == [repaired, *before[1:]]
    where = ("--where", "stock = 5 OR stock IS NULL", "--where", "sku NOT LIKE '%:x%'")
    assert database.repair(table, *APPLY, "--strip", "--trim", *where).returncode == 0
    assert database.rows(table)[0][2] == "Café"
    assert database.undo().returncode == 0
    assert database.rows(table) == before


def test_a_unique_constraint_costs_one_value(database):
    before = [(1, "thé"), (2, "thÃ©"), (3, "crÃ¨me")]
    table = database.create("uniq", [key(), sa.Column("name", sa.String(20), unique=True)], before)
    run = database.repair(table, *APPLY)
    assert (run.returncode, b"key 2, name: left as it is" in run.stderr) == (1, True)
    assert b"would break a unique" in run.stderr
    assert database.rows(table) == [*before[:2], (3, "crème")]
    assert (database.undo().returncode, database.rows(table)) == (0, before)


def test_a_table_without_a_key_is_scanned_but_not_changed(database):
    table = database.create("keyless", [sa.Column("name", sa.Text)], [("CafÃ©",)])
    assert b"Would change 1 values" in database.repair(table).stdout
    run = database.repair(table, *APPLY)
    assert (run.returncode, b"has no primary key" in run.stderr) == (2, True)
    assert database.rows(table) == [("CafÃ©",)]


def test_a_row_that_changed_meanwhile_is_left_even_if_only_in_case(database):
    table = database.create("raced", [key(), sa.Column("name", sa.String(20))], [(1, "CAFÃ© ")])
    with connect(database.location) as connection:
        change = Change((1,), "name", "cafÃ©", "café")
        refused = Updater(find_table(connection, "raced")).apply([change], lambda changes: None)
    assert refused == [(change, "it was changed or deleted meanwhile")]
    assert database.rows(table) == [(1, "CAFÃ© ")]


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_a_killed_repair_is_finished_by_a_rerun_and_undone(database):
    # Only the first row shows what happened to the short ones.
    before = [(n, TURKISH if n == 0 else "ok" if n % 10 else "Þal") for n in range(20_000)]
    table = database.create("killed", [key(), sa.Column("name", sa.Text)], before)
    command = [sys.executable, "-m", "scrapy", "charset", "repair", database.location]
    undo_file = database.folder / "undo.jsonl"
    for size in (1000, 40_000):
        options = {"cwd": database.folder, "env": environment()}
        with subprocess.Popen([*command, "--table", "killed", *APPLY], **options) as process:
            while process.poll() is None and not (
                undo_file.exists() and undo_file.stat().st_size > size
            ):
                time.sleep(0.002)
            process.kill()
        assert process.returncode == -signal.SIGKILL
    with undo_file.open("ab") as file:
        file.write(b'{"key": [19990], "colu')
    assert database.repair(table, *APPLY, "--jobs", "2").returncode == 0
    assert {name for _, name in database.rows(table)[1:]} == {"ok", "Şal"}
    assert (database.undo().returncode, database.rows(table)) == (0, before)


def test_a_garbled_key_is_not_clean_and_a_sound_one_is(database):
    database.run(
        "CREATE TABLE t (id varchar(9) PRIMARY KEY, a text)", "INSERT INTO t VALUES ('thé', 'x')"
    )
    assert database.scan()[0]["clean"]
    database.run("INSERT INTO t VALUES ('cafÃ©', 'x')")
    run = database.charset("scan", database.location, "--table", "t")
    assert (run.returncode, b"clean" in run.stdout) == (1, False)
    assert b"NOT REPAIRED: 1 damaged values in id, since it is a key" in run.stdout


def test_columns_that_were_left_out_are_named(database):
    binary = "bytea" if database.dialect == "postgresql" else "blob"
    database.run(
        f"CREATE TABLE t (id int PRIMARY KEY, a text, b text, raw {binary})",
        "INSERT INTO t VALUES (1, 'x', 'thÃ©', " + ("x'00')" if binary == "blob" else "'x')"),
    )
    assert database.scan()[0]["warnings"] == ["binary values are not read, in raw"]
    (warning,) = database.scan("--table", "t", "--columns", "a")[0]["warnings"]
    assert warning.startswith("as asked, these columns are not read: b")


def test_a_referenced_column_is_never_changed(database):
    """SQLite matches names in any case, and a server's child may be in another schema."""
    child, parent = "other.child", {"mysql": "shop.t"}.get(database.dialect, "t")
    if database.dialect == "sqlite":
        child, parent = "child", "T"
    database.run(
        "CREATE TABLE t (id int PRIMARY KEY, code varchar(9) UNIQUE, a text)",
        f"CREATE TABLE {child} (c varchar(9), "
        f"FOREIGN KEY (c) REFERENCES {parent} (CODE) ON UPDATE SET NULL)",
        "INSERT INTO t VALUES (1, 'thÃ©', 'thÃ©')",
        f"INSERT INTO {child} VALUES ('thÃ©')",
    )
    assert b"damaged values in code, since it is a key" in database.apply().stdout
    assert database.run(f"SELECT code, a, c FROM t, {child}") == [("thÃ©", "thé", "thÃ©")]


def test_a_trigger_that_sets_another_column_needs_leave(database):
    three_rows(database)
    database.trigger("NEW.id = 2", "n = NEW.n + 1")
    run = database.apply()
    assert (run.returncode, b"its triggers run" in run.stderr) == (1, True)
    assert b"key 2, a: left as it is, since n would change too" in run.stderr
    assert database.run("SELECT a, n FROM t ORDER BY id") == [
        ("thé", 0),
        ("crÃ¨me", 0),
        ("café", 0),
    ]
    run = database.apply("--may-change", "n")
    assert (run.returncode, b"triggers also changed n" in run.stderr) == (0, True)
    assert database.run("SELECT a, n FROM t WHERE id = 2") == [("crème", 1)]
    assert (database.undo().returncode, texts(database)) == (0, ["thÃ©", "crÃ¨me", "cafÃ©"])


@pytest.mark.parametrize(
    ("action", "reason"),
    [(None, b"frozen"), ("a = 'other'", b"trigger overrules"), ("id = 7", b"change its key")],
)
def test_a_trigger_that_objects_costs_one_value(database, action, reason):
    three_rows(database)
    database.trigger("NEW.id = 2", action)
    run = database.apply()
    assert (run.returncode, b"key 2, a: left" in run.stderr, reason in run.stderr) == (
        1,
        True,
        True,
    )
    assert texts(database) == ["thé", "crÃ¨me", "café"]


def test_a_generated_column_follows_its_source(database):
    database.run(
        "CREATE TABLE t (id int PRIMARY KEY, a varchar(9), "
        "g varchar(9) GENERATED ALWAYS AS (trim(a)) STORED)",
        "INSERT INTO t (id, a) VALUES (1, 'thÃ©')",
    )
    assert (database.apply().returncode, database.run("SELECT a, g FROM t")) == (
        0,
        [("thé", "thé")],
    )


def test_documents_in_a_text_column_stay_valid(database):
    before = ['a:1:{s:6:"clÃ©";s:7:"cafÃ©";}', '{\n  "clÃ©": "caf\\u00c3\\u00a9"\n}']
    table = database.create("t", [key(), sa.Column("a", sa.Text)], list(enumerate(before)))
    assert database.repair(table, *APPLY).returncode == 0
    assert texts(database) == ['a:1:{s:6:"clÃ©";s:5:"café";}', '{\n  "clÃ©": "caf\\u00e9"\n}']


@pytest.mark.parametrize(
    ("text", "is_clean"),
    [
        ('<!-- wp:hero {"title":"Cafeti\\u00c3\\u00a8re"} /-->', False),
        ("<p>Cafeti&Atilde;&uml;re</p>", False),
        ("caf&amp;Atilde;&amp;copy;", False),
        ("don&acirc;€™t", False),
        ("<p>Cafeti&#65533;re</p>", False),
        ("caf&amp;#xFFFD;", False),
        ("&#65533;cole", False),
        ('<!-- wp:hero {"title":"Cafeti\\ufffdre"} /-->', False),
        ('x.replace(/[\\ufffe\\uffff\\ufffd]|\\n\\ufffd/g, "&#65533;")', True),
        ('if (c === "\\u0085" || /[\\u007f\\u0080\\u009f]/.test(c))', True),
        ("<p>Cafeti&egrave;re&nbsp;&nbsp;S&Atilde;O PAULO</p> /[\\u00c2-\\u00df]/", True),
    ],
)
def test_garble_that_is_spelt_with_escapes_is_not_clean(database, text, is_clean):
    table = database.create("t", [key(), sa.Column("a", sa.Text)], [(1, text)])
    (found,) = database.scan()
    assert (found["clean"], len(found["not_repaired"])) == (is_clean, int(not is_clean))
    assert (database.repair(table, *APPLY).returncode, texts(database)) == (0, [text])


def test_a_column_of_digests_is_left_whole(database):
    chance = random.Random(0)
    digests = [chance.randbytes(16).replace(b"\0", b"0").decode("latin-1") for _ in range(1500)]
    rows = [(number, digest, "thÃ©") for number, digest in enumerate(digests)]
    table = database.create("t", [key(), sa.Column("a", sa.Text), sa.Column("b", sa.Text)], rows)
    assert b"the column holds binary data" in database.repair(table, *APPLY, "--strip").stdout
    assert database.rows(table) == [(number, digest, "thé") for number, digest, _ in rows]


def test_text_with_a_few_kinds_of_control_is_not_binary(database):
    rows = [(1, "\x01\x02thÃ©\x0b"), (2, "\x01\x02cafÃ©")]
    rows += [(3, "\0*\0thÃ©")] * (database.dialect != "postgresql")
    table = database.create("t", [key(), sa.Column("a", sa.Text)], rows)
    database.repair(table, *APPLY)
    assert texts(database) == [text.replace("Ã©", "é") for _, text in rows]


def test_one_binary_value_does_not_hold_back_its_column(database):
    rows = [(1, bytes(range(1, 256)).decode("latin-1")), (2, "thÃ©")]
    table = database.create("t", [key(), sa.Column("a", sa.Text)], rows)
    database.repair(table, *APPLY)
    assert texts(database) == [rows[0][1], "thé"]


@pytest.fixture
def shop(database):
    three_rows(database)
    database.run(
        "CREATE TABLE u (id varchar(9) PRIMARY KEY, a text)",
        "INSERT INTO u VALUES ('x', 'thÃ©')",
    )
    return database


def test_several_tables_share_one_undo_file(shop):
    before = shop.dump("t"), shop.dump("u")
    both = ("--table", "t", "--table", "u", "--table", "t")
    assert [(part["table"], part["mojibake"]) for part in shop.scan(*both)] == [("t", 3), ("u", 1)]
    assert shop.apply(*both, "--where", "a LIKE 'th%'").returncode == 0
    result = json.loads(shop.apply(*both, "--json").stdout)
    assert (result["rows"], [part["changed_values"] for part in result["parts"]]) == (4, [2, 0])
    assert (texts(shop), texts(shop, "u")) == (["thé", "crème", "café"], ["thé"])
    assert (shop.undo().returncode, (shop.dump("t"), shop.dump("u"))) == (0, before)


def test_every_condition_must_hold(shop):
    assert shop.apply("--where", "id = 1 OR id = 2 -- early", "--where", "id > 1").returncode == 0
    assert texts(shop) == ["thÃ©", "crème", "cafÃ©"]


def test_a_locked_table_ends_the_run(shop, monkeypatch):
    monkeypatch.setattr(f"scrapy_charset.stores.sql.{shop.dialect}.LOCK_WAIT", 1)
    locks = {"postgresql": "LOCK t IN SHARE MODE", "mysql": "LOCK TABLES t READ"}
    changes = [Change((1,), "a", "thÃ©", "thé"), Change((2,), "a", "crÃ¨me", "crème")]
    with shop.engine.begin() as other, connect(shop.location) as ours:
        updater = Updater(find_table(ours, "t"))
        other.exec_driver_sql(locks.get(shop.dialect, "BEGIN IMMEDIATE"))
        with pytest.raises(StoreError, match="has kept table t locked"):
            updater.apply(changes, lambda current: None)


def test_a_mistake_in_a_later_table_changes_no_earlier_one(shop):
    run = shop.apply("--table", "t", "--table", "u", "--where", "n = 0")
    assert (run.returncode, b"table u: " in run.stderr) == (2, True)
    assert (texts(shop)[0], (shop.folder / "undo.jsonl").exists()) == ("thÃ©", False)


def test_all_tables(shop):
    shop.run("CREATE TABLE keyless (a text)", "INSERT INTO keyless VALUES ('thÃ©')")
    assert [part["table"] for part in shop.scan("--all-tables")] == ["keyless", "t", "u"]
    run = shop.apply("--all-tables")
    assert (run.returncode, b"since its table has no primary key" in run.stdout) == (1, True)
    assert b"Changed 4 values in 4 of 5 rows" in run.stdout
    shop.run("DROP TABLE u")
    run = shop.undo()
    assert (run.returncode, b"table u, key x, a: left as it is" in run.stderr) == (1, True)
    assert texts(shop) == ["thÃ©", "crÃ¨me", "cafÃ©"]


RANDOM_ROWS = 2 * BATCH_ROWS + 100
# By engine, types for a key and for bystanders, each with values that drivers get wrong.
ODD_VALUES = {
    "sqlite": {
        "real": ["0.1", "1e999", "-1e-320"],
        "": ["CAST(x'ff' AS TEXT)", "x'ff'", "'z'", "7", "CAST(x'61e9' AS TEXT)"],
        "text COLLATE NOCASE": ["'a'", "'B'", "'é'"],
    },
    "postgresql": {
        "real": ["0.1", "1.1", "'NaN'", "16777217"],
        "timestamptz": ["'infinity'", "'-infinity'", "'0044-03-15 BC'", "'2020-01-01 10:00+05'"],
        "interval": ["'1 mon'", "'36 hours'", "'-1 day 1 sec'"],
        "char(5)": ["'a'", "'B b'", "'é'"],
        "numeric": ["1.10", "1e40", "'NaN'"],
        "bytea": ["'\\x00ff'", "''", "'a'"],
        "int[]": ["'[0:1]={1,2}'", "'{}'", "'{1,2}'"],
        "time": ["'24:00'", "'00:00:00.000001'"],
    },
    "mysql": {
        "enum('z','a','m')": ["'z'", "'a'", "'m'"],
        "set('z','a')": ["'z'", "'a'", "'z,a'"],
        "float": ["0.1", "1.1", "1.2345678"],
        "time(1)": ["'25:00'", "'-01:00:00.5'", "'838:00'"],
        "bit(9)": ["1", "300", "0"],
        "decimal(30,1)": ["12345678901234567890.1", "12345678901234567890.2"],
        "char(5)": ["'a'", "'B b'", "'é'"],
        "varbinary(3)": ["x'00ff'", "''", "'a'"],
        "datetime(6)": ["'2020-01-01 00:00:00.000001'", "'1000-01-01'"],
    },
}
# For a column's type, ways in which its values hold a word.
HOLDERS = {
    "sqlite": {"text": ["Un @", '{"k": ["@", 1.10]}']},
    "postgresql": {
        "text": ["Un @"],
        "char(20)": ["@"],
        "json": ['{ "k" : ["@", 1.10], "k": 1e3 }'],
        "jsonb": ['{"k": ["@", 1.10]}', '"@"'],
        "text[]": ['[0:2]={@,NULL,"NULL"}', '{{"a \\"@\\\\",""},{x,@}}'],
        "char(9)[]": ["{@,x}"],
        "jsonb[]": ['{"{\\"k\\": \\"@\\"}",NULL,1}'],
    },
    "mysql": {"text": ["Un @"], "char(20)": ["@"], "json": ['{"k": ["@", 1.5]}']},
}


def test_random_tables_are_repaired_exactly_and_undone_exactly(database):
    for seed in range(len(ODD_VALUES[database.dialect])):
        fill_at_random(database, seed)
        before, sound = database.dump(), database.dump("sound")
        run = database.apply("--json")
        assert (run.returncode, json.loads(run.stdout)["rows"]) == (0, RANDOM_ROWS), run.stderr
        assert before != sound == database.dump(), seed
        assert (database.undo().returncode, database.dump()) == (0, before), seed
        database.run("DROP TABLE t", "DROP TABLE sound")
        (database.folder / "undo.jsonl").unlink()


def fill_at_random(database, seed):
    """Table t, and table sound, which is what a repair should make of it."""
    chance, odd, holders = (
        random.Random(seed),
        ODD_VALUES[database.dialect],
        HOLDERS[database.dialect],
    )
    first = list(odd)[seed]  # so that each type leads a key
    second, kinds = chance.choice(list(odd)), [*holders, *chance.choices(list(holders))]
    columns = [f"k {first}", f"m {second}", "id int"]
    columns += [f"c{index} {kind}" for index, kind in enumerate([*kinds, *odd])]
    order = chance.choice(["k, m, id", "k, id, m"])
    rows = []
    for number in range(RANDOM_ROWS):
        keys = [chance.choice(odd[first]), chance.choice(odd[second]), str(number)]
        cells = [chance.choice(["NULL", *(f"'{h}'" for h in holders[kind])]) for kind in kinds]
        others = [chance.choice(["NULL", *values]) for values in odd.values()]
        word = chance.choice(["<thé>", "<crème>"]) if chance.random() < 0.02 else "tea"
        rows.append(f"({', '.join([*keys, *cells, *others])})".replace("@", word))
    values = ", ".join(rows)
    garbled = values.replace("<thé>", "thÃ©").replace("<crème>", "crÃ¨me")
    for table, text in (("t", garbled), ("sound", values.replace("<", "").replace(">", ""))):
        database.run(
            f"CREATE TABLE {table} ({', '.join(columns)}, PRIMARY KEY ({order}))",
            f"INSERT INTO {table} VALUES {text}",
        )
