import re
from collections import Counter
from random import Random

import pytest

from meant.core.errors import DataError
from meant.data import read
from meant.data.templates.expansion import MAX_SENTENCES

ROOMS = "lookups:\n  room: [hall, living room]\n"


@pytest.fixture
def expanded(put):
    def expanded(*templates, more=ROOMS):
        block = "".join(f"    {each}\n" for each in templates)
        return read(put("bot.yml", f"templates:\n  on: |\n{block}{more}")).examples

    return expanded


def test_a_small_template_gives_every_wording(fixtures):
    examples = read(fixtures / "templates.yml").examples
    lights = [each for each in examples if each.intent == "light_on"]
    wordings = {re.sub("hall|living room", "_", each.text) for each in lights}
    assert wordings == {
        f"{verb} on {the}_ light{s}" for verb in ("turn", "switch") for the in ("the ", "") for s in ("s", "")
    }
    assert {each.text[span.start : span.end] for each in lights for span in each.slots} == {
        "hall",
        "living room",
    }
    assert not any(" ," in each.text or each.text != each.text.strip() for each in examples)
    assert {(span.name, span.entity) for span in examples[-1].slots} == {("where", "room")}
    # The sentences of a template share its key and its line.
    assert (
        len({(each.template, each.place) for each in examples})
        == len({each.template for each in examples})
        == 3
    )
    assert [each.place[-2:] for each in (examples[0], examples[-1])] == [":6", ":9"]


def test_a_huge_template_is_sampled_and_leaves_room_for_the_others(expanded):
    words = "(" + "|".join(f"w{n}" for n in range(20)) + ") "
    examples = expanded(words * 50, "(a|b) c")
    assert sorted(Counter(each.template for each in examples).values()) == [2, MAX_SENTENCES - 2]
    assert len({each.text.split()[0] for each in examples[:-2]}) == 20
    assert examples == expanded(words * 50, "(a|b) c")


def test_each_of_many_templates_gives_a_sentence(expanded):
    assert len(expanded(*(f"(a|b) {n}" for n in range(100)))) == 100


def test_a_slot_takes_values_from_any_file(put):
    templates = put(
        "a.yml", "templates:\n  on:\n  - go {city} {id} {n}\npatterns:\n  id: 'X\\d{3}'\nkinds: {n: percent}"
    )
    marked = put(
        "b.jsonl", '{"text": "Oslo", "intent": "a", "slots": [{"start": 0, "end": 4, "name": "city"}]}'
    )
    texts = [each.text for each in read([templates, marked]).examples[1:]]
    assert len(texts) == 3
    assert all(re.fullmatch(r"go Oslo X\d{3} .*(%|percent)", text) for text in texts)


def test_templates_of_a_test_file_are_held_out(put, tmp_path):
    for name in ("train", "test"):
        put(f"{name}.yml", f"templates:\n  on: ['{name} (a|b)']\n")
    assert {(each.text[:-2], each.split) for each in read(tmp_path).examples} == {
        ("train", None),
        ("test", "test"),
    }


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("turn (on|off", r"\( is never closed"),
        ("turn on] it", "] has no partner"),
        ("in {room", "{ has no partner"),
        ("in {}", "has no name"),
        ("in {rom}", "'rom' has no values"),
        ("<turn> on", "no expansion rule <turn>"),
        ("<loop>", "a rule uses itself"),
        ("(" * 500, "nested over"),
    ],
)
def test_a_mistake_is_an_error_with_its_line(expanded, template, message):
    with pytest.raises(DataError, match=f"bot.yml:4: .*{message}"):
        expanded("fine", template, more=ROOMS + "expansion_rules:\n  loop: a <loop>\n")


def test_rules_that_multiply_are_refused(expanded):
    rules = "".join(f"  r{n}: {f'<r{n + 1}>' * 9}\n" for n in range(15))
    with pytest.raises(DataError, match="pieces"):
        expanded("<r0>", more=f"expansion_rules:\n{rules}  r15: a\n")


def test_values_that_make_a_sentence_too_long_are_refused(expanded):
    with pytest.raises(DataError, match=r"bot.yml:3: a text is over the limit"):
        expanded("{room}" * 9000, more=f"lookups:\n  room: [{'a' * 100_000}]\n")


def test_yaml_that_takes_a_template_for_a_list_asks_for_quotes(put):
    with pytest.raises(DataError, match=r"a.yml:2: .*Put quotes"):
        read(put("a.yml", "templates:\n  on:\n  - [please]\n"))
    with pytest.raises(DataError, match=r"a.yml:3: .*quotes"):
        read(put("a.yml", "templates:\n  on:\n  - [please] turn on\n"))


def test_markup_in_an_ordinary_example_is_counted(put):
    dataset = read(put("a.csv", "text,intent\n(turn|switch) it on,on\nhi (again),greet\n"))
    assert dataset.passed_over == {"template markup, which is plain text outside `templates`": 1}


def random_template(random, depth=0):
    """A template, and a regular expression for its sentences without their spaces."""
    pieces = []
    for _ in range(random.randint(1, 3)):
        match random.randint(0, 3 if depth < 3 else 1):
            case 0:
                pieces.append(random.choice([("go ", "go"), (" é", "é"), (r"\(", r"\("), (" ", "")]))
            case 1:
                pieces.append(("{room}", "(?:hall|livingroom)"))
            case 2:
                inner = random_template(random, depth + 1)
                pieces.append((f"[{inner[0]}]", f"(?:{inner[1]})?"))
            case _:
                one, other = (random_template(random, depth + 1) for _ in range(2))
                pieces.append((f"({one[0]}|{other[0]})", f"(?:{one[1]}|{other[1]})"))
    return tuple(map("".join, zip(*pieces, strict=True)))


def test_every_sentence_fits_its_template_and_its_spans_hold_values(expanded):
    random = Random(0)
    for _ in range(60):
        template, pattern = random_template(random)
        examples = expanded(f"x {template}")
        assert 0 < len(examples) == len({each.text for each in examples}) <= MAX_SENTENCES
        for example in examples:
            assert re.fullmatch(f"x{pattern}", example.text.replace(" ", ""))
            assert "  " not in example.text
            values = [example.text[span.start : span.end] for span in example.slots]
            assert values == re.findall("hall|living room", example.text)
