"""The charts of a monitoring report. Each has a point for a month, and none for a day or a patient."""

from collections.abc import Sequence
from math import ceil, nan

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from cvaudit.evidence.gate import Gate
from cvaudit.evidence.monitoring import AlarmCode, Completeness, Monitoring
from cvaudit.quantities.catalogue import Branch
from cvaudit.quantities.quantity import Quantity
from cvaudit.report.figure import Figure
from cvaudit.report.figures import marks
from cvaudit.report.figures.style import BAND_OPACITY, BLUE, GREY, GUIDE, ORANGE, line_style, wrapped

PANEL_HEIGHT = 2.1  # inches
MOST_MONTHS_NAMED = 12
LEGEND_COLUMNS = 3  # an input's label may be long
MOST_LINES = 6  # in one panel, which is as many as have a colour of their own
MOST_GROUPINGS = 4
TITLE_LETTERS = 40
CHANCE = 0.5  # the AUC of a model with no information
LOWEST_TOP = 1.5  # of an axis of observed ÷ expected, which keeps the ideal clear of its edge

_CHART_TITLES = {
    AlarmCode.MORE_EVENTS: "Evidence of more events than predicted",
    AlarmCode.FEWER_EVENTS: "Evidence of fewer events than predicted",
}
_SHADING = "Shaded months have too many outcomes pending to be measured."


def cusum_figure(monitoring: Monitoring, at: Branch) -> Figure | None:
    if not monitoring.periods[0].charts:
        return None

    def draw(canvas: Canvas) -> None:
        for axes, (code, title) in zip(marks.panels(canvas, 2, across=2), _CHART_TITLES.items(), strict=True):
            peaks = _heights(_monthly(monitoring, at, "charts", code.value, "peak"))
            limits = _heights(_monthly(monitoring, at, "charts", code.value, "limit"))
            axes.plot(peaks, marker="o", color=BLUE, label="Highest in the month", clip_on=False)
            axes.plot(limits, marker="_", drawstyle="steps-mid", color=ORANGE, linestyle="--", label="Limit")
            _mark_alarms(axes, monitoring, peaks, [code])
            axes.set(title=title, ylabel="CUSUM", ylim=(0, None))
            _month_axis(axes, monitoring)
        marks.legend_below(canvas)

    caption = (
        "Evidence builds up while outcomes keep departing from the predictions. An alarm sounds when it passes the "
        f"limit, and the count then starts again. {_shading(monitoring)}"
    )
    description = "Two CUSUM charts by month, each with its limit. The alarms are listed at the top of the report."
    return Figure(id="cusum", caption=caption, description=description, height=PANEL_HEIGHT + 0.4, draw=draw)


def performance_figure(monitoring: Monitoring, at: Branch) -> Figure | None:
    ratios = _monthly(monitoring, at, "oe")
    if not _has_values(ratios):
        return None
    earlier = monitoring.run_words.heading

    def draw(canvas: Canvas) -> None:
        calibration, discrimination = marks.panels(canvas, 2, across=2)
        _with_intervals(calibration, ratios, at["development", "oe"], earlier)
        _mark_alarms(calibration, monitoring, _heights(ratios), list(_CHART_TITLES))
        calibration.set(title="Calibration", ylabel="Observed ÷ expected")
        _ratio_axis(calibration)
        _with_intervals(discrimination, _monthly(monitoring, at, "auc"), at["development", "auc"], earlier)
        discrimination.set(title="Discrimination", ylabel="AUC", ylim=(min(CHANCE, discrimination.get_ylim()[0]), 1))
        for axes in (calibration, discrimination):
            _month_axis(axes, monitoring)
        marks.legend_below(canvas)

    caption = (
        "Each month's estimate with its 95% interval. Now and then one misses the dotted line by chance, so act on "
        f"the alarms and not on one month. {_shading(monitoring)}"
    )
    description = "Observed ÷ expected and the AUC in each month. The table of months gives the numbers."
    return Figure(id="months", caption=caption, description=description, height=PANEL_HEIGHT + 0.4, draw=draw)


def case_mix_figure(monitoring: Monitoring, at: Branch, gate: Gate) -> Figure | None:
    distances = {name: _monthly(monitoring, at, "columns", name, "distance") for name in monitoring.columns}
    if not any(map(_has_values, distances.values())):
        return None
    alarmed = {alarm.column for alarm in monitoring.alarms if alarm.code is not AlarmCode.GROUP_SHIFT}
    most_moved = sorted(distances, key=lambda name: (name not in alarmed, -_largest(distances[name])))[:MOST_LINES]

    def draw(canvas: Canvas) -> None:
        shifts, gaps = marks.panels(canvas, 2, across=2)
        for index, name in enumerate(most_moved):
            missing = _monthly(monitoring, at, "columns", name, "missing_share")
            style = {"marker": ".", "clip_on": False, **line_style(index)}
            shifts.plot(_percentages(distances[name]), label=gate.columns[name].label, **style)
            gaps.plot(_percentages(missing), **style)
        shifts.set(title=f"Shift from {monitoring.run_words.name}", ylabel="Percentage points", ylim=(0, None))
        gaps.set(title="Missing values", ylabel="% of rows", ylim=(0, max(1, gaps.get_ylim()[1])))
        marks.legend_below(canvas, LEGEND_COLUMNS)
        for axes in (shifts, gaps):
            _month_axis(axes, monitoring, is_shaded=False)

    which = "the inputs that moved most" if len(most_moved) < len(distances) else "each input"
    caption = f"Case mix and missing values by month, for {which}. A month with few patients shifts far by chance."
    description = f"Each input's shift from {monitoring.run_words.name}, and its share missing, in each month."
    return Figure(id="case-mix", caption=caption, description=description, height=PANEL_HEIGHT + 0.2, draw=draw)


def groups_figure(monitoring: Monitoring, at: Branch) -> Figure | None:
    lines: dict[str, dict[str, list[Quantity | None]]] = {}
    for column, levels in monitoring.periods[0].groups.items():
        ratios = {level: _monthly(monitoring, at, "groups", column, level, "oe") for level in levels}
        drawn = {level: values for level, values in ratios.items() if _has_values(values)}
        if 0 < len(drawn) <= MOST_LINES and len(lines) < MOST_GROUPINGS:
            lines[column] = drawn
    if not lines:
        return None

    def draw(canvas: Canvas) -> None:
        for axes, (column, levels) in zip(marks.panels(canvas, len(lines), across=2), lines.items(), strict=True):
            for index, (level, values) in enumerate(levels.items()):
                axes.plot(_heights(values), label=level, marker=".", **line_style(index))
            axes.axhline(1, **GUIDE)
            title = wrapped(monitoring.labels[column], TITLE_LETTERS, lines=1)
            axes.set(title=title, ylabel="Observed ÷ expected")
            _ratio_axis(axes)
            marks.legend(axes, loc="best", fontsize="x-small")
            _month_axis(axes, monitoring)

    caption = "Calibration by group and month. These counts are small, so expect scatter."
    description = "Observed ÷ expected in each group, in each month."
    height = PANEL_HEIGHT * marks.panel_rows(len(lines), across=2)
    return Figure(id="groups", caption=caption, description=description, height=height, draw=draw)


def _monthly(monitoring: Monitoring, at: Branch, *key: str) -> list[Quantity | None]:
    return [at.get("periods", index, *key) for index in range(len(monitoring.periods))]


def _has_values(values: Sequence[Quantity | None]) -> bool:
    return any(value and value.value is not None for value in values)


def _largest(values: Sequence[Quantity | None]) -> float:
    return max((value.value or 0 for value in values if value), default=0)


def _heights(values: Sequence[Quantity | None]) -> list[float]:
    return [nan if value is None or value.value is None else value.value for value in values]


def _percentages(values: Sequence[Quantity | None]) -> list[float]:
    return [marks.on_percent_axis(value) if value else nan for value in values]


def _with_intervals(axes: Axes, values: Sequence[Quantity | None], before: Quantity, label: str) -> None:
    """`before` is the run's own value, and `label` is what it is called."""
    for month, value in enumerate(values):
        if value and value.low is not None and value.high is not None:
            axes.vlines(month, value.low, value.high, color=BLUE, linewidth=1)
    axes.plot(_heights(values), "o", color=BLUE, label="Month")
    if before.value is not None:
        axes.axhline(before.value, label=label, **GUIDE)


def _mark_alarms(axes: Axes, monitoring: Monitoring, heights: Sequence[float], codes: Sequence[AlarmCode]) -> None:
    alarmed = {alarm.period for alarm in monitoring.alarms if alarm.code in codes}
    months = [index for index, month in enumerate(monitoring.periods) if month.period in alarmed]
    if months:
        axes.plot(months, [heights[month] for month in months], "D", color=ORANGE, markersize=6, label="Alarm")


def _ratio_axis(axes: Axes) -> None:
    axes.set_ylim(0, max(LOWEST_TOP, axes.get_ylim()[1]))


def _month_axis(axes: Axes, monitoring: Monitoring, is_shaded: bool = True) -> None:
    months = monitoring.periods
    named = range(0, len(months), ceil(len(months) / MOST_MONTHS_NAMED))
    axes.set_xticks(named, [months[index].period for index in named], rotation=60, ha="right", rotation_mode="anchor")
    axes.set_xlim(-0.5, len(months) - 0.5)
    for index, month in enumerate(months):
        if is_shaded and month.completeness is Completeness.OPEN:
            axes.axvspan(index - 0.5, index + 0.5, color=GREY, alpha=BAND_OPACITY, linewidth=0)


def _shading(monitoring: Monitoring) -> str:
    return _SHADING if monitoring.open_months else ""
