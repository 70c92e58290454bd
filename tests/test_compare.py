"""`scrapy charset compare`, on the spiders of `compared.py`."""

import json
import os
import select
import socket
import subprocess
import sys
import time
from collections import Counter
from types import SimpleNamespace

import pytest

from .compared import site
from .crawling import BASE_SETTINGS, ROOT, environment, scrapy_command
from .samples import RUSSIAN
from .server import Server

PAGES = 6


def make_project(folder, spiders="", **settings):
    """It does not have the add-on."""
    settings = {**BASE_SETTINGS, "ADDONS": {}, "SPIDER_MODULES": ["tests.compared"], **settings}
    if spiders:
        settings["SPIDER_MODULES"] = ["spiders"]
        header = "import time\nfrom pathlib import Path\nfrom tests import compared\n"
        (folder / "spiders.py").write_text(header + spiders, encoding="utf-8")
    lines = [f"import sys; sys.path.insert(0, {str(ROOT)!r})"]
    lines += [f"{name} = {value!r}" for name, value in settings.items()]
    (folder / "settings.py").write_text("\n".join(lines))
    (folder / "scrapy.cfg").write_text("[settings]\ndefault = settings\n")


def compare(*arguments, cwd):
    return scrapy_command("charset", "compare", *arguments, cwd=cwd, timeout=600)


def verdicts(run):
    return {row["spider"]: row["verdict"] for row in json.loads(run.stdout)["spiders"]}


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    make_project(folder, RETRY_TIMES=1)
    with Server() as server, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server.serve(site())
        run = compare(
            *("--all", "--pipelines", "--pages", PAGES, "--json"),
            *("--html", "page.html", "--changes", "changes.jsonl", "-a", f"site={server.url}"),
            *("-a", f"closed_port=http://127.0.0.1:{closed.getsockname()[1]}"),
            cwd=folder,
        )
    assert run.returncode == 1, run.stderr.decode()
    result = json.loads(run.stdout)
    examples = {row["spider"]: [] for row in result["spiders"]}
    for group in result["groups"]:
        examples[group["spider"]] += group["examples"]
    rows = {row["spider"]: row for row in result["spiders"]}
    return SimpleNamespace(
        run=run, result=result, rows=rows, examples=examples, folder=folder, paths=server.paths
    )


REDECODE, NO_FIELD = "the dont_redecode meta key", 'CHARSET_FIELD = ""'
INVISIBLE, BODIES = "CHARSET_STRIP_INVISIBLE = False", "CHARSET_REWRITE_BODIES = False"


@pytest.mark.parametrize(
    ("spider", "field", "before", "after", "setting"),
    [
        ("slices", "price", "19.99", "9.99", REDECODE),
        ("selects", "price", "99", "None", REDECODE),
        ("mends", "name", "Men’s – £20", "Mens  20", REDECODE),
        ("strips-spaces", "price", "1299", "1 299", INVISIBLE),
        ("returns-no-item", "price", "1299", "1 299", INVISIBLE),
        ("slices-into-a-key", "key", "19.99@*", "9.99@*", REDECODE),
        ("slices-after-a-clock", "line", "* 19.99", "* 9.99", REDECODE),
        ("slices-into-our-field", "source", "19.99", "9.99", REDECODE),
        ("slices-into-slots", "price", "{'amount': '19.99'}", "{'amount': '9.99'}", REDECODE),
    ],
)
def test_an_altered_value(everything, spider, field, before, after, setting):
    row, (example,) = everything.rows[spider], everything.examples[spider]
    assert (row["verdict"], row["kinds"]) == ("look first", {"changed": 1})
    assert (example["field"], example["before"], example["after"]) == (field, before, after)
    assert example["url"].endswith(f"?{spider}")
    assert f"set {setting} (" in row["advice"]


@pytest.mark.parametrize(
    ("spider", "error", "code", "setting"),
    [
        ("unzips", "BadGzipFile", "gzip.decompress(response.body)", BODIES),
        ("converts", "ValueError", 'int(item["price"]', INVISIBLE),
        ("inserts", "no column named encoding_used", "INSERT INTO", NO_FIELD),
        ("inserts-originals", "named originals", "INSERT INTO", 'CHARSET_ORIGINALS_FIELD = ""'),
        ("spreads-meta", "keyword argument 'charset'", "self.row(", "CHARSET_META = False"),
    ],
)
def test_a_lost_item(everything, spider, error, code, setting):
    row, (failure, lost) = everything.rows[spider], everything.examples[spider]
    assert (row["verdict"], row["kinds"]) == ("look first", {"error": 1, "missing": 1})
    assert error in failure["explanation"]
    assert code in failure["traceback"]
    assert failure["url"] == lost["url"]
    assert f"set {setting} (" in row["advice"]


@pytest.mark.parametrize(
    ("spider", "field", "setting"),
    [
        ("decodes-the-body", "rows[0]", BODIES),
        ("hashes", "id", NO_FIELD),
        ("reads-the-key", "parent", NO_FIELD),
    ],
)
def test_other_harm(everything, spider, field, setting):
    row = everything.rows[spider]
    assert (row["verdict"], everything.examples[spider][0]["field"]) == ("look first", field)
    assert f"set {setting} (" in row["advice"]


@pytest.mark.parametrize(
    ("spider", "message", "setting"),
    [
        ("warns", "warned: not stored: table products has no column named", NO_FIELD),
        ("logs-apart", "logged: not stored at ***", NO_FIELD),
        ("gives-up", "the spider closed early: new layout", REDECODE),
    ],
)
def test_trouble_that_raises_no_error(everything, spider, message, setting):
    row, (example,) = everything.rows[spider], everything.examples[spider]
    assert (row["verdict"], row["kinds"]) == ("look first", {"error": 1})
    assert example["explanation"].startswith(f"only with the plugin: {message}")
    assert f"set {setting} (" in row["advice"]


def test_decoded_text_that_a_feed_cannot_hold(everything):
    row, (example, _) = everything.rows["exports-latin1"], everything.examples["exports-latin1"]
    assert (row["verdict"], row["kinds"]) == ("look first", {"error": 1, "changed": 1})
    lost = f"a feed in latin-1 cannot hold this item's '{RUSSIAN[0]}'"
    assert example["explanation"].endswith(lost)


def test_two_failures_that_one_line_logs_are_told_apart(everything):
    assert everything.rows["logs-any-failure"]["verdict"] == "look first"
    assert everything.rows["logs-in-an-errback"]["verdict"] == "look first"
    assert "2 values were supplied" in str(everything.examples["logs-any-failure"])


def test_a_fixed_value_is_not_excused_by_others_that_vary(everything):
    (example,) = everything.examples["falls-back-on-now"]
    assert (example["field"], example["before"]) == ("date", "datetime.datetime(2020, 2, 1, 0, 0)")


@pytest.mark.parametrize("spider", ["makes-folders", "branches-in-a-callback"])
def test_a_line_that_no_replay_reached_is_named(everything, spider):
    assert "compared.py ran only in the crawl" in everything.rows[spider]["notes"][0]


def test_a_rewritten_body_is_named(everything):
    assert "response.body is rewritten" in everything.rows["saves-the-body"]["notes"][0]


def test_a_key_that_varies_by_itself_must_not_vanish(everything):
    assert [example["after"] for example in everything.examples["reads-the-key"]] == ["None", "0"]


def test_requests_that_differ_are_findings_and_are_never_sent(everything):
    (link,), (form,) = everything.examples["follows"], everything.examples["posts"]
    assert (link["before"][-15:], link["after"][-9:]) == ("/th%C3%83%C2%A9", "/th%C3%A9")
    assert "/th%C3%A9" not in everything.paths
    assert form["after"].startswith("POST ")
    assert ("Pre\\u00c3\\u00a7o" in form["before"], "Pre\\u00e7o" in form["after"]) == (True, True)
    assert (
        everything.rows["posts"]["kinds"] == everything.rows["follows"]["kinds"] == {"request": 1}
    )


def test_a_crawl_that_fails_only_with_the_plugin(everything):
    assert everything.rows["fails-with-the-plugin"]["verdict"] == "look first"
    assert "CHARSET_TRIM must be" in everything.examples["fails-with-the-plugin"][0]["explanation"]


@pytest.mark.parametrize(
    ("spider", "verdict", "kinds", "items"),
    [
        ("plain", "nothing changes", {}, 4),
        ("keeps-responses", "nothing changes", {}, 3),
        ("saves-to-a-file", "nothing changes", {}, 1),
        ("branches-in-a-callback", "nothing changes", {}, 2),
        ("makes-folders", "nothing changes", {}, 2),
        ("replaces", "nothing changes", {}, 1),
        ("varies", "nothing changes", {}, 63),
        ("rendered", "nothing changes", {}, 1),
        ("endless", "nothing changes", {}, PAGES),
        ("shuffles", "nothing changes", {}, PAGES),
        ("stores-in-threads", "fixes text", {"repaired": 60}, 60),
        ("names-a-key", "fixes text", {"decoded": 1}, 1),
        ("keeps-originals", "fixes text", {"repaired": 1}, 3),
        ("padded", "safe: only cleaning", {"invisible": 1}, 1),
        ("garbled", "fixes text", {"decoded": 3, "invisible": 1, "trimmed": 1}, 1),
        ("unordered", "fixes text", {"decoded": 1, "repaired": 3}, 2),
    ],
)
def test_no_harm(everything, spider, verdict, kinds, items):
    row = everything.rows[spider]
    assert (row["verdict"], row["kinds"], row["items"]) == (verdict, kinds, items), row
    assert row["advice"] is None


def test_the_limit_on_pages_is_no_error_of_the_spiders(everything):
    row = everything.rows["awaits-at-the-start"]
    assert (row["verdict"], "early" in str(row["notes"])) == ("nothing changes", False)


def test_what_varies_is_named(everything):
    assert everything.rows["varies"]["notes"][0].endswith(": at, id, lot, shard, ticket.")


def test_what_was_never_reached_is_named(everything):
    row = everything.rows["half-blocked"]
    assert row["reason"] == "no difference; no page reached parse_product"
    assert row["notes"] == ["Of its pages, 1 got HTTP 403."]


def test_a_spider_that_opts_out_is_told_that_this_was_ignored(everything):
    told = [name for name, row in everything.rows.items() if "ENABLED = False" in str(row["notes"])]
    assert told == ["padded"]


@pytest.mark.parametrize(
    ("spider", "reason"),
    [
        ("blocked", "no item came from 1 page; 1 got HTTP 403"),
        ("yields-error-pages", "every request failed; 1 got HTTP 403"),
        ("unreachable", "every request failed; "),
        ("needs-an-argument", "failed to start: TypeError"),
        ("busts-caches", "a replay gave 0 of the crawl's 1 page for parse_product: its requests"),
        ("saves-if-new", "compared.py ran only in the crawl. If it remembers earlier runs"),
        ("saves-if-new-in-a-thread", "compared.py ran only in the crawl"),
        ("dies", "exit code 7"),
        ("remembers", "a replay gave 0 of the crawl's 1 item: a pipeline dropped an item: seen"),
    ],
)
def test_not_checked(everything, spider, reason):
    assert everything.rows[spider]["verdict"] == "not checked"
    assert reason in everything.rows[spider]["reason"]


def test_the_site_is_asked_once_and_within_the_limit(everything):
    counts = Counter(everything.paths)
    assert {path: count for path, count in counts.items() if count > 1} == {"/flaky?plain": 2}
    assert sum("endless" in path for path in counts) == PAGES
    assert ("/robots.txt" in counts, "/private?plain" in counts) == (True, False)
    assert not (everything.folder / "errback").exists()


def test_progress_the_page_and_the_same_result_from_report(everything):
    total = len(everything.rows)
    assert f"[{total}/{total}] yields-error-pages: not checked" in everything.run.stderr.decode()
    assert "reads-the-key" in (everything.folder / "page.html").read_text(encoding="utf-8")
    run = scrapy_command("charset", "report", "changes.jsonl", "--json", cwd=everything.folder)
    assert json.loads(run.stdout) == everything.result


NOISY = """
import scrapy
from scrapy.mail import MailSender
from scrapy.dupefilters import RFPDupeFilter

class AlertOnCloseSpider:
    def __init__(self):
        Path("monitor").touch()

class SharedFilter(RFPDupeFilter):
    def open(self):
        Path("filter").touch()

class Noisy(compared.Base):
    name = "noisy"
    custom_settings = {
        **compared.with_pipeline(lambda item: Path("pipeline").touch()),
        "EXTENSIONS": {AlertOnCloseSpider: 0},
        "DUPEFILTER_CLASS": SharedFilter,
        "FEEDS": {"items.jsonl": {"format": "jsonl"}},
        "LOG_FILE": "crawl.log",
        "DOWNLOAD_DELAY": 0.5,
    }

    def requests(self):
        return (scrapy.Request(self.url(f"honest?{n}&")) for n in range(3))

    def parse(self, response):
        self.state["resumable"] = True
        yield {"name": "CafÃ© ", "kept": "CafÃ©"}

    def closed(self, reason):
        return MailSender("127.0.0.1", smtpport=int(self.smtp)).send("a@example.com", "Done", "")
"""


def test_no_side_effects_and_the_projects_own_settings(server, tmp_path):
    times = []

    class Timed(dict):
        def get(self, *arguments):
            times.append(time.monotonic())
            return super().get(*arguments)

    server.replies = Timed()
    files = {"CHARSET_CHANGES_FILE": "changes", "CHARSET_REPORT_FILE": "report", "JOBDIR": "job"}
    own = {"CHARSET_AUDIT": True, "CHARSET_SKIP_FIELDS": ["kept"], "HTTPCACHE_ENABLED": True}
    make_project(tmp_path, NOISY, ADDONS=BASE_SETTINGS["ADDONS"], **files, **own)
    before = {*os.listdir(tmp_path), "__pycache__"}
    with socket.create_server(("127.0.0.1", 0)) as smtp:
        arguments = ("-a", f"site={server.url}", "-a", f"smtp={smtp.getsockname()[1]}")
        run = compare("noisy", *arguments, "-s", "CHARSET_TRIM=0", "--timeout", 20, cwd=tmp_path)
        assert select.select([smtp], [], [], 0)[0] == []
    text = run.stdout.decode()
    assert run.returncode == 0, text
    assert "fixes text  noisy   3 pages, 3 items  3 values repaired" in text
    assert 'after   "Café "' in text
    assert "pipelines were not checked" in text
    assert "These extensions were not checked: AlertOnCloseSpider." in text
    assert set(os.listdir(tmp_path)) <= before
    assert times[2] - times[0] > 0.4  # two delays, each at least half of DOWNLOAD_DELAY


def test_a_jobdir_from_the_command_line_is_a_temporary_one(server, tmp_path):
    server.serve(site())
    spider = """
class Resumes(compared.Base):
    name = "resumes"

    def parse(self, response):
        yield {"pages": self.state.get("pages", 0)}
"""
    make_project(tmp_path, spider)
    run = compare("resumes", "-s", "JOBDIR=job", "-a", f"site={server.url}", "--json", cwd=tmp_path)
    assert (verdicts(run), (tmp_path / "job").exists()) == ({"resumes": "nothing changes"}, False)


def test_cached_fetches_nothing(server, tmp_path):
    server.serve(site())
    make_project(tmp_path, HTTPCACHE_EXPIRATION_SECS=1, HTTPCACHE_DIR="kept")
    site_argument = ("-a", f"site={server.url}")
    scrapy_command("crawl", "slices", "-s", "HTTPCACHE_ENABLED=1", *site_argument, cwd=tmp_path)
    for stored in (tmp_path / ".scrapy").rglob("pickled_meta"):
        os.utime(stored, (0, 0))
    options = ("--cached", "--json", "-s", "ROBOTSTXT_OBEY=1", *site_argument)
    run = compare("slices", "selects", "typo", *options, cwd=tmp_path)
    assert verdicts(run) == {
        "slices": "look first",
        "selects": "not checked",
        "typo": "not checked",
    }
    assert b"from 0 pages; 1 request not in the HTTP cache" in run.stdout
    assert server.paths == ["/mislabelled?slices"]


STUCK = """
class Stuck(compared.Base):
    name = "stuck"

    def parse(self, response):
        time.sleep(600)

class Later(compared.Base):
    name = "later"
"""


INTERRUPTS = """
import os, signal

def press_ctrl_c(*_):
    os.killpg(0, signal.SIGINT)

class Stuck(Stuck):
    def parse(self, response):
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # or Scrapy would replace the next handler
        signal.signal(signal.SIGTERM, press_ctrl_c)  # again, when the run is asked to end
        press_ctrl_c()
        time.sleep(600)
"""


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C is sent as a signal")
@pytest.mark.parametrize("folder", ["t", "too long for a socket " * 4])
def test_an_interrupted_comparison_keeps_its_results_and_no_pages(server, tmp_path, folder):
    make_project(tmp_path, STUCK + INTERRUPTS)
    (scratch := tmp_path / folder.strip()).mkdir()
    command = ["scrapy", "charset", "compare", "--all", "--json", "-a", f"site={server.url}"]
    run = subprocess.run(
        # A script's background jobs start with SIGINT ignored.
        ["sh", "-c", 'trap "" INT; exec "$@"', "sh", sys.executable, "-m", *command],
        cwd=tmp_path,
        env={**environment(), "TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        start_new_session=True,
        timeout=300,
        check=False,
    )
    assert verdicts(run) == {"later": "nothing changes", "stuck": "not checked"}
    assert (run.returncode, list(scratch.glob("scrapy-charset-*"))) == (130, [])


PRINTS = """
class Prints(compared.Base):
    name = "prints"
    def requests(self):
        yield compared.scrapy.Request(self.url("honest"))
    def parse(self, response):
        print("\\u0142")
        yield {"a": 1}
"""


def test_a_spider_may_print_what_the_terminal_lacks(server, tmp_path):
    make_project(tmp_path, PRINTS)
    server.serve(site())
    command = ["scrapy", "charset", "compare", "prints", "--json", "-a", f"site={server.url}"]
    run = subprocess.run(
        [sys.executable, "-m", *command],
        cwd=tmp_path,
        env={**environment(), "PYTHONIOENCODING": "cp1252"},
        stdout=subprocess.PIPE,
        timeout=300,
        check=False,
    )
    assert verdicts(run) == {"prints": "nothing changes"}


def test_a_stuck_spider_does_not_stop_the_others(server, tmp_path):
    make_project(tmp_path, STUCK)
    run = compare(
        "stuck", "later", "--timeout", 5, "--json", "-a", f"site={server.url}", cwd=tmp_path
    )
    assert verdicts(run) == {"stuck": "not checked", "later": "nothing changes"}
    assert b"no progress for 5 s" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "spiders", "message"),
    [
        ([], "", "the names of spiders, or --all"),
        (["plain", "--pages", "0"], "", "'0' is not a whole number above 0"),
        (["plain", "-a", "site"], "", "'site' is not NAME=VALUE"),
        (["plain", "--html", "no/such/page.html"], "", "cannot write no/such/page.html"),
        (["--all"], "pass", "there are no spiders here"),
    ],
)
def test_bad_input_is_named_before_any_crawl(tmp_path, arguments, spiders, message):
    make_project(tmp_path, spiders)
    run = compare(*arguments, cwd=tmp_path)
    assert (run.returncode, message in run.stderr.decode()) == (2, True), run.stderr


def test_no_spider_is_left_out_of_a_result_that_is_stored_nowhere(tmp_path):
    make_project(tmp_path)
    names = [f"unknown{number}" for number in range(150)]
    rows = compare(*names, cwd=tmp_path).stdout.decode().splitlines()[1:151]
    assert [row.split()[2] for row in rows] == sorted(names)


def test_spiders_that_cannot_be_imported(tmp_path):
    make_project(tmp_path, "import no_such_module")
    run = compare("--all", cwd=tmp_path)
    assert run.returncode  # older Scrapy fails by itself, before any command runs
    assert b"No module named 'no_such_module'" in run.stderr
