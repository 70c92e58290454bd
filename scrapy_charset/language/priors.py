"""The numbers by which the model and the screen judge, in nats: one is odds of about 1 to 2.7."""

# A word that is in another language than its text.
FOREIGN_WORD = 7.0
ENGLISH_WORD = 3.5  # brands and jargon are English everywhere
FOREIGN_SCRIPT = 9.0  # unlike Latin, other scripts seldom stray into foreign text
DEAD_LETTER = 16.0  # each letter of a script that nobody writes today
REPEATED_SIGN = 0.5  # rules and ornaments repeat one sign, so a repeat costs little
HYPHENATED = 7.0  # a word has soft hyphens between its syllables, however many
LIGATURE = 7.0  # each `ﬁ` or the like in place of its letters
LOOSE_ACCENT = 12.0  # each accent that stands beside its letter
DIVIDED_WORD = 20.0  # one sign divides it into fields, however many

# Ways of writing that the model hardly knows: see `writers.py`.
LOOK_ALIKE = 5.0  # a Cyrillic letter that was typed for the Latin one that it looks like
SOUND_ALIKE = 11.0  # or for the one that it sounds like
GREEK_SYMBOL = 5.0  # a Greek letter on its own in other text, as in `TNFα`
CODE = 2.0  # a size, grade or amount that touches a script without spaces: `M號`, `500ml罐`,
CODE_CHARACTER = 2.0  # and each of its letters, or each letter among dimensions: `4×Ø12`
DOUBLED = 4.0  # a word that is one such character repeated, as many are
INITIAL = 3.5  # each further letter of a Cyrillic acronym, which need not read like a word
UPPER_CASED = 8.0  # a word's ASCII letters were put in capitals, and its other letters were not
LOWER_CASED = 12.0  # the reverse, which is also how Western text looks as MacRoman
SEAM = 8.0  # two words lost the space between them
ICON = 16.0  # a character of private use at a word's end

# A text in a language that the model does not know.
UNKNOWN_LANGUAGE = 4.0
UNKNOWN_IN_OTHER_SCRIPT = 8.0  # most such languages are written in Latin letters
ODD_USES = 2  # so many uses of a letter count against it: see `alphabets.py`
OWN_LETTER = 2.0  # what it saves on each further use, beyond reading as well as the rival letter
UNUSUAL_ENCODING = 8.0  # for the language: English is hardly ever windows-1250, so `£5` is not `Ł5`
UNUSUAL_LABELLED = 3.0  # the same, if a label names the encoding
UNUSUAL_MISLABEL = 5.0  # even a wrong label suits the language: no Norwegian site says EUC-KR
HINTED_LANGUAGE = -5.0  # a language that <html lang> or the country domain names

# Any word may be a list of letters, a code or an ornament, so none costs more than noise does.
# That keeps a slug function's alphabet from outvoting a page.
NOISE_A_WORD = 12.0
NOISE_A_BYTE = 5.5
NOISE_A_LISTED_BYTE = 3.0  # in a word whose bytes ascend, or all repeat one
SHORTEST_LIST = 5  # bytes beyond ASCII: fewer ascend by chance
BYTES_A_RESTART = 12  # a list may start again once in so many bytes
LONGEST_ACRONYM = 3  # letters, none of them ASCII. All such words of a text are one finding
STEM = 5  # letters. So are words that start with the same, as the cases of one name do

# The screen, for strings. A pair of characters costs about 4 in ordinary text.
NOISE_A_PAIR = 6.0  # what a pair costs beyond this is a sign of damage
CONTROL_PAIR = 12.0  # the cost of a pair with a C1 control, which no text has
ELSEWHERE = 3.0  # the most that a pair costs over its cost where it is most usual
UNCHANGED_PAIR = 1.5  # the most gain from a pair that stays: it tells only of the language
LEAST_CHANGE = 0.5  # an alarm needs this much gain from pairs that change, in one run too
ODD_LEGACY_RUN = 0.35  # the share of its bar that this run must gain, for a legacy misreading
FOREIGN_PAIR = -4.0  # the gain from a pair that a legacy misreading cannot have produced
WORST_RUN = -8.0  # the least gain from one run, since only some of the words may be garbled
CHANCE_RUN = 2.0  # taken off each run where chance alone gives some gain, lest it add up
SCREENED_RUN = 6  # characters of a run that are looked at, after its first
