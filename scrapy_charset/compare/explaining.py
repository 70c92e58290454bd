"""Is the difference between two values the plugin's own change, and nothing more?"""

from __future__ import annotations

from w3lib.encoding import resolve_encoding

from ..recording import changes
from ..recording.changes import Change
from ..text.clean import Options, clean
from .ledger import Ledger, Value
from .rereading import is_rereading
from .runs import Misreading, Outcome


class Explainer:
    def __init__(self, ledger: Ledger, outcome: Outcome) -> None:
        """Both are of the run with the plugin."""
        self._ledger, self._misreadings = ledger, sorted(outcome.misreadings)
        self._alters_text = bool(outcome.kinds - {"originals", "rewritten"})
        self._options = Options(unescape="unescaped" in outcome.kinds)
        self._added_field = outcome.added_field

    def is_added_field(self, path: str) -> bool:
        return bool(path) and path.rpartition(".")[2] == self._added_field

    def is_label(self, path: str, old: Value, new: Value) -> bool:
        """A spider may have a field of that name, with values of its own."""
        return self.is_added_field(path) and bool(
            old.type in ("absent", "NoneType")
            or not old.text
            or resolve_encoding(new.text.partition(" (")[0][:40])  # in place of a class's default
        )

    def explain(self, old: Value, new: Value, page: Misreading | None) -> Change | None:
        """*page* is tried first, but a value may have been carried over from any other."""
        if not (self._alters_text and old.type == new.type == "str"):
            return None
        before, after = old.text, new.text
        cleanings = self._ledger.cleanings(after, before)
        if cleanings and cleanings[0].before == before:
            return cleanings[0]
        for misreading in filter(None, (page, *self._misreadings)):
            for cleaning in (*cleanings, Change((), after, after, "")):
                if is_rereading(before, cleaning.before, misreading):
                    why = changes.why_decoded(misreading.encoding_used, misreading.stock)
                    why = "; ".join(filter(None, (why, cleaning.explanation)))
                    return Change(("decoded", *cleaning.kinds), before, after, why)
        # The page was repaired whole, or a pipeline has stripped the value or joined it to another.
        cleaned = clean(before, self._options)
        if cleaned.text != after:
            cleaned = clean(before, self._options._replace(trim=False))
        return changes.made_to(before, cleaned) if cleaned.text == after else None
