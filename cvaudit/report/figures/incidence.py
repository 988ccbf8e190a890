"""The cumulative incidence of competing first events."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from cvaudit.evidence.description import FollowUp, IncidenceStep
from cvaudit.evidence.results import Results
from cvaudit.evidence.words import listed, with_unit
from cvaudit.quantities.catalogue import catalogue_of
from cvaudit.report.figure import Figure
from cvaudit.report.figures import marks
from cvaudit.report.figures.style import BAND_OPACITY, line_style

HEIGHT = 2.9  # inches
MOST_STEPS = 400  # any finer cannot be seen, and would make the figure grow with the rows


def incidence_figure(results: Results, follow_up: FollowUp) -> Figure:
    quantities = catalogue_of(results)
    times = [point.time for point in follow_up.at_risk]
    end = max(times, default=0)
    tick_labels = []
    for index, time in enumerate(times):
        at_risk = quantities["follow_up", "at_risk", index, "n"]
        tick_labels.append(f"{time:g}\n({at_risk.text})")

    def draw(canvas: Canvas) -> None:
        axes = canvas.add_subplot()
        for index, (event, steps) in enumerate(results.incidence.items()):
            known = _thinned([step for step in steps if step.estimate is not None])
            label = follow_up.label_of(event)
            if results.disclosure:
                # A release pack keeps only a few times, so its points are joined and not stepped.
                _draw_curve(axes, known, label, index, is_stepped=False)
            else:
                _draw_curve(axes, _levelled_to(end, known) if times else known, label, index, is_stepped=True)
        axes.set_xticks(times, tick_labels)
        axes.set_xlabel(f"{with_unit(follow_up.time_label, follow_up.unit)}, with the number at risk")
        axes.set_ylabel("Cumulative incidence")
        axes.set(xlim=(0, end or 1), ylim=(0, None))
        marks.legend(axes, loc="upper left")

    endings = []
    for event in results.incidence:
        if final := quantities.get("incidence", event, "final"):
            endings.append(f"{follow_up.label_of(event)} reaches {final.text}")
    return Figure(
        id="incidence",
        caption="Cumulative incidence of competing first events, with 95% intervals.",
        description=f"Rising curves over time: {listed(endings)}.",
        height=HEIGHT,
        draw=draw,
    )


def _thinned(steps: list[IncidenceStep]) -> list[IncidenceStep]:
    """The last step in each narrow slice of time."""
    if not steps:
        return []
    slice_width = steps[-1].time / MOST_STEPS or 1
    last_in_slice = {step.time // slice_width: step for step in steps}
    return list(last_in_slice.values())


def _levelled_to(end: float, steps: list[IncidenceStep]) -> list[IncidenceStep]:
    """Carries the last step on to the end of the axis."""
    if not steps:
        return []
    last = steps[-1]
    return [*steps, last.model_copy(update={"time": max(last.time, end)})]


def _draw_curve(axes: Axes, steps: list[IncidenceStep], label: str, index: int, is_stepped: bool) -> None:
    from_zero = [IncidenceStep(time=0, estimate=0), *steps]
    times = [step.time for step in from_zero]
    estimates = [step.estimate or 0 for step in from_zero]
    lows = [step.low or 0 for step in from_zero]
    highs = [step.high or 0 for step in from_zero]
    style = line_style(index)
    band = {"color": style["color"], "alpha": BAND_OPACITY, "linewidth": 0}
    if is_stepped:
        axes.step(times, estimates, where="post", label=label, **style)
        axes.fill_between(times, lows, highs, step="post", **band)
    else:
        axes.plot(times, estimates, marker="o", label=label, **style)
        axes.fill_between(times, lows, highs, **band)
