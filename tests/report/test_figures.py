"""What a figure plots is what the results hold."""

from dataclasses import replace

import pytest
from matplotlib.figure import Figure as Canvas

from cvaudit.evidence.base import Curve
from cvaudit.report import figures
from cvaudit.report.drawing import render
from cvaudit.report.figures.effect_curves import effect_curves_figure


def panels_of(figure):
    canvas = Canvas(layout="constrained")
    figure.draw(canvas)
    return canvas.axes


def plotted_shares(figure):
    return {line.get_label(): list(line.get_xdata()) for line in panels_of(figure)[0].lines}


def test_missing_values_are_plotted_for_each_stratum_of_the_outcome(plain_run):
    gate = plain_run.results.gate
    gaps = gate.columns["urea"].missing_by_outcome
    only_urea = gate.model_copy(update={"columns": {"urea": gate.columns["urea"]}})
    assert plotted_shares(figures.missingness_figure(plain_run.results, only_urea)) == {
        "Without outcome": [pytest.approx(100 * gaps["0"] / gate.outcome_counts["0"])],
        "With outcome": [pytest.approx(100 * gaps["1"] / gate.outcome_counts["1"])],
    }


def test_missing_values_are_plotted_for_a_table_without_an_outcome(plain_run):
    whole = plain_run.results.gate
    urea = whole.columns["urea"].model_copy(update={"missing_by_outcome": {}})
    no_outcome = {"outcome": None, "outcome_kind": None, "outcome_counts": {}, "columns": {"urea": urea}}
    gate = whole.model_copy(update=no_outcome)
    figure = figures.missingness_figure(plain_run.results.model_copy(update={"gate": gate}), gate)
    assert plotted_shares(figure) == {"All rows": [pytest.approx(100 * urea.missing / gate.rows)]}
    assert "outcome" not in figure.description + panels_of(figure)[0].get_title(loc="left")


def test_patterns_of_gaps_have_no_panel_where_only_complete_rows_are_common(plain_run):
    whole = plain_run.results.gate
    assert len(panels_of(figures.missingness_figure(plain_run.results, whole))) == 2
    complete = tuple(pattern for pattern in whole.missing_patterns if not pattern.columns)
    gate = whole.model_copy(update={"missing_patterns": complete})
    assert len(panels_of(figures.missingness_figure(plain_run.results.model_copy(update={"gate": gate}), gate))) == 1


def test_a_forest_plot_is_guided_by_the_ideal_value_where_a_model_could_reach_it(full_run):
    clusters = full_run.results.clusters
    panels = panels_of(figures.sites_figure(full_run.results, clusters))
    guides = {axes.get_xlabel(): axes.lines[-1].get_xdata()[0] for axes in panels}
    assert guides == {"AUC": clusters.pooled["auc"].mean.estimate, "Calibration slope": 1, "Observed ÷ expected": 1}


@pytest.mark.filterwarnings("error")
def test_a_ratio_near_the_largest_float_is_drawn_without_overflow(plain_run):
    effects = plain_run.results.effects
    name, effect = next(iter(effects.predictors.items()))
    curve = Curve(x=(0, 1, 2), y=(1e-200, 1, 1e200), low=(0, 1, 1e-300), high=(1e300, 1, 1.7e308))
    separated = effect.model_copy(update={"contrasts": (effect.contrasts[0].model_copy(update={"curve": curve}),)})
    figure = effect_curves_figure(plain_run.results, effects.model_copy(update={"predictors": {name: separated}}))
    assert panels_of(figure)[0].get_ylim() == (1e-4, 1e4)


def test_a_font_without_a_bold_face_is_used_in_silence(plain_run, caplog):
    def draw(canvas):
        canvas.text(0.5, 0.5, "Title", family="cmtt10", weight="bold")  # comes with matplotlib, in one weight

    figure = replace(figures.missingness_figure(plain_run.results, plain_run.results.gate), draw=draw)
    assert b"Title" in render(figure, with_png=False).svg
    assert not caplog.records
