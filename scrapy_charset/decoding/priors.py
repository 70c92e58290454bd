"""Every number that decides how a page is read. Costs are in nats: one is odds of about 1 to 2.7.

    cost of a reading = cost of its text (`language/`) + cost of its story (here)

The cheapest reading wins. How common each language is, and which encodings it uses, stands in
`language/languages.py`. `tests/test_priors.py` holds a case that each cost decides.
"""

# The first label, usually the header, costs nothing. A later one costs:
LATER_LABEL = 4.5  # a meta tag outlives a change of encoding more often than a header does
LATER_DEFAULT = 12.0  # if it is Latin-1, which templates say unasked
# An encoding that no label names costs this, if the first label is:
GUESS_UNOPPOSED = 3.0  # missing, meaningless, or UTF-8 on bytes that are not
GUESS_OVER_DEFAULT = 11.0  # Latin-1, which servers say unasked
SCRIPT_OVER_DEFAULT = 14.0  # Latin-1, and the guess is for another script
GUESS_OVER_KINDRED = 8.0  # one that the same languages use; sites mix those up
GUESS_OVER_CHOSEN = 26.0  # any other, which somebody took the trouble to set
AS_WITHOUT_US = -5.0  # added, if there is no label, to the text that Scrapy would guess from 2.20
USERS_DETECTOR = -3.0  # added to the guess of the user's function, which may know other languages

# Added to a legacy label on a body that is valid UTF-8, if:
CHOSEN_OVER_UTF8 = -7.0  # the label is not Latin-1
LONE_CHARACTER = -10.0  # nor Latin at all, and UTF-8 gives no word: see `lone_characters.py`
LABEL_OVER_UTF8_META = 6.0  # a later label does say UTF-8
LABEL_OVER_UTF8_JSON = 2.0  # the body is JSON, which is UTF-8 by its specification
CONTROL_IN_UTF8 = 10.0  # and this to UTF-8, for each C1 control that it would give,
POWER_IN_UTF8 = 8.0  # and for each unit such as `Å³` that it would make a lone letter

# Damage.
UNREADABLE = 4.0  # each U+FFFD in a legacy reading, on top of the model's cost
BAD_UTF8 = 22.0  # each U+FFFD in a UTF-8 reading
CUT_CHARACTER = 4.0  # in place of that, if a teaser or a dropped connection may have cut it
UTF8_UNLABELLED = 3.0  # the bytes are UTF-8 with damage, and no label says UTF-8
HARDLY_UTF8 = 6.0  # added to UTF-8 if most of the bytes are not

# A page that is mainly UTF-8 has words in a second encoding. Added to that encoding if:
SECOND_GUESS = 7.0  # it is neither labelled nor windows-1252
FROM_ONE_BYTE = 4.0  # besides, one stray byte is all there is to go by
SCRIPT_FROM_ONE_BYTE = 16.0  # in place of the last, if it is not for Latin script
# A legacy page has a word in UTF-8, if that reads better by:
UTF8_ISLAND = 8.0
ISLAND_IN_OTHER_SCRIPT = 14.0  # with no Latin letters in it, a word is often valid by chance
ISLAND_IN_MULTI_BYTE = 22.0  # and in these encodings, very often. Thai joins Latin words as they do
ISLAND_BETWEEN_LETTERS = 32.0  # the model hardly knows their `mg每kg`, which is UTF-8 for `mgÿkg`
ISLAND_UNDER_ITS_LABEL = 5.0  # in place of those three, if the label is UTF-8 and may be true
NEXT_LATIN_ISLAND = 0.75  # the share that further words need in Latin text, which is seldom valid
AGAINST_NEIGHBOURS = 5.0  # a word is in another encoding than the text around it

# No word costs more than noise (`language/priors.py`), plus this:
VISIBLE_NOISE = 4.0
HIDDEN_NOISE = -6.0  # in a script, style or comment, which are full of lists and ornaments
NOISE_ALONE = 11.0  # the whole limit, for one byte on its own
WIDE_ALONE = 18.0  # and for one wide character on its own, under a chosen label
VISIBLE_WEIGHT = 2  # a visible word counts this many times as much as a hidden one

# Whole texts, as a share of what they would cost if every word were noise.
ODD_TEXT = 0.8  # the most under a chosen label that reads without error: art, codes, rare names
DOUBTFUL = 0.85  # above this, charset-normalizer is asked for more guesses
NONSENSE = 0.96  # the cost of the fallback: no encoding makes text of the bytes
FEWEST_FOR_NONSENSE = 64  # bytes of visible words; fewer cannot show either of the last two
# UTF-16 without a BOM. Two bytes of text cost 3 to 8, and two random ones 15 or more.
WIDE_TEXT = 10.5
WIDE_TEXT_IF_LABELLED = 13.0

# Confidence.
OVERCONFIDENCE = 2.5  # the model overstates its evidence, since words are not independent
STORY_DISCOUNT = 0.5  # stories keep honest labels safe, which is more trust than labels deserve
MOST_CONFIDENCE = 0.99  # in a verdict that no exact step gave

# The screen's costs are rough.
SCREEN_REACH = 22.0  # an encoding is ranked if it comes this close to the best,
SCREEN_REACH_A_BYTE = 0.5  # and this much closer for each byte beyond ASCII
MOST_LISTED = 7  # distinct texts
RARITY_A_BYTE = 0.125  # the share of an encoding's rarity that each such byte adds to the best
# Before that, the screen takes one look at each distinct byte. Nothing is ranked if every other
# text stays this far behind:
LABEL_REACH = 5.5  # the first label's
GUESS_REACH = 10.0  # the likeliest, on a page without labels,
USUAL_LOOK = 14.0  # which besides must cost less than this for each look
STORY_IN_SCREEN = 0.5  # one look understates the evidence, so stories count for this much
FIRST_LOOKS = 8  # so many tell one script from another,
LATIN_BYTES = 32  # and are tried first if there are more distinct bytes than Latin text has

# Counts of bytes.
LONGEST_COINCIDENCE = 8  # legacy text with more distinct characters is never valid UTF-8 by chance
SHORTEST_RUN = 3  # characters of UTF-8 that count, in a word that also holds legacy letters
VALID_FOR_A_CUT = 4  # with fewer valid bytes for each stray, what looks like a cut is ranked
FEW_STRAYS = 3  # that leave a page UTF-8, even if nothing else makes sense of them
LONGEST_PASTED = 1000  # beyond ASCII. More legacy text has many words that are valid by chance
MAINLY_UTF8 = 3  # a mixed page is named after its label, unless the other part is this much larger
BINARY_CONTROLS = 0.03  # as a share of the head. Random bytes are 8% controls

# The work on one page is bounded. Its encoding is settled on a sample.
SAMPLE_SIZE = 256  # bytes of distinct words
STRETCHES = 8  # they come from so many stretches of the text in turn,
PARTS = 64  # which is found by cutting the body in so many parts
DIGEST_SIZE = 4000  # bytes of words for Firefox's guess, which is slow
GLANCE = 256  # bytes beyond ASCII. If few of the first are UTF-8, any that is counts as islands
LONGEST_WORD = 40
REPEATS = 4  # words with the same bytes beyond ASCII: a sign in every price is one finding
RARE_WORDS = 10  # more, for the bytes that the sample lacks
CONTEXT_WORDS = 12  # in ASCII, which name the language
VISITED_WORDS = 3000  # repeated words add nothing, so something else has to end the search
HIDDEN_REGIONS = 500  # scripts, styles and comments that are looked for
POSSIBLE_ISLANDS = 480  # words in a legacy page that look like UTF-8,
ISLANDS = 24  # of which the longest are tried
PROPOSALS = 6  # taken from charset-normalizer
# In a mixed page, so many words are shown to the model and so many pieces of text are looked at,
# and one more for every so many bytes. After that, whole blocks are read by one rule.
CONTESTS, BYTES_A_CONTEST = 1500, 20_000
STEPS, BYTES_A_STEP = 40_000, 300
