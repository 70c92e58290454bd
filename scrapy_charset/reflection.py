"""Looking at users' functions and classes.

From Python 3.14 that evaluates their annotations, whose names may exist only for type checkers.
"""

from __future__ import annotations

import inspect
import sys
from functools import partial

if sys.version_info >= (3, 14):
    from annotationlib import Format

    signature = partial(inspect.signature, annotation_format=Format.FORWARDREF)
    own_annotations = partial(inspect.get_annotations, format=Format.FORWARDREF)
else:
    signature = partial(inspect.signature)
    own_annotations = partial(inspect.get_annotations)
