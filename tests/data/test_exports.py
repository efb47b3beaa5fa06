"""Watson, Alexa, Lex, Dialogflow CX, Wit.ai, `.lu` and label lists, and what exports say of their slots."""

import json
import re
import shutil

import pytest

from meant.core.dataset import Example, Lexicon, Lookup, Span
from meant.core.errors import DataError
from meant.data import read, write
from meant.data.labels import read_labels
from meant.data.texts import open_texts
from tests.data.exports import FOLDERS

GROUPS = {"greet": ["hello", "hi there"], "no": ["no", "007"]}
PLAIN = [Example(text, intent) for intent, texts in GROUPS.items() for text in texts]


def marked(dataset):
    """Each text with its slots written into it."""
    found = []
    for example in dataset.examples:
        text = example.text
        for span in reversed(example.slots):
            label = ":".join(filter(None, (span.name, span.entity, span.role)))
            text = f"{text[: span.start]}[{text[span.start : span.end]}]({label}){text[span.end :]}"
        found.append(text)
    return found


@pytest.fixture(params=["folder", "zip"])
def export(request, put, tmp_path):
    def export(name):
        for path, content in FOLDERS[name].items():
            put(f"bot/{path}", content)
        if request.param == "zip":
            return shutil.make_archive(tmp_path / "export", "zip", tmp_path / "bot")
        return tmp_path / "bot"

    return export


def rows(label, texts):
    return [{label: intent, texts: GROUPS[intent], "responses": ["Fine."]} for intent in GROUPS]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", GROUPS),
        ("a.json", {"intents": GROUPS}),
        ("a.json", {"intents": rows("tag", "patterns")}),
        ("a.json", {"version": 1, "faq": rows("intent", "text")}),
        ("a.json", rows("name", "Examples")),
        ("a.json", {intent: {"utterances": texts, "reply": "Fine."} for intent, texts in GROUPS.items()}),
        ("a.json", [{"label": key, "examples": [{"text": each} for each in GROUPS[key]]} for key in GROUPS]),
        ("a.json", {"text": [each.text for each in PLAIN], "label": [each.intent for each in PLAIN]}),
        ("a.jsonl", "\n".join(map(json.dumps, rows("intent", "examples")))),
        ("a.yml", "greet:\n- hello\n- hi there\nno: [no, 007]\n"),
        (
            "a.yaml",
            "intents:\n- name: greet\n  examples: [hello, hi there]\n- name: no\n  examples: [no, 007]",
        ),
        ("a.yml", "".join(f"- text: {each.text}\n  intent: {each.intent}\n" for each in PLAIN)),
        ("a.lu", "# greet\n- hello\n- hi there\n\n# no\n- no\n- 007\n"),
    ],
)
def test_a_label_with_its_texts(put, name, content):
    path = put(name, content)
    assert read(path).examples == read(path.parent).examples == PLAIN
    if path.suffix != ".jsonl":  # which is streamed, a text a line
        with open_texts(path) as texts:
            assert [row.text for row in texts] == [each.text for each in PLAIN]


def test_a_plain_mapping_in_a_folder_gives_way_to_surer_data(put, tmp_path):
    put("intents.json", {"intents": rows("tag", "patterns")})
    put("responses.json", {"greet": ["Hello to you!"]})
    put("broken.yml", "a: [")
    dataset = read(tmp_path)
    assert (dataset.examples, dataset.passed_over.total()) == (PLAIN, 2)


def test_rows_of_tokens_are_not_lists_of_texts():
    with pytest.raises(DataError, match="found a list where a text belongs"):
        read([{"text": ["to", city], "intent": "go"} for city in ("Oslo", "Rome", "Bern")])


@pytest.mark.parametrize("content", [{"nodes": {"a": 1}}, [{"id": 1}], [[1, 2]], {"texts": ["hi"], "n": 1}])
def test_json_of_an_unknown_shape_says_what_is_read(put, content):
    with pytest.raises(DataError, match=r"a.json has a shape that is not known.*Watson"):
        read(put("a.json", content))


def test_nlp_js(fixtures):
    dataset = read(fixtures / "corpus.json")
    assert marked(dataset) == ["mail me@example.org", "who won", "i saw [thor](hero)"]
    assert (dataset.examples[1].intent, dataset.locale) == (None, "en-US")
    assert dataset.lexicon.patterns == {"code": [r"(?i)ab\d+"]}


def test_a_corpus_in_yaml_converts_too(fixtures, put, tmp_path):
    dataset = read(put("corpus.yml", (fixtures / "corpus.json").read_bytes()))
    assert read(write(dataset, tmp_path / "out.jsonl")) == read(fixtures / "corpus.json")


def test_watson(fixtures):
    dataset = read(fixtures / "watson.json")
    assert marked(dataset) == ["to [Oslo](city)", "ask @kim", "who won", "a [large](size) box"]
    assert dataset.examples[2].intent is None
    assert dataset.lexicon == Lexicon(
        lookups={"city": Lookup({"Oslo": ["Christiania"]}), "size": Lookup({"large": []}, closed=True)},
        patterns={"order": [r"\d{5}"]},
        global_slots={"size", "order"},
        kinds={"sys-currency": "money"},
        value_slots={"sys-currency": "money"},
    )
    assert dataset.passed_over == {"dialog nodes and actions": 1}


def test_a_watson_action_is_named_by_its_title(put):
    skill = {
        "intents": [{"intent": "action_1_intent_2", "examples": [{"text": "pay up"}]}],
        "entities": [],
        "actions": [{"title": "Pay a bill", "condition": {"intent": "action_1_intent_2"}}],
    }
    assert read(put("a.json", {"workspace": skill})).examples == [Example("pay up", "Pay a bill")]


def test_alexa(fixtures, put):
    dataset = read(put("en-GB.json", (fixtures / "alexa.json").read_bytes()))
    assert dataset.examples[:2] == [Example("who won", None), Example("go shopping", "Buy")]
    bought = [text for text in marked(dataset) if text.startswith("buy")]
    assert len(bought) == 3
    assert all(
        re.fullmatch(r"buy \[\w+\]\(count:AMAZON.NUMBER\) \[\w+\]\(fruit:Fruit\)", each) for each in bought
    )
    assert dataset.lexicon.lookups["Fruit"] == Lookup({"apples": ["pippins"]})
    assert (dataset.lexicon.kinds, dataset.lexicon.hints) == ({"AMAZON.NUMBER": "number"}, {"Unused"})
    assert dataset.locale == "en-GB"
    assert dataset.passed_over == {
        "built-in intents, whose phrases Amazon does not export": 1,
        "built-in entity types that meant learns from the examples alone": 1,
        "sample replies to a slot's prompt": 1,
        "template slots with no values, filled with stand-ins": 1,
    }


def test_lex_2(export):
    dataset = read(export("lex"))
    plain, *filled = marked(dataset)
    assert (plain, len(filled)) == ("buy (please) :)", 3)
    for text in filled:
        assert re.fullmatch(r"a \[(large|big)\]\(Size:Sizes\) one, \[[a-z]{2}-\d{3}\]\(Code:Codes\)", text)
    assert dataset.lexicon.lookups == {"Sizes": Lookup({"large": ["big"]}, closed=True)}
    assert (dataset.locale, dataset.passed_over) == ("en-GB", {})


def test_lex_1_takes_dates_in_its_own_language(fixtures):
    dataset = read(fixtures / "lex1.json")
    dates = {each.text.removeprefix("ein Kombi für ") for each in dataset.examples}
    assert len(dates & {"morgen", "Freitag", "3. März", "nächsten Montag", "heute"}) == 3
    assert dataset.lexicon.kinds == {"AMAZON.DATE": "time"}


def test_dialogflow_cx(export, caplog):
    source = export("cx")
    dataset = read(source)
    assert marked(dataset) == ["to [Oslo](to:city) [today](on:sys.date)", "who won"]
    assert [example.intent for example in dataset.examples] == ["go", None]
    lookup = Lookup({"OSL": ["Oslo"]}, closed=True, strictness=0.5, matches_canonical=False)
    assert dataset.lexicon == Lexicon(lookups={"city": lookup}, kinds={"sys.date": "time"})
    assert (dataset.locale, dataset.timezone) == ("en", "Europe/Oslo")
    assert dataset.passed_over.total() == 2  # the German phrase and the webhook
    assert "hunter2" not in caplog.text
    assert read(source, language="de").examples == [Example("los", "go")]


def test_wit(export):
    dataset = read(export("wit"))
    assert marked(dataset) == ["📦 [Oslo](to:city) [today](datetime:wit$datetime)", "who won"]
    assert dataset.examples[1].intent is None
    assert dataset.lexicon.lookups == {"city": Lookup({"Oslo": ["Christiania"]}, closed=True)}
    assert (dataset.lexicon.kinds, dataset.timezone) == ({"wit$datetime": "time"}, "Europe/Oslo")
    assert not dataset.passed_over


def test_a_rasa_project_is_read_as_rasa_reads_it(export):
    dataset = read(export("rasa project"))
    assert [(each.intent, each.split) for each in dataset.examples] == [("book_test", None), ("go", None)]
    assert dataset.lexicon.value_slots == {"time": "time", "amount-of-money": "money"}
    assert (dataset.lexicon.hints, dataset.lexicon.global_slots) == ({"polite"}, {"code"})
    assert dataset.lexicon.patterns == {"code": [r"(?i)AB\d"]}
    assert (dataset.locale, dataset.timezone) == ("de-CH", "Europe/Zurich")
    assert dataset.passed_over.total() == 2  # the table and the card numbers


def test_a_projects_data_folder_alone_mentions_the_config(put, tmp_path):
    for path, content in FOLDERS["rasa project"].items():
        put(path, content)
    dataset = read(tmp_path / "data")
    assert (dataset.intents, dataset.lexicon.value_slots) == (["book_test", "go"], {})
    assert dataset.passed_over["the project's config (give its folder as DATA)"] == 1


def test_another_programs_project_keeps_its_tables(put, tmp_path):
    put("config.yaml", "epochs: 3\n")
    put("data/train.csv", "text,intent\nhello,greet\n")
    assert read(tmp_path).examples == [Example("hello", "greet")]


@pytest.mark.parametrize(
    "text", ["[Oslo] (city)", "[Oslo](city", "[Oslo(city)", "Oslo](city)", "(Oslo)[city]"]
)
def test_a_malformed_rasa_annotation_is_counted(put, text):
    dataset = read(put("nlu.yml", f"nlu:\n- intent: a\n  examples: |\n    - to {text}\n    - a [x] b\n"))
    assert dataset.passed_over == {"malformed annotations, which stay in the text": 1}


def test_a_spans_value_stays_out_of_the_lexicon(put):
    example = '[4111 1111]{"entity": "card", "value": "41111111"}'
    dataset = read(put("nlu.yml", f"nlu:\n- intent: a\n  examples: |\n    - {example}\n"))
    assert (dataset.examples[0].slots[0].value, dataset.lexicon) == ("41111111", Lexicon())


def test_dialogflow_leaves_out_a_disabled_intent_and_needs_a_language(put, tmp_path):
    for name, priority in (("on", 500000), ("off", -1)):
        put(f"intents/{name}.json", {"name": name, "priority": priority})
        put(f"intents/{name}_usersays_en.json", [{"data": [{"text": "hello"}]}])
    put("agent.json", {"description": "a bot"})
    with pytest.raises(DataError, match=r"agent.json names no language.*--language"):
        read(tmp_path)
    dataset = read(tmp_path, language="en")
    assert (dataset.intents, dataset.passed_over) == (["on"], {"intents that their priority turns off": 1})


def test_lu(fixtures):
    dataset = read(fixtures / "app.lu")
    labelled, escaped, none, *sentences = marked(dataset)
    assert labelled == "[two](count:number) [big](size:sizes) pizzas to [Oslo](city:from)"
    assert (escaped, none, dataset.examples[2].intent) == (
        "a { plain } one (thanks)",
        "who won the match",
        None,
    )
    assert len(sentences) == 4
    assert all(re.fullmatch(r"(please )?order \[\w+\]\(size:sizes\) p\w+a", each) for each in sentences)
    lexicon = dataset.lexicon
    assert lexicon.lookups["sizes"] == Lookup({"large": ["big", "huge"]}, closed=True)
    assert lexicon.lookups["drink"].values == {"cola": ["coke"]}
    assert lexicon.patterns == {"voucher": [r"(?i)gift-\d{4}"]}
    assert (lexicon.global_slots, lexicon.value_slots) == ({"city", "drink", "voucher"}, {"number": "number"})
    assert (dataset.locale, dataset.passed_over.total()) == ("en-GB", 3)


def test_lu_follows_a_reference_and_names_a_bad_line(put):
    put("more/cities.lu", "@ list city =\n  - Oslo :\n")
    main = put("main.lu", "[cities](./more/cities.lu)\n[all](../**)\n# go\n- to {city}\n")
    dataset = read(main)
    assert (marked(dataset), dataset.passed_over.total()) == (["to [Oslo](city)"], 1)
    for bad in ("to {@city = Oslo", "to [the {city}"):
        with pytest.raises(DataError, match=r"bad.lu:2: the .* not parse"):
            read(put("bad.lu", f"# go\n- {bad}\n"))


def test_lu_as_luis_exports_a_required_list(put):
    written = "# go\n- to {@to=Oslo}\n@ cities to usesFeature trips\n@ list cities =\n\t- OSL :\n\t\t- Oslo\n"
    assert marked(read(put("a.lu", written))) == ["to [Oslo](to:cities)"]


def luis_app(put, entities, labels, **more):
    utterance = {"text": "two lemon cakes", "intent": "order", "entities": labels}
    lists = [{"name": "Flavours", "subLists": [{"canonicalForm": "citrus", "list": ["lemon"]}]}]
    app = {"luis_schema_version": "7.0.0", "entities": entities, "closedLists": lists}
    return read(put("app.json", app | {"utterances": [utterance]} | more))


def label(name, start, end, *children):
    return {"entity": name, "startPos": start, "endPos": end - 1, "children": list(children)}


def test_luis_children_are_the_slots_and_a_required_list_is_their_type(put):
    flavour = {"name": "Flavour", "features": [{"modelName": "Flavours", "isRequired": True}]}
    count = {"name": "Count", "features": [{"modelName": "number"}]}
    labels = [label("Order", 0, 15, label("Count", 0, 3), label("Flavour", 4, 9))]
    prebuilts = [{"name": "number"}]
    dataset = luis_app(
        put, [{"name": "Order", "children": [count, flavour]}], labels, prebuiltEntities=prebuilts
    )
    assert dataset.examples[0].slots == (Span(0, 3, "Count"), Span(4, 9, "Flavour", entity="Flavours"))
    assert (dataset.lexicon.kinds["Count"], dataset.lexicon.global_slots) == ("number", set())


def test_luis_parents_that_share_a_child_become_its_roles(put):
    composites = [{"name": name, "children": ["Count", "Flavours"]} for name in ("Add", "Drop")]
    labels = [label("Count", 0, 3), label("Drop", 0, 9), label("Flavours", 4, 9)]
    dataset = luis_app(put, [], labels, composites=composites)
    assert marked(dataset) == ["[two](Count:Drop) [lemon](Flavours:Drop) cakes"]


def test_a_luis_intent_with_only_patterns_is_kept(put):
    dataset = luis_app(put, [], [], patterns=[{"pattern": "^taste {Flavours}", "intent": "taste"}])
    assert sorted(marked(dataset)[1:]) == ["taste [citrus](Flavours)", "taste [lemon](Flavours)"]


@pytest.mark.parametrize(("required", "value_slots"), [([], {"city": "time"}), (["learned"], {})])
def test_a_clu_prebuilt_needs_no_marks_unless_learning_is_required(fixtures, put, required, value_slots):
    project = json.loads((fixtures / "clu.json").read_bytes())
    project["assets"]["entities"][0] |= {
        "prebuilts": [{"category": "DateTime"}],
        "requiredComponents": required,
    }
    lexicon = read(put("clu.json", project)).lexicon
    assert (lexicon.kinds, lexicon.value_slots) == ({"city": "time"}, value_slots)


def test_snips_declares_kinds_and_strictness(fixtures, put):
    dataset = read(put("a.yaml", (fixtures / "snips.yaml").read_text() + "matching_strictness: 0.5\n"))
    assert dataset.lexicon.kinds == {"snips/number": "number"}
    assert dataset.lexicon.lookups["city"].strictness == 0.5


def test_home_assistant(fixtures):
    dataset = read(fixtures / "assistant.yaml")
    *set_to, first, second = marked(dataset)
    assert (first, second) == ("louder now", "now louder")
    assert {text.split()[0] for text in set_to} == {"set", "change"}
    assert all(re.search(r"tv\]\(name:player\) to \[\w+\]\(volume\)", text) for text in set_to)
    assert dataset.lexicon.lookups["player"].values == {"media.tv": ["the tv", "tv"]}
    assert dataset.passed_over["templates that use a rule of a file that was not given"] == 1


@pytest.mark.parametrize("name", FOLDERS)
def test_converting_keeps_all_that_an_export_says(export, tmp_path, name):
    dataset = read(export(name))
    back = read(write(dataset, tmp_path / "out.jsonl"))
    back.passed_over = dataset.passed_over
    assert back == dataset


def test_any_format_gives_labels(fixtures, export):
    assert read_labels(fixtures / "watson.json") == {"ship": "to send a parcel"}
    assert read_labels(fixtures / "templates.yml") == {"light_on": "", "timer": ""}
    assert read_labels(fixtures / "app.lu") == {"Order": ""}
    assert read_labels(export("lex")) == {"Buy": "to order"}
