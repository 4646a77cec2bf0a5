from hypothesis import given, settings
from hypothesis import strategies as st

from askdx.consult.parsing.grammar import grammar_of
from askdx.domain.transcript import encode

quick = settings(max_examples=150, derandomize=True, database=None, deadline=None)

SYMPTOMS = {
    "fever": "E_91",
    "cough": "E_201",
    "chills": "E_94",
    "diarrhea": "E_51",
    "palpitations": "E_155",
    "wheezing": "E_214",
    "shortness of breath": "E_66",
    "double vision": "E_52",
    "heartburn": "E_173",
}
symptom_lists = st.lists(st.sampled_from(sorted(SYMPTOMS)), min_size=1, max_size=5, unique=True)


def jumbles(language):
    rules = grammar_of(language).rules["roles"]
    word = st.one_of(
        *(st.sampled_from(words.split()) for words in rules.values()),
        st.sampled_from([",", ".", "38.5", "3", "7/10", "days", "jours", "fever", "toux", "咳"]),
    )
    texts = st.lists(word, max_size=30).map(" ".join) | st.text(max_size=80)
    return st.tuples(texts, st.just(language))


@settings(quick, max_examples=400)
@given(jumbles("en") | jumbles("fr"))
def test_any_text_gives_valid_answers_in_its_own_words(acute, parsers, case):
    text, language = case
    complaint = parsers[language].parse(text)
    assert complaint == parsers[language].parse(text)
    for id, reply in complaint.findings.items():
        encode(acute.finding(id), reply)
    for mention in complaint.mentions:
        assert mention.words and mention.words in text
        parent = acute.finding(mention.finding).parent
        assert not (mention.present and parent) or complaint.findings[parent] is True
    assert all(stretch in text for stretch in complaint.unread)
    assert all(0 < found.score <= 1 for found in parsers[language].search(text))


@quick
@given(symptom_lists, st.sampled_from([", ", " and ", ". ", "\n", " + ", " "]), st.booleans())
def test_a_list_of_symptoms_is_read_whole(parse, symptoms, separator, shouted):
    text = separator.join(symptoms)
    findings = parse(text.upper() if shouted else text).findings
    assert findings == {SYMPTOMS[symptom]: True for symptom in symptoms}


@quick
@given(symptom_lists, st.sampled_from(["no", "I don't have", "without", "never had any"]))
def test_a_denial_covers_its_list_and_no_more(parse, symptoms, denial):
    present, *absent = symptoms
    listed = " or ".join(filter(None, [", ".join(absent[:-1]), *absent[-1:]]))
    findings = parse(f"{denial} {listed}, but {present}").findings
    assert findings == {SYMPTOMS[symptom]: symptom == present for symptom in symptoms}


@quick
@given(st.sampled_from(["palpitations", "diarrhea", "wheezing", "heartburn"]), st.data())
def test_one_slip_is_forgiven(parse, word, data):
    at = data.draw(st.integers(1, len(word) - 2))
    doubled = word[:at] + word[at] + word[at:]
    swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    assert parse(data.draw(st.sampled_from([doubled, swapped]))).findings == {SYMPTOMS[word]: True}


@quick
@given(st.integers(340, 430))
def test_both_scales_give_the_same_temperature(parse, tenths):
    celsius = tenths / 10
    in_c, in_f = parse(f"{celsius} C"), parse(f"{celsius * 1.8 + 32:.2f} F")
    assert in_c.temperature_c == in_f.temperature_c == celsius
    assert in_c.findings == in_f.findings
