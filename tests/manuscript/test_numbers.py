"""A paper's numbers against each other."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cvaudit.papers.numbers.checks import number_flags
from cvaudit.papers.numbers.printed import numbers_in
from cvaudit.papers.paper import Kind
from cvaudit.papers.reading.assembly import assembled
from cvaudit.papers.reading.blocks import Block, Row
from tests.manuscript.numbered import (
    changed,
    characteristics,
    flags_of,
    kinds,
    material,
    odds_ratios,
    thresholds,
)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,204 and 12 345", [1204, 12345]),
        ("0·75 (0.70-0.81)", [0.75, 0.70, 0.81]),
        ("−0.7 (− 1.8, -0.2)", [-0.7, -1.8, -0.2]),
        ("HbA1c in COVID-19¹² was 29,7%", [29.7]),
    ],
)
def test_numbers_are_read_as_journals_print_them(text, values):
    assert [each.value for each in numbers_in(text)] == values


RIGHT_SENTENCES = [
    "Of 1,042 patients, 41 (3.9%) had the outcome.",
    "Mortality was 37.3% (78/209), and 126 of 209 patients (60.3%) were men.",
    "The mean age was 69 (16.5) years in 550 patients.",
    "Of 900 patients, 700 had a scan, and 70 (10.0%) had a lesion.",
    "In all, 900 patients were split into a training set (n = 630) and a test set (n = 270).",
    "Of 1,000 patients, 40 with no scan, 25 with no consent, and 35 in hospice were excluded, leaving 900 patients.",
    "The odds ratio was 1.28 (model 2, 95% CI 1.08–1.52, P = 0.005).",
    "The AUC was 85% (95% CI 0.80 to 0.90).",
    "The difference was −2·46 points (95% CI −3·72 to −1·21).",
    "Sensitivity, specificity, PPV and NPV were 80%, 90%, 47% and 98%, respectively.",
]
WRONG_SENTENCES = [
    ("Of 1,042 patients, 41 (4.9%) had the outcome.", "percentage"),
    ("Of 1,042 patients, 41 (2.1%) had the outcome.", "percentage"),
    ("Mortality was 31.3% (78/209).", "percentage"),
    ("There were 126 (66%) of 209 with asthma.", "percentage"),
    ("We followed 800 women (90 deaths, mortality 12.4%).", "percentage"),
    ("In all, 900 patients were split into a training set (n = 630) and a test set (n = 280).", "sum"),
    ("Of 1,000 patients, 40 with no scan and 25 in hospice were excluded, leaving 925 patients.", "sum"),
    ("The AUC was 0.78 (95% CI 0.80 to 0.90).", "interval"),
    ("Smoking raised the risk (OR 1.85, 95% CI 1.46–2.34; P = 0.09).", "p-value"),
    ("Smoking raised the risk (HR 1.10, 95% CI 0.90–1.34, p<0.001).", "p-value"),
    ("The hazard ratio was 1.04 (95% CI 0.94–1.46).", "interval"),
    ("The AUC was 7.81.", "out of range"),
    ("The groups differed (p = 1.25).", "out of range"),
    ("Sensitivity, specificity, PPV and NPV were 80%, 90%, 47% and 68%, respectively.", "rates"),
]


@pytest.mark.parametrize("sentence", RIGHT_SENTENCES)
def test_a_right_sentence_raises_nothing(sentence):
    assert flags_of(sentence) == ()


@pytest.mark.parametrize(("sentence", "kind"), WRONG_SENTENCES)
def test_a_wrong_sentence_raises_one_flag(sentence, kind):
    assert [(flag.kind, flag.text) for flag in material(sentence)] == [(kind, sentence)]


def test_a_last_digit_is_set_apart():
    [flag] = flags_of("Of 300 patients, 185 (61%) had asthma.")
    assert (flag.kind, flag.material, flag.message) == ("last digit", False, "185 of 300 is 62%, not 61%.")


@pytest.mark.parametrize("seed", range(4))
def test_correct_tables_raise_no_material_flag(seed):
    for table in (characteristics(seed), characteristics(seed, by_row=True), characteristics(seed, gaps=True)):
        assert kinds(tables=[table, odds_ratios(seed)]) == []
    assert flags_of(tables=[thresholds(seed)]) == ()


@pytest.mark.parametrize("seed", range(3))
def test_a_wrong_count_is_one_flag_on_its_row(seed):
    table = characteristics(seed)
    count, percent = table[4].split("|")[2].split()
    [flag] = material(tables=[changed(table, 4, 2, f"{int(count) + 10} {percent}")])
    assert flag.kind == "sum" and flag.text.startswith("Gout")


def test_a_wrong_percentage_is_one_flag_on_its_row():
    table = characteristics(1)
    count = table[4].split("|")[3].split()[0]
    assert kinds(tables=[changed(table, 4, 3, f"{count} (91.3)")]) == ["percentage"]


def test_a_wrong_size_in_the_header_is_one_flag():
    [flag] = flags_of(tables=[changed(characteristics(1), 0, 2, "Fracture (n = 999)")])
    assert flag.kind == "denominator" and flag.material and "999" in flag.text


def test_a_summary_of_everyone_lies_between_the_groups():
    table = characteristics(1)
    assert kinds(tables=[[*table, "Weight, mean ± SD|81.2 ± 9.1|70.3 ± 9.0|72.8 ± 9.2|<0.001"]]) == ["sum"]
    assert kinds(tables=[[*table, "Weight, mean ± SD|71.2 ± 9.1|70.3 ± 9.0|72.8 ± 9.2|<0.001"]]) == []


def test_a_p_value_is_held_to_its_counts():
    table = characteristics(1)
    row = max(range(2, len(table)), key=lambda at: float(table[at].split("|")[4].lstrip("<")))
    assert kinds(tables=[changed(table, row, 4, "<0.001")]) == ["p-value"]


@pytest.mark.parametrize(
    ("row", "kind"),
    [
        ("Frailty|0.615|1.85|1.46–2.34|0.090", "p-value"),
        ("Frailty|0.615|1.85|1.96–2.34|<0.001", "interval"),
        ("Frailty|0.615|1.85|1.46–2.94|<0.001", "interval"),
        ("Frailty|0.165|1.85|1.46–2.34|<0.001", "interval"),
    ],
)
def test_a_ratio_is_held_to_its_interval_p_value_and_coefficient(row, kind):
    assert kinds(tables=[[*odds_ratios(1), row]]) == [kind]


def test_a_standard_error_is_not_taken_for_the_estimate():
    assert flags_of(tables=[["Month|Mean|SE|95% CI", "Third|−2.46|0.64|−3.72 to −1.21"]]) == ()


def test_swapped_columns_are_one_cause():
    table = thresholds(1)
    table[0] = table[0].replace("PPV", "_").replace("NPV", "PPV").replace("_", "NPV")
    [flag] = flags_of(tables=[table])
    assert flag.kind == "rates" and len(flag.spans) == 4


def test_rates_are_held_to_the_four_counts():
    table = ["Model|TP|FP|FN|TN|Sensitivity|PPV", "Ours|40|60|10|390|0.80|0.40"]
    assert kinds(tables=[table]) == []
    assert kinds(tables=[changed(table, 1, 6, "0.46")]) == ["rates"]


def test_a_sensitivity_is_a_fraction_of_the_events():
    table = ["Cut-off|Sensitivity", *(f"≥{tp}|{100 * tp / 71:.2f}" for tp in (68, 64, 57, 50, 41, 33, 20))]
    assert kinds(tables=[table]) == []
    assert kinds(tables=[[*table, "≥3|17.65"]]) == ["rates"]


MODELS = ["Model|AUC (95% CI)", "Forest|0.812 (0.771–0.853)", "Lasso|0.790 (0.748–0.832)", "Tree|0.701 (0.655–0.747)"]


def test_an_estimate_miscopied_twice_is_one_flag():
    sentence = "The best AUC was 0.812 (95% CI 0.717–0.853)."
    [flag] = flags_of(sentence, abstract=[sentence], tables=[MODELS])
    assert flag.kind == "given differently" and len(flag.spans) == 3
    assert flags_of("The best AUC was 0.81 (95% CI 0.77–0.85).", tables=[MODELS]) == ()


def test_a_lopsided_interval_among_even_ones():
    assert kinds(tables=[[*MODELS, "Network|0.745 (0.611–0.789)"]]) == ["interval"]
    assert kinds(tables=[[*MODELS, "Network|0.981 (0.931–0.995)"]]) == []


def test_text_is_held_to_the_rows_that_it_names():
    assert kinds("Next came the lasso (0.790) and the tree (0.710).", tables=[MODELS]) == ["given differently"]
    assert kinds("Next came the lasso (0.790) and the tree (0.701).", tables=[MODELS]) == []
    assert kinds("They differed in age (63 vs 58 years).", tables=[characteristics(1)]) == ["given differently"]


def test_the_abstract_is_held_to_the_results():
    results = "We included 1,240 patients, and the AUC was 0.812."
    assert kinds(results, abstract=[results]) == []
    assert kinds(results, abstract=["We included 1,204 patients."]) == ["given differently"]
    assert kinds(results, abstract=["The AUC was 0.821."]) == ["given differently"]


def test_a_table_is_held_to_another_and_to_the_cohort():
    first = ["Marker|Overall (n = 144)|Lived (n = 103)|Died (n = 41)", "Urea, median|7.97|7.19|8.79"]
    second = ["Marker|Overall|Lived|Died", "Urea at entry|7.97|7.19|8.97"]
    assert kinds(tables=[first, second]) == ["given differently"]
    assert kinds("We included 141 patients.", tables=[first]) == ["given differently"]


PIECES = ["0", "1", "0.00", "0.5", "12", "100", "1,204", "−3", "%", " (", ")", "–", "/", ", ", " ", "n = ", "<", " ± "]
WORDS = ["OR ", "AUC ", "95% CI ", "P", "Sensitivity ", "Specificity ", "PPV ", " patients", " of ", " vs ", "Total "]
JUMBLE = st.lists(st.sampled_from(PIECES + WORDS), max_size=9).map("".join)


@settings(max_examples=100)
@given(st.lists(JUMBLE, max_size=3), st.lists(st.tuples(JUMBLE, JUMBLE, JUMBLE, JUMBLE), max_size=6))
def test_any_jumble_of_numbers_gives_flags_in_their_places(sentences, rows):
    blocks = [Block(Kind.HEADING, "Results"), *(Block(Kind.SENTENCE, text) for text in sentences if text.strip())]
    table = Block(Kind.ROW, rows=[Row([cell.strip() for cell in row]) for row in rows])
    paper = assembled([*blocks, table], None)
    for flag in number_flags(paper, None):
        assert paper.spans[flag.spans[0]].text == flag.text
