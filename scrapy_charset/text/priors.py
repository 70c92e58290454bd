"""Every number that decides a repair. Costs are in nats: one is odds of about 1 to 2.7.

    cost of a reading = cost of its text (`language/`) + cost of its story (here)

"The string is right as it is" costs nothing. `tests/test_priors.py` holds a case that each decides.
"""

# By how much a reading must beat the string as it is. One spoiled value outweighs many misses.
MARGIN = 2.5  # valid UTF-8 in disguise is its own evidence, and so is a control character
MARGIN_OF_A_GUESS = 7.0  # but any bytes are valid legacy text
MARGIN_OF_A_NAME = 12.0  # if only capitalized, well-shaped words change: names are spelt any way
MARGIN_OF_A_BLANK = 11.5  # if it rests on a space that may have been a byte, or only deletes
MARGIN_IF_VOUCHED_FOR = 2.0  # strings beside it show that misreading, and no letter becomes a sign
MARGIN_OF_A_VOUCHED_GUESS = 4.0  # the same for legacy text: foreign names stand beside it too
# If words' ends become blanks, what is left of two quotes becomes letters or signs, or wide
# characters become whole Western words or signs in them:
MARGIN_OF_ODD_TEXT = 25.0
ODD_TEXT = 12.0  # what the shape of such a word, as `E°mail`, still costs
RUNNER_UP = 5.0  # a guess must also beat every other reading by this much
# A reading that wins by less leaves the string as it is. That is marked as suspect if
SUSPICIOUS = 3.0  # the reading still wins by this much,
ODD_SHAPE = 4.0  # and some word's shape costs this much more, or it is valid UTF-8, not in capitals

# UTF-8 was read as...
UTF8_AS_WESTERN = 2.0  # Latin-1 or windows-1252, which is what software assumes unasked
UTF8_AS_USUAL_PAGE = 13.0  # the default code page of some Windows, DOS or Mac
UTF8_AS_RARE_PAGE = 18.0
UTF8_AS_MULTI_BYTE = 13.0
LOWER_CASED = 6.0  # windows-1252, and then the garble was put in lower case
MANGLED = 2.0  # windows-1252, and then its bytes were changed in some other way

# Damage to garbled UTF-8.
LOST_BLANK = 3.0  # each byte that looked like white space, and was trimmed or became a space
CUT_SHORT = 2.0  # in place of that, the last byte was any byte, and the string was cut there
LOST_HYPHEN = 7.0  # against LOST_BLANK, the byte was a soft hyphen. Such a word is only flagged
# If such a space also ended a word, the next word need not pay for the same script again.
SCRIPT_AGAIN = 0.65  # that is this share of what a plain word's shape costs
HALF_MENDED = 8.0  # each first byte that somebody replaced with the right letter,
OWN_TAIL = 2.0  # or this, if that and the byte that was left are no whole garble of another
BROKEN_WORD = 2.5  # a word lacks other bytes, so that nobody can say what it was
LOST_CHARACTER = 7.0  # added for each of its characters of which two bytes are left,
LOST_BYTE = 4.0  # and this for each byte more or less than two
ODD_REMAINS = 9.0  # the least that its shape must gain: `Zoë’s` is no broken word
ORPHAN_BYTE = 16.0  # each byte of a character that lacks even its first
END_OF_A_SIGN = 2.0  # in place of that, if a quote or the like would leave them, and fits there
VALID_BY_CHANCE = 9.0  # each character in mangled text that is nevertheless valid UTF-8

# Legacy text was read as other legacy text. How rare its encoding is comes on top of these.
STRAY_CONTROL = 2.0  # a Windows page as its ISO sibling, which leaves C1 controls
LETTER_BESIDE_CONTROLS = 5.0  # each word in which it also left a wrong letter. Those may be right
LATIN_AS_WESTERN = 7.0
OTHER_SCRIPT_AS_WESTERN = 6.0
MAC_OR_DOS_AS_WESTERN = 4.0
WESTERN_AS_OTHER_SCRIPT = 5.0
WESTERN_AS_MAC = 10.0
ONE_SCRIPT_TWO_WAYS = 9.0  # Cyrillic, or Japanese as Chinese

# What the model does not know about right and wrong text.
CONTROL = 10.0  # each C1 control, on top of its shape: no text has those
NOISE_THAT_FITS = 5.0  # codes and ornaments are hardly ever the exact garble of Western text
JOINED_LETTER = 3.5  # a word of one letter becomes the next word's initial. Fewer words cost less
RUN_TOGETHER = 8.0  # a capital inside a word starts another word, and is no wrong letter
# Added if it is a capital of Latin-1, since `ä`, `ü` and `è` look like those after ISO-8859-15:
WESTERN_RUN_TOGETHER = 8.0
JOINED_POWER = 8.0  # or it and its power become a lone letter, as the unit `Å³` would
EVERYDAY_CHARACTER = 15.0  # the most that a Chinese or Korean one costs alone

# A string may hold bytes that are no text: a picture, a pickle, a digest.
BINARY_CONTROLS = 0.03  # the least share of controls in it. Random bytes are 8% controls,
KINDS_OF_CONTROL = 6  # and have more kinds than this, which is the most that marked-up text has
CONTROL_IN_TEXT = 10.0  # against random bytes, a reading pays this for each kind of control,
# and beside one, for each kind of sign that divides words
SHORTEST_DATA = 8  # characters. Fewer are rather a few signs, which read no better than noise

# Only some of a string's words are garbled.
IN_PART = 5.0  # once
WORD_IN_PART = 3.0  # for each word that is treated unlike the others
FITTING_WORD_IN_PART = 8.0  # the same for legacy text and wide characters, which often fit
# A word is changed along with all the others, unless it would read this much worse:
WORSE_WORD = 5.0
WORSE_UTF8_WORD = 12.0  # if it is valid UTF-8,
WORSE_CHANCE_WORD = 2.5  # unless in a way that right words are too, such as `CAFÉ®`
RIGHT_WORD = 17.0  # below this it may be garbled after all, so a guess leaves the whole string

# Evidence from outside the string. It replaces the misreading's prior.
CONVINCING = 12.0  # a repair with this margin vouches for its misreading and its language
VOUCHED_FOR = 1.0
STATED = -4.0  # the user named the misreading, which then needs no margin either

# The work on one string is bounded. Its misreading is settled on a sample.
SCREENED_PIECES = 48  # of a long string, each of up to 250 characters
SAMPLED_PIECES = 2  # of the pieces, besides the one that looks worst
WEIGHED_BEYOND = 200  # words outside the sample that do not show the misreading at a glance
SETTLED_LENGTH = 10_000  # from which a string is not judged again on evidence from others
JUDGED_PIECES = 100  # of a page that is repaired, each on its own
CONTEXT_WORDS = 12  # that it does not change, which name the language
JUDGED_CHARACTERS = 36  # of one word
GLANCE = 1000  # characters or words, where a shortcut needs only a first impression
MOST_LAYERS = 8  # real text is garbled three times at most, but crafted text peels without end
# Beyond the sample, work is counted in distinct words that are read again. See `allowance.py`.
CHARACTERS_A_WORD = 4  # a string is allowed one word for so many of its characters,
LEAST_LENGTH = 1_000_000  # and a shorter string as many as one of this length
CHARACTERS_A_PASS = 100  # each pass over the string costs a word for so many characters
WORDS_A_GUESS = 2  # what it costs to score one guess at a byte that was lost
WORDS_A_LOOK = 15  # and to score the shape of a word of wide characters, before and after
MOST_BROKEN = 5000  # words past mending. With more, a misreading is undone in one pass only
MOST_PAIRS = 20_000  # distinct, of characters to screen. Garbled Chinese has up to 13,000

# The screen's gain at which a misreading is ranked. The less it shows, the lower its bar.
BAR_OF_A_TWIN = 1.5  # one character can be all there is, and can pass for right text
BAR_OF_A_LETTER = 3.0  # one Latin letter is taken for another
BAR_OF_A_SIGN = 5.0  # a letter is taken for a sign, or for another script's
BAR_OF_WORDS = 10.0  # whole words are changed
BAR_OF_NOISE = 3.0  # for damaged UTF-8 and controls
# Besides, the word that raised the alarm has to read this much better. For UTF-8 in a code page
# other than windows-1252, either that or the screen's gain has to be plain.
A_CHANCE = 2.0
TRIED_WORDS = 3  # any of so many words will do, for the commonest garble or if the gain is plain
PLAINLY_GARBLED = 11.0  # a plain gain. Valid UTF-8 with such a margin is not ranked,
PLAIN_CHARACTERS = 4  # and neither is valid UTF-8 with so many distinct characters beyond ASCII
RIVALS = 5  # misreadings that are ranked beside a winner
TELLING_WORD = 6.0  # a word with this gain shows the misreading on its own,
TELLING_TAILS = 4  # and so does one with this many continuation bytes of valid UTF-8
