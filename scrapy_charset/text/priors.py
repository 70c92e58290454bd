"""What each story about a string costs, in nats: one nat is odds of about 1 to 2.7.

    cost of a reading = cost of its text (`language/`) + cost of its story (here)

"The string is right as it is" costs nothing. These were tuned on the strings of
`tests/test_accuracy.py`, and on others.
"""

# UTF-8 was read as...
UTF8_AS_WESTERN = 3.0  # Latin-1 or windows-1252, which is what software assumes unasked
UTF8_AS_USUAL_PAGE = 11.0  # the default code page of some Windows, DOS or Mac
UTF8_AS_RARE_PAGE = 15.0
UTF8_AS_MULTI_BYTE = 13.0
# ...and then a loader
LOST_BYTE = 4.0  # trimmed or collapsed a byte that looks like white space; for each
ONLY_LOST_BYTES = 8.0  # added if no whole garbled character vouches for that
ONLY_ERASED_WORDS = 12.0  # and again if all that changes is that lone letters become spaces
LOWER_CASED = 9.0

# Legacy text was read as Latin-1 or windows-1252.
OTHER_SCRIPT_AS_WESTERN = 12.0
LATIN_AS_WESTERN = 9.0
CYRILLIC_AS_CYRILLIC = 16.0  # or KOI8-R and windows-1251 as each other
STRAY_CONTROL = 2.0  # or windows-125x as its ISO sibling, which leaves C1 controls

# Only some words are garbled. Then so much is added, once and for each of them.
IN_PART = 4.0
WORD_IN_PART = 5.0
LEGACY_WORD_IN_PART = 8.0  # legacy text needs no valid structure, so any word will fit
WORD_LEFT_OUT = 2.0  # on top of those, for keeping one word of a garbled string as it is
ODD_SHAPE = 14.0  # a word whose shape alone costs more than this is not as a person typed it

# Shared evidence. A repair with this margin vouches for its misreading in neighbouring strings,
CONVINCING = 12.0
VOUCHED_FOR = 1.0  # where the story then costs only this.
STATED = -4.0  # The user said so.

# Language and encoding together.
UNKNOWN_LANGUAGE = 4.0  # the text is right, in a language that the model does not know
UNKNOWN_IN_OTHER_SCRIPT = 8.0
# Legacy text must read this much better a word in its language than in "any other language".
FIT_A_WORD = 0.5
# Nor is one of two legacy readings chosen by less than this.
RUNNER_UP = 2.5
# A word may be a list of letters, a code or an ornament, so none costs more than this as it is.
NOISE_A_WORD = 12.0
NOISE_A_BYTE = 5.5

# Shortcuts. If all of a string is valid UTF-8 and saves this much, nothing else is tried,
DECISIVE = 30.0
# and a Western repair that saves this much, with no word the worse for it, needs no ranking.
PLAINLY_GARBLED = 18.0
