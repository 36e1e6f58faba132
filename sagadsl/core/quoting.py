"""The text of a user's error within a sentence of ours.

Operators read the whole sentence. Logs and alerts get that text only on request, as it may be personal.
"""

import json
import re

from sagadsl.core.text import error_text, type_name

_QUOTATION = re.compile(r' saying "(\\.|[^"\\])*("|\\?\Z)', re.DOTALL)  # It may have been cut short.


def quote(error: BaseException) -> str:
    text = error_text(error)
    return f"{type_name(error)} saying {json.dumps(text, ensure_ascii=False)}" if text else type_name(error)


def without_quotations(sentence: str) -> str:
    return _QUOTATION.sub("", sentence)
