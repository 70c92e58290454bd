import platform
import sys
import warnings
from importlib.metadata import version

from . import accuracy, crawl, harm, long_values, scaling, speed, stores

SECTIONS = {
    "harm": harm.run,
    "pages": accuracy.pages,
    "strings": accuracy.strings,
    "confidence": accuracy.confidence,
    "speed": speed.run,
    "loading": speed.loading,
    "crawl": crawl.run,
    "scaling": scaling.bodies,
    "long-values": long_values.run,
    "hosts": scaling.hosts,
    "stores": stores.stores,
    "jobs": stores.jobs,
    "report": stores.report,
    "streaming": stores.streaming,
}

if unknown := set(sys.argv[1:]) - set(SECTIONS):
    sys.exit(f"No such section: {', '.join(unknown)}. There are: {', '.join(SECTIONS)}")
warnings.simplefilter("ignore")
packages = ("scrapy", "w3lib", "charset-normalizer", "chardet", "ftfy", "plsfix", "wagtail")
print(f"Python {platform.python_version()},", ", ".join(f"{p} {version(p)}" for p in packages))
for name in sys.argv[1:] or SECTIONS:
    print(f"\n## {name}\n", flush=True)
    SECTIONS[name]()
