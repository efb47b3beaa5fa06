import json
import shutil

import pytest

from meant.core.dataset import Example, Lexicon, Lookup, Span
from meant.core.errors import DataError
from meant.data import read, write

ORDER = {"order": [r"\d{5}"]}
RASA_LEXICON = Lexicon({"Oslo": ["Christiania"]}, {"city": Lookup({"Oslo": []})}, ORDER, hints={"order"})
CITIES = {"Oslo": ["Christiania"]}


def line_numbers(dataset):
    return [int(example.place.rpartition(":")[2]) for example in dataset.examples]


def test_rasa_yaml(fixtures):
    dataset = read(fixtures / "rasa.yml")
    assert dataset.examples == [
        Example("no", "yes"),
        Example('it\'s "fine": #1 [really]', "yes"),
        Example("📦 to Zürich", "ship", (Span(5, 11, "city"),)),
        Example(
            "from NYC to Oslo",
            "ship",
            (Span(5, 8, "city", "New York"), Span(12, 16, "city", role="to", group="1")),
        ),
        Example(
            "two for Bergen", "ship", (Span(0, 3, "count", "2"), Span(8, 14, "city"), Span(8, 14, "depot"))
        ),
        Example("when do you open", "faq/hours"),
        Example("007", "faq/hours"),
        Example("who won the match", "out_of_scope"),
    ]
    assert line_numbers(dataset) == [5, 6, 9, 10, 11, 15, 18, 21]
    assert dataset.lexicon == Lexicon(
        CITIES, {"city": Lookup({"Oslo": [], "Tromsø": []})}, ORDER, hints={"order"}
    )
    assert dataset.passed_over == {"metadata": 1, "stories, rules and responses": 1}


def test_rasa_markdown(fixtures):
    dataset = read(fixtures / "rasa.md")
    assert dataset.examples == [
        Example("to Zürich", "ship", (Span(3, 9, "city"),)),
        Example("from NYC", "ship", (Span(5, 8, "city", "New York"),)),
        Example("hello", "greet"),
    ]
    assert line_numbers(dataset) == [4, 5, 8]
    assert dataset.lexicon == RASA_LEXICON


def test_rasa_json(fixtures):
    dataset = read(fixtures / "rasa.json")
    assert dataset.examples[0] == Example("to NYC", "ship", (Span(3, 6, "city", "New York", role="to"),))
    assert dataset.examples[1].slots == (Span(3, 9, "city"),)
    assert line_numbers(dataset) == [4, 5, 6]
    assert dataset.lexicon == RASA_LEXICON
    assert dataset.passed_over == {"examples with no intent": 1}


@pytest.mark.parametrize(
    "name", ["rasa.yml", "rasa.md", "luis.json", "snips.yaml", "examples.jsonl", "xsid.conll"]
)
def test_a_format_is_recognised_by_content(fixtures, put, name):
    assert read(put("export.txt", (fixtures / name).read_bytes())) == read(fixtures / name)


def test_a_rasa_project_gives_only_its_training_data(put, tmp_path):
    nlu = "nlu:\n- intent: {}\n  examples: |\n    - hello\n"
    put("bot/domain.yml", "intents: [unused]\n")
    put("bot/endpoints.yml", "nlu:\n  token: [secret\n")
    put("bot/notes/nlu.yml", nlu.format("noted"))
    put("bot/tests/nlu.yml", nlu.format("tested"))
    put("bot/data/nlu.yml", nlu.format("greet"))
    put("bot/data/more/test_drive.yml", nlu.format("drive"))
    put("bot/data/more/train_ticket.yml", nlu.format("ticket"))
    put("bot/data/stories.yml", "stories:\n- story: a\n  steps:\n  - intent: unused\n")
    put("bot/data/prices.csv", "a red hat,cheap\na blue hat,cheap\n")
    put("bot/data/old.md", "## lookup:city\ndata/lookups/cities.txt\n")
    put("bot/data/lookups/cities.txt", "Oslo\n\nBergen\n")
    dataset = read(tmp_path / "bot")
    assert dataset.examples == [Example("hello", intent) for intent in ("drive", "ticket", "greet")]
    assert list(dataset.lexicon.lookups["city"].values) == ["Oslo", "Bergen"]
    assert dataset.passed_over.total() == 3  # the stories, the prices and the notes


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ("|\n    - fine\n    - to [Oslo]{'entity': 'city'}\n", "nlu.yml:5: the annotation of 'Oslo'"),
        (">\n    - one\n    - two\n", "YAML joins these examples"),
        ("|\n    - one\n  examples: |\n    - two\n", "nlu.yml:5: the key 'examples' is repeated"),
    ],
)
def test_rasa_mistakes_that_would_lose_examples(put, examples, message):
    with pytest.raises(DataError, match=message):
        read(put("nlu.yml", f"nlu:\n- intent: a\n  examples: {examples}"))


def test_snips_json(fixtures):
    dataset = read(fixtures / "snips.json")
    assert dataset.examples == [
        Example("to Zürich ", "ship", (Span(3, 9, "to", entity="city"),)),
        Example("today", "ship", (Span(0, 5, "when", entity="snips/datetime"),)),
    ]
    assert dataset.lexicon.lookups == {"city": Lookup(CITIES, closed=True)}


def test_snips_yaml_draws_on_entities_in_other_files(fixtures, put):
    intent, entity = (fixtures / "snips.yaml").read_text().split("---")
    dataset = read([put("intent.yaml", intent), put("entity.yaml", entity)])
    assert dataset == read(fixtures / "snips.yaml")
    assert dataset.examples == [
        Example("ship to Zürich", "ship", (Span(8, 14, "to", entity="city"),)),
        Example(
            "send 3 to Oslo",
            "ship",
            (Span(5, 6, "count", entity="snips/number"), Span(10, 14, "to", entity="city")),
        ),
        Example("no", "ship"),
    ]
    assert dataset.lexicon.lookups == {"city": Lookup(CITIES | {"Bergen": []}, closed=True)}


def test_luis(fixtures):
    dataset = read(fixtures / "luis.json")
    assert dataset.examples == [
        Example("📦 to oslo", "Ship", (Span(5, 9, "city", role="to"),)),
        Example("who won the match", None),
    ]
    lookups = {"city": Lookup({"Oslo": ["christiania"]}, closed=True)}
    assert dataset.lexicon == Lexicon(
        {}, lookups, {"order": [r"(?i)(?<digits>\d{5})"]}, global_slots={"city", "order"}
    )
    assert dataset.locale == "en-US"
    assert dataset.passed_over == {
        "patterns that do not compile": 1,
        "patterns of intents that have utterances": 1,
        "parent entities, whose children are the slots": 1,
    }


def test_clu(fixtures):
    dataset = read(fixtures / "clu.json")
    assert dataset.examples == [
        Example("📦 Oslo 🚚", "Ship", (Span(2, 6, "city"),)),
        Example("nach Köln", "Ship", split="test"),
        Example("who won the match", None),
    ]
    lookups = {"city": Lookup(CITIES, matches_canonical=False)}
    assert dataset.lexicon == Lexicon({}, lookups, ORDER, global_slots={"city", "order"})
    assert read(fixtures / "clu.json", language="de").examples == dataset.examples[1:2]


@pytest.mark.parametrize(
    ("required", "closed"), [(["list"], True), (["learned", "list"], True), (["learned"], False)]
)
def test_a_clu_list_is_closed_where_it_is_required(fixtures, put, required, closed):
    project = json.loads((fixtures / "clu.json").read_bytes())
    project["assets"]["entities"][0]["requiredComponents"] = required
    dataset = read(put("clu.json", project))
    assert dataset.lexicon.lookups["city"].closed == closed
    assert ("city" in dataset.lexicon.hints) == ("learned" in required)
    assert ("city" in dataset.lexicon.global_slots) != ("learned" in required)


def test_a_bare_list_of_clu_utterances(put):
    def upload(offset, length):
        entity = {"category": "icon", "offset": offset, "length": length}
        return put("upload.json", [{"text": "a 📦", "intent": "None", "entities": [entity]}])

    assert read(upload(2, 2)).examples == [Example("a 📦", None, (Span(2, 3, "icon"),))]
    with pytest.raises(DataError, match="cuts a character in two"):
        read(upload(2, 1))
    with pytest.raises(DataError, match=r"upload.json:2: the span"):
        read(upload(2, 3))


@pytest.fixture
def agent(put, tmp_path):
    webhook = {"headers": {"Authorization": "hunter2"}}
    put("bot/agent.json", {"language": "en", "supportedLanguages": ["pt-br"], "webhook": webhook})
    put("bot/intents/ship_ it.json", {"name": "ship: it"})
    chunks = [{"text": "please", "meta": "@sys.ignore"}, {"text": " to "}]
    chunks += [{"text": "Oslo", "meta": "@city", "alias": "to"}, {"text": " 12345", "meta": "@order"}]
    template = {"data": [{"text": "to @city:to"}], "isTemplate": True}
    put("bot/intents/ship_ it_usersays_en.json", [{"data": chunks}, template])
    put("bot/intents/ship_ it_usersays_pt-br.json", [{"data": [{"text": "envie"}]}])
    put("bot/intents/._ship_ it.json", b"\0\5\x16\7\xff")
    put("bot/intents/Fallback.json", {"name": "Fallback", "fallbackIntent": True})
    put("bot/intents/Fallback_usersays_en.json", [{"data": [{"text": "who won"}]}])
    put("bot/entities/city.json", {"name": "city", "automatedExpansion": False})
    put("bot/entities/city_entries_en.json", [{"value": "Oslo", "synonyms": ["Oslo", "Christiania"]}])
    put("bot/entities/order.json", {"name": "order", "isRegexp": True})
    put("bot/entities/order_entries_en.json", [{"value": r"\d{5}", "synonyms": []}])
    return tmp_path / "bot"


@pytest.mark.parametrize("form", ["folder", "agent.json", "zip", "wrapped zip"])
def test_dialogflow(agent, tmp_path, form, caplog):
    source = agent / form if form == "agent.json" else agent
    if "zip" in form:
        inside = (agent, ".") if form == "zip" else (tmp_path, "bot")
        source = shutil.make_archive(tmp_path / "export", "zip", *inside)
    dataset = read(source)
    assert {example.text for example in dataset.examples[2:]} == {"to Oslo", "to Christiania"}
    assert dataset.examples[:2] == [
        Example("who won", None),
        Example(
            "please to Oslo 12345", "ship: it", (Span(10, 14, "to", entity="city"), Span(15, 20, "order"))
        ),
    ]
    assert dataset.lexicon == Lexicon({}, {"city": Lookup(CITIES, closed=True)}, ORDER)
    assert dataset.passed_over == {"phrases in other languages (see --language)": 1}
    written = "".join(path.read_text() for path in write(dataset, tmp_path / "out.jsonl"))
    assert "hunter2" not in written + caplog.text


def test_dialogflow_languages(agent):
    assert read(agent, language="pt").examples == [Example("envie", "ship: it")]
    with pytest.raises(DataError, match=r"no language 'fr'.*'en', 'pt-br'"):
        read(agent, language="fr")


def test_an_export_with_no_example_is_an_error(agent, put):
    shutil.rmtree(agent / "intents")
    for source in (agent, put("luis.json", {"luis_schema_version": "7.0.0"}), put("nlu.yml", "nlu: []")):
        with pytest.raises(DataError, match="No example found"):
            read(source)


def test_a_broken_agent_file_is_not_quoted(agent, put):
    put("bot/agent.json", '{"language": "en",\n"password": "hunter2}')
    with pytest.raises(DataError, match=r"agent.json:2") as error:
        read(agent)
    assert "hunter2" not in str(error.value)


def test_our_lexicon(fixtures, put):
    table = fixtures / "table.csv"
    assert read([fixtures / "lexicon.yml", table]).lexicon == Lexicon(
        {"New York": ["NYC", "the Big Apple"]},
        {"city": Lookup({"Oslo": [], "Tromsø": []}), "size": Lookup({"small": ["S"], "no": []}, closed=True)},
        ORDER,
    )
    with pytest.raises(DataError, match=r"a.yml:2: a pattern of 'id' does not compile"):
        read([table, put("a.yml", "patterns:\n  id: '(a'\n")])
    with pytest.raises(DataError, match="no key 'lookup'"):
        read([table, put("b.yml", "patterns:\n  id: a\nlookup:\n  city: [Oslo]\n")])
