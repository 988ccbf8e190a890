"""A flag is material only where the paper shows that it was read rightly. Each case stands beside a real fault."""

from dataclasses import replace

import pytest

from cvaudit.papers.numbers.stated import Stated
from cvaudit.papers.paper import Kind
from cvaudit.papers.reading.assembly import assembled
from cvaudit.papers.reading.blocks import Block
from tests.manuscript.numbered import changed, characteristics, flags_of, kinds, material, odds_ratios

WARDS = [
    "Finding|East (n = 420)|West (n = 380)",
    "Smoker|105 (25.0)|76 (20.0)",
    "Asthma|63 (15.0)|38 (10.0)",
    "Gout|21 (5.0)|57 (15.0)",
    "Anaemia|147 (35.0)|171 (45.0)",
    "Falls|84 (20.0)|95 (25.0)",
    "Steroids|42 (10.0)|19 (5.0)",
]


def with_row(row, table=WARDS):
    return [[*table, row]]


# Percentages in tables.


@pytest.mark.parametrize("row", ["Frailty|126 (30.0)|90 (31.4)b", "Frailty†|126 (30.0)|90 (31.4)"])
def test_a_note_may_give_a_cell_fewer_people(row):
    (flag,) = flags_of(tables=with_row(row))
    assert not flag.material
    assert kinds(tables=with_row("Frailty|126 (30.0)|90 (31.4)")) == ["percentage"]


def test_a_note_cannot_give_a_cell_more_people():
    assert kinds(tables=with_row("Frailty|126 (30.0)|90 (13.7)b")) == ["percentage"]


def test_a_row_that_misses_in_every_column_may_be_of_a_subgroup():
    assert kinds(tables=with_row("Earlier caesarean|31 (47.7)|22 (40.7)")) == []


def test_percentages_over_time_are_not_held_to_a_denominator_that_is_never_printed():
    table = ["Event|Drug|Placebo"]
    for name, count in (("Stroke", 610), ("Infarct", 420), ("Angina", 350), ("Embolism", 520), ("Bleed", 270)):
        table.append(f"{name}|{count} ({count / 88:.1f})|{count + 40} ({(count + 40) / 89:.1f})")
    assert kinds(tables=with_row("Death|300 (3.4)|330 (3.4)", table)) == []
    table[0] = "Event|Drug (n = 8,800)|Placebo (n = 8,900)"
    assert kinds(tables=with_row("Death|300 (3.4)|330 (3.4)", table)) == ["percentage"]


def test_the_percentage_may_come_first():
    table = ["Finding|Total (n = 80)|East (n = 40)|West (n = 40)"]
    for name, east, west in (("Smoker", 10, 14), ("Asthma", 8, 8), ("Gout", 20, 12), ("Falls", 4, 12), ("Pain", 6, 2)):
        cells = (f"{(east + west) * 1.25:g} ({east + west})", f"{east * 2.5:g} ({east})", f"{west * 2.5:g} ({west})")
        table.append("|".join([f"{name}, % (n)", *cells]))
    assert flags_of(tables=[table]) == ()
    assert kinds(tables=[changed(table, 2, 1, "20 (26)")]) == ["sum"]


def test_a_second_row_of_sizes_starts_a_second_study():
    table = ["Finding|East|West"]
    for east, west, names in ((200, 250, "ABC"), (240, 300, "DEFGHI")):
        table.append(f"Total number of patients|{east} (100.0)|{west} (100.0)")
        for step, name in enumerate(names):
            count = 31 + 13 * step
            table.append(f"Sign {name}|{count} ({100 * count / east:.1f})|{count} ({100 * count / west:.1f})")
    assert kinds(tables=[table]) == []


def test_a_row_may_apply_to_only_some_groups():
    table = ["Finding|All (n = 600)|None (n = 200)|Low (n = 200)|High (n = 200)"]
    for name, count in (("Smoker", 30), ("Asthma", 50), ("Gout", 70), ("Falls", 90)):
        table.append("|".join([name, f"{3 * count} ({count / 2:.1f})", *[f"{count} ({count / 2:.1f})"] * 3]))
    assert kinds(tables=with_row("Rash|106 (26.5)|N/A|44 (22.0)|62 (31.0)", table)) == []
    assert kinds(tables=with_row("Rash|106 (36.5)|N/A|44 (22.0)|62 (31.0)", table)) == ["percentage"]


def test_a_columns_percentages_may_be_of_a_larger_group_that_the_paper_names():
    table = changed(WARDS, 0, 1, "East (n = 160)")
    assert kinds("The east wing had 420 patients.", tables=[table]) == []
    assert "denominator" in kinds("The east wing had 420 patients.", tables=[changed(WARDS, 0, 1, "East (n = 402)")])


def test_percentages_that_are_cut_off_do_not_show_a_larger_size():
    table = ["Finding|East (n = 1,900)"]
    table += [f"Sign {count}|{count} ({count // 19}%)" for count in (206, 320, 491, 605, 776, 890, 1118, 1346)]
    assert kinds(tables=[table]) == []


@pytest.mark.parametrize(("unit", "expected"), [("", []), (", n (%)", ["denominator"])])
def test_means_that_fit_a_large_denominator_show_no_wrong_size(unit, expected):
    table = ["Measure|Diet (n = 18)"]
    table += [f"{name}{unit}|{cell}" for name, cell in (("Waist", "96 (8)"), ("Pulse", "72 (6)"), ("Grip", "120 (10)"))]
    assert kinds(tables=[table]) == expected


def test_a_range_of_sizes_is_not_added_up():
    table = characteristics(1)
    size = int(table[0].split("n = ")[2].split(")")[0])
    assert kinds(tables=[changed(table, 0, 2, f"Fracture (n = {size - 2}–{size})")]) == []


# Sums in tables.


@pytest.mark.parametrize(("heading", "expected"), [("Grade 3–5", []), ("Total", ["sum"])])
def test_only_a_total_must_have_no_other_part(heading, expected):
    table = [f"Event|Grade 3|Grade 4|{heading}"]
    for name, third, fourth, fifth in (
        ("Rash", 22, 4, 0),
        ("Fever", 14, 6, 0),
        ("Pain", 30, 2, 0),
        ("Sepsis", 8, 6, 2),
    ):
        table.append(
            "|".join([name, *(f"{count} ({count / 2:g}%)" for count in (third, fourth, third + fourth + fifth))])
        )
    assert kinds(tables=[table]) == expected


def test_a_column_of_zeros_is_no_part_of_a_sum():
    table = ["Farm|Included|Excluded|Drug|Placebo"]
    for farm, (left_out, drug, placebo) in enumerate(((0, 8, 6), (3, 15, 9), (0, 4, 4), (0, 7, 5), (0, 9, 11))):
        table.append(f"Farm {farm}|{drug + placebo}|{left_out}|{drug}|{placebo}")
    assert kinds(tables=[table]) == []


@pytest.mark.parametrize(("total", "expected"), [(61, []), (64, ["sum"])])
def test_a_row_of_totals_is_held_to_all_the_rows_above(total, expected):
    table = ["Result|May|June|July", "Unclear|0|0|1", "Normal|40|35|50", "Abnormal|12|9|10", f"Total|52|44|{total}"]
    assert kinds(tables=[table]) == expected


@pytest.mark.parametrize(("name", "expected"), [("Gout", []), ("Pulse", ["sum"])])
def test_a_mean_under_the_name_of_a_count_is_of_those_people(name, expected):
    table = characteristics(2)
    table += [f"{measure}, mean (SD)|70.0 (9.0)|70.0 (9.1)|70.0 (8.9)|0.99" for measure in ("Mass", "Waist", "Grip")]
    table.append(f"{name}, mean (SD)|50.2 (9.0)|50.0 (9.1)|60.0 (8.9)|")
    assert kinds(tables=[table]) == expected


# Intervals and p-values.


def test_limits_in_falling_order_are_a_remark():
    (flag,) = flags_of("The hazard ratio was 1.5 (95% CI 1.9–1.2).")
    assert (flag.kind, flag.material) == ("interval", False)


def test_a_coefficient_may_have_the_limits_of_its_ratio():
    assert kinds("Frailty mattered (b = 0.405, 95% CI 1.200 to 1.875).") == []
    assert kinds("Frailty mattered (b = 0.905, 95% CI 1.200 to 1.875).") == ["interval"]


def test_a_long_heading_of_p_values_may_stand_before_the_interval():
    table = ["Outcome|Odds ratio|p-value of the mixed model|95% CI", "Reply|1.40|0.19|0.85–2.31"]
    assert kinds(tables=[table]) == []


def test_a_p_value_may_test_another_value_than_one():
    assert kinds("The drug did no harm (HR 0.90, 95% CI 0.77–1.05; p < 0.001 for non-inferiority).") == []
    assert kinds("The drug did no harm (HR 0.90, 95% CI 0.77–1.05; p < 0.001).") == ["p-value"]


def test_a_lone_digit_may_be_the_end_of_a_broken_p_value():
    table = odds_ratios(1)
    assert kinds(tables=with_row("Frailty|1.099|3.00|2.00–4.50|1", table)) == []
    assert kinds(tables=with_row("Frailty|1.099|3.00|2.00–4.50|0.90", table)) == ["p-value"]


def test_a_p_value_that_is_repeated_beside_levels_tests_them_all():
    table = ["Finding|East (n = 400)|West (n = 400)|P"]
    table += [
        f"Sign {count}|{count} ({count / 4:.1f})|{count} ({count / 4:.1f})|0.{count}" for count in (92, 94, 96, 98)
    ]
    table.append("Heparin|120 (30.0)|124 (31.0)|0.02")
    assert kinds(tables=with_row("Hirudin|40 (10.0)|20 (5.0)|0.02", table)) == []
    assert kinds(tables=with_row("Hirudin|40 (10.0)|20 (5.0)|0.01", table)) == ["p-value"]


def test_many_areas_above_one_are_under_another_curve():
    table = ["Visit|AUC morning|AUC evening", "Start|1.21|2.74", "Change|0.11|0.19", "Later|0.08|0.22", "End|1.35|0.31"]
    assert kinds(tables=[table]) == []


def test_rates_under_a_heading_that_says_corrected_need_not_fit_each_other():
    table = ["Threshold|Sensitivity|Specificity|PPV|NPV", "Corrected||||", "70%|0.090|0.970|0.850|0.510"]
    assert kinds(tables=[table]) == []
    assert kinds(tables=[changed(table, 1, 0, "Apparent")]) == ["rates"]


# Sentences.


@pytest.mark.parametrize(
    "sentence",
    [
        "The cumulative incidence rose, with strokes in 30 of 300 patients (11.4%).",
        "The gene was found in all but one of 80 samples (98.8%).",
        "Most tumours were mild (90 grade 1 or 2 out of 150, 60.0%).",
        "Of 700 screened patients, 140 were not eligible, the commonest reason being age (23.6%).",
        "Few had a fall of over 20% compared with baseline (23/100, 23%).",
        "We expected little use of helmets (p = 6.5%).",
    ],
)
def test_a_percentage_that_is_not_of_the_counts_beside_it(sentence):
    assert kinds(sentence) == []


# One result in two places.


def test_a_lone_number_needs_its_neighbours_to_agree():
    results = "Low albumin raised the odds of death (odds ratio = 1.84), and so did anaemia (odds ratio = 3.36)."
    abstract = "Low albumin raised the odds of death (odds ratio = 2.84), and so did {}."
    assert kinds(results, abstract=[abstract.format("anaemia (odds ratio = 3.36)")]) == ["given differently"]
    flags = flags_of(results, abstract=[abstract.format("a later fall (odds ratio = 5.17)")])
    assert [flag.material for flag in flags] == [False]


def test_a_lone_number_needs_words_that_name_it():
    table = ["Measure|Model|Score", "AUC|0.781|0.742", "Net benefit at 10%|0.316|0.314"]
    sentence = "At 10% the model had a net benefit of 0.316, against 0.304 for {}."
    assert kinds(sentence.format("treating everyone"), tables=[table]) == []
    assert kinds(sentence.format("the score's net benefit"), tables=[table]) == ["given differently"]


def test_an_estimate_with_neither_names_nor_neighbours_may_be_of_another_analysis():
    table = ["Outcome|OR (95% CI)", "Readmission|1.42 (1.10–1.83)", "Falls|0.74 (0.52–1.05)"]
    sentence = "Little changed with weights (OR 1.39, 95% CI 1.05–1.84) or imputation (OR 1.42, 95% CI 1.10–1.86)."
    assert kinds(sentence, tables=[table]) == []
    assert kinds("Readmission was commoner (OR 1.42, 95% CI 1.10–1.86).", tables=[table]) == ["given differently"]


@pytest.mark.parametrize(("twice", "expected"), [(20, []), (35, ["given differently"])])
def test_a_sentence_may_give_the_difference_between_two_counts(twice, expected):
    results = f"We enrolled 7,462 participants, and {twice} had come twice."
    assert kinds(results, abstract=["We enrolled 7,442 participants."]) == expected


def test_one_number_from_elsewhere_does_not_excuse_a_size():
    abstract = "We enrolled 7,442 participants at 23 hospitals."
    assert kinds("We enrolled 7,462 participants.", abstract=[abstract]) == ["given differently"]


def test_a_running_foot_states_no_result():
    blocks = [Block(Kind.HEADING, "Results")]
    blocks += [Block(Kind.SENTENCE, f"Ward Letters, Vol 12, No. 3 {140 + page}") for page in range(3)]
    paper = assembled(blocks, None)
    assert len(Stated(paper).sentences) == 3
    on_pages = tuple(replace(span, pages=(span.index + 1,)) for span in paper.spans)
    assert Stated(replace(paper, spans=on_pages)).sentences == []


def test_a_dose_is_no_count():
    table = ["Event|Placebo|Drug", "Stopped for an event|41 (3.1)|53 (4.2)"]
    assert not material("Few stopped for an event: placebo (3.1%) and drug 50 mg (4.2%).", tables=[table])


def test_a_p_value_beside_other_results_is_not_the_rows():
    table = ["Factor|HR|P", "Imaging|0.61|0.027"]
    assert kinds("Imaging was linked to survival (p = 0.27).", tables=[table]) == ["given differently"]
    assert kinds("Survival with imaging was 27.4 against 25.1 months (p = 0.27).", tables=[table]) == []
