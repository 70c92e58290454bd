"""How right legacy text comes to be valid UTF-8: a word's last letter, and then signs.

Both cores take a word in the midst of UTF-8 for UTF-8, unless it has this look. Then they weigh it.
"""

import re
from unicodedata import category

# `63 Å²` and `e/Å³`. As UTF-8, these initials start only Latin letters that are no words alone.
UNIT_AND_POWER = re.compile(r"[Ä-É](?<![^\s\d/>].)(?<!\w\w/.)[²³](?![^\0-@[-`{-\x7f])")

# For bytes read as windows-1252, where the capitals of other Latin pages look like signs too.
# `re` is much faster if a pattern starts with one class of characters, so the rest looks back.
CHANCE_WORD = re.compile(
    rf"""
    [A-Z0-9Ä-Éß-áã-ô\xa0] (?:
        # After a capital or a number: `CAFÉ®`, `TÉŽ`, `2×£5`.
        [Æ-ß] (?<=[A-Z0-9].) [^\x80-\x9fšœž] (?![a-z])
        # Â to Å start the garble of everyday letters, so they take two capitals: `TYHJÄ…`.
      | [Â-ß] (?<=[A-Z][A-Z].) [^\x80-\x9fšœž] (?![A-Z])
        # A small letter: `Spaß…`, `café®™`. But `â€`, `áº` and `á»` start everyday garble too.
      | (?<=[a-zA-Z][ß-ô]) (?!(?<=á)[º»]) [^\x00-\x9f]{{1,3}}
        # A word of one letter, such as `Ø` or `à`, before a no-break space.
      | (?<=[Æ-ô]\xa0) (?<![^\x00-`{{-\x7f]..) [^\x00-\x9f]?
      | [²³] (?<={UNIT_AND_POWER.pattern})
    ) (?![^\x00-\x7f])
    """,
    re.VERBOSE,
)


def may_follow_a_letter(sign: str) -> bool:
    """As dashes, closing quotes, `±` and no-break spaces do, and `©`, `£` and `«` do not."""
    # German closes its quotations with the marks that open English ones.
    return category(sign) in ("Pd", "Pf", "Po", "Sk", "Sm", "Zs") or sign in "“‘"
