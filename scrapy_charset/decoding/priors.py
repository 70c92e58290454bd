"""What each story about a page costs, in nats: one nat is odds of about 1 to 2.7.

    cost of a reading = cost of its text (`language/`) + cost of its story (here)

The cheapest reading wins. How common each language is, and which encodings it uses, stands in
`language/languages.py`. These were tuned on the pages of `tests/test_accuracy.py`, and on others.
"""

# Labels. The first one, usually the header, costs nothing.
LATER_LABEL = 5.0  # a meta tag outlives a change of encoding more often than a header does
LATER_THAN_DEFAULT = 4.0  # but servers say Latin-1 unasked
LATER_DEFAULT = 12.0  # and so do templates, so this one is little better than a guess
# An encoding that no label names, when the first label is:
GUESS_UNOPPOSED = 3.0  # missing, meaningless, or UTF-8 on bytes that are not
GUESS_OVER_DEFAULT = 11.0  # Latin-1
SCRIPT_OVER_DEFAULT = 14.0  # the same, if the guess is another script
GUESS_OVER_KINDRED = 8.0  # one that the same languages use; sites mix those up
GUESS_OVER_CHOSEN = 22.0  # any other, which somebody took the trouble to set
USERS_DETECTOR = -3.0  # added: it may know a language that the model does not

# A body that is valid UTF-8 though its first label says otherwise. That label then costs:
DEFAULT_OVER_UTF8 = 0.0
CHOSEN_OVER_UTF8 = -3.0
LABEL_OVER_UTF8_META = 6.0  # added if a later label does say UTF-8
LABEL_OVER_UTF8_JSON = 2.0  # added: JSON is UTF-8 by its specification

# Language and encoding together.
UNKNOWN_LANGUAGE = 6.0
UNUSUAL_ENCODING = 8.0  # English is hardly ever windows-1250, so `£5` is not `Ł5`
UNUSUAL_LABELLED = 3.0  # less if a label says so
UNLISTED_ENCODING = 10.0  # no language in the table uses it
HINTED_LANGUAGE = -5.0  # by <html lang> or the country domain

# Damage, and pages in two encodings.
UNREADABLE = 4.0  # each U+FFFD in a legacy reading, on top of the model's cost
BAD_UTF8 = 22.0  # each U+FFFD in a UTF-8 reading
CUT_CHARACTER = 4.0  # or this, if it can be the work of a teaser or a dropped connection
UTF8_UNLABELLED = 3.0  # the bytes are UTF-8 with damage, and no label says UTF-8
HARDLY_UTF8 = 6.0  # added to UTF-8 if most of the bytes are not
MIXED = 1.0  # a page that is mainly UTF-8 has words in a second encoding
SECOND_GUESS = 6.0  # added if that is neither labelled nor windows-1252
FROM_ONE_BYTE = 4.0  # and again if one stray byte is all there is to go by,
SCRIPT_FROM_ONE_BYTE = 16.0  # or this, if the encoding is not for Latin script
UTF8_ISLAND = 8.0  # a legacy page has a word in UTF-8
UTF8_ISLAND_MULTI_BYTE = 14.0  # there, many a word is valid UTF-8 by chance
AGAINST_NEIGHBOURS = 5.0  # a word is in another encoding than the text around it

# Any word may be a list of letters, a code or an ornament, so none costs more than this.
# That keeps a slug function's alphabet from outvoting the page.
NOISE_A_WORD = 16.0
NOISE_A_BYTE = 5.5
NOISE_A_HIDDEN_WORD = 6.0  # code is full of such things
NOISE_A_LISTED_BYTE = 3.0  # in a word whose bytes ascend
NOISE_ALONE = 11.0  # all in all, for one byte on its own
HIDDEN_WEIGHT = 0.5  # of words in scripts, styles and comments
