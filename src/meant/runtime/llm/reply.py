"""From a completion to a label. Servers may ignore the schema, so a reply can say anything."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from meant.core.dataset import OUT_OF_SCOPE

_LONGEST_ANSWER = 2000
_GAP = r"[\s_\-./]"
_WORD_BREAK = re.compile(rf"{_GAP}+|(?<=[a-z])(?=[A-Z])")
_STRING = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
_FIELD = re.compile(rf'"(?i:intent|label|category|answer)"\s*:\s*({_STRING})')
_WRAPPING = " \t\r\n\"'`*“”‘’"
_LEAD_IN = re.compile(
    r"(?is)(?:.*\b(?:intent|label|answer|category|class\w*)\b(?:.*\b(?:is|be|as))?|.*\bis about)\W*|\W*"
)
_DETAIL = re.compile(r"""(?i)["'`*”’\]]*(?:$|[.,:;!](?!\w)|\s*[(\n—]|\s+(?:[-–] |because\b|since\b))""")
_NEGATION = re.compile(r"(?i)\b(?:not|no|never|neither|if|whether)\b|n['’]t\b")
_DOUBT = re.compile(
    r"(?i)\b(?:can ?not|can['’]t|won['’]t|unable|sorry|unsure|not sure|unclear|none|maybe|perhaps|instead"
    r"|but|(?:does|do|is)(?: not|n['’]t) (?:fit|apply|match|right|correct|know))\b"
)


@dataclass
class Reply:
    answer: str
    """What the model said, less its reasoning."""
    cut_off: bool = False
    tokens: tuple[tuple[str, float], ...] = ()
    """Each token with its log probability, where the server gives them."""
    filtered: bool = False
    """Whether the server's content filter blocked the question or the answer."""

    def probability(self, label: str) -> float | None:
        """That of the label's own tokens: the rest of a reply is only form."""
        written = "".join(token for token, _ in self.tokens)
        start, position, total = written.rfind(label), 0, 0.0
        if start < 0:
            return None
        for token, logprob in self.tokens:
            if start - len(token) < position < start + len(label):
                total += logprob
            position += len(token)
        return math.exp(min(total, 0))


def parse_completion(completion: Any) -> Reply:
    """Raises what a look-up raises if `completion` is not one."""
    choice = completion["choices"][0]
    message, ending = choice["message"], choice.get("finish_reason")
    content = message.get("content")
    declined = message.get("refusal") or ending == "content_filter"
    if ending in ("error", "abort") or (content is None and not declined and ending != "length"):
        raise ValueError("the model wrote nothing")
    answer = "" if declined else (content or "").rpartition("</think>")[2].partition("<think>")[0]
    entries = (choice.get("logprobs") or {}).get("content") or ()
    tokens = tuple(
        (str(entry.get("token")), float(logprob))
        for entry in entries
        if isinstance(logprob := entry.get("logprob"), int | float) and not math.isnan(logprob)
    )
    return Reply(answer.strip(), ending == "length", tokens, ending == "content_filter")


class LabelReader:
    """Finds the one label that a reply plainly gives. Where there is doubt, it finds none."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        self._labels = labels

    def label_in(self, reply: Reply) -> str | None:
        answer = reply.answer
        if fields := {json.loads(value) for value in _FIELD.findall(answer)}:
            return self._label(fields.pop(), whole=True) if len(fields) == 1 else None
        if "{" in answer and answer not in self._labels:
            return None  # null, a list of labels, half an answer, or the question said again
        return self._label(answer, whole=not reply.cut_off)

    def _label(self, answer: str, whole: bool) -> str | None:
        for exact in (answer, answer.strip(_WRAPPING), answer.strip(f"{_WRAPPING}.")):
            if whole and exact in self._labels:
                return exact
        if len(answer) > _LONGEST_ANSWER:
            return None
        mentions = list(self._mention.finditer(answer))
        named = {label for mention in mentions for label in self._spellings.get(_key(mention[0]), ())}
        if len(named) != 1 or OUT_OF_SCOPE in named:
            return None
        label = named.pop()
        before, after = answer[: mentions[0].start()], answer[mentions[0].end() :]
        if not (whole or after.strip("_-./ ")) and self._may_go_on(label):
            return None
        if not _LEAD_IN.fullmatch(before) or _NEGATION.search(before) or not _DETAIL.match(after):
            return None
        return None if _DOUBT.search(before + after.replace(self._labels[label], "")) else label

    def _may_go_on(self, label: str) -> bool:
        return any(key != _key(label) and key.startswith(_key(label)) for key in self._spellings)

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for label in (*self._labels, OUT_OF_SCOPE):
            spellings.setdefault(_key(label), []).append(label)
        return spellings

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        """Any label, in any case and with any word separator. The longest is tried first."""
        labels = sorted((*self._labels, OUT_OF_SCOPE), key=lambda label: -len(_key(label)))
        words = (filter(None, _WORD_BREAK.split(label)) for label in labels if _key(label))
        choices = "|".join(f"{_GAP}*".join(map(re.escape, each)) for each in words)
        return re.compile(rf"(?<!\w)(?:{choices})(?!\w)", re.IGNORECASE)


def _key(label: str) -> str:
    return _WORD_BREAK.sub("", label).casefold()
