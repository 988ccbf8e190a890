"""All that the checks read from a paper, worked out once."""

import re
from collections import defaultdict
from functools import cached_property

from cvaudit.papers.numbers.claims import Claim, claims_in_grid, claims_in_sentence
from cvaudit.papers.numbers.count_table import CountTable
from cvaudit.papers.numbers.grid import SIZE, Grid, grids_of
from cvaudit.papers.numbers.notation import in_one_notation
from cvaudit.papers.numbers.printed import Number, is_result, numbers_in
from cvaudit.papers.numbers.words import cue, says
from cvaudit.papers.paper import Paper, Section, Span

OWN_SECTIONS = (Section.ABSTRACT, Section.METHODS, Section.RESULTS)  # the others also quote other studies
FEWEST_FEET = 3  # pages
WORDS_TO_NOUN = 3  # as in "209 critically ill patients"
_CITATION = re.compile(r"\[\d+(?:[,–-] ?\d+)*\]|[a-z.,)][⁰¹²³⁴-⁹]+|\([A-Z][^()]*(?:19|20)\d\d\)")
_AXIS = re.compile(r"(?:(?<!\S)−?\d+(?:\.\d+)?%? ){3}−?\d")  # numbers with only spaces between are a figure's ticks


class Stated:
    def __init__(self, paper: Paper) -> None:
        self.paper = in_one_notation(paper)
        feet = _running_feet(self.paper.sentences)
        self.sentences = [span for span in self.paper.sentences if span not in feet and not _AXIS.search(span.text)]
        self.grids: list[Grid] = grids_of(self.paper)

    @cached_property
    def sentence_claims(self) -> list[list[Claim]]:
        return [claims for claims in map(claims_in_sentence, self.sentences) if claims]

    @cached_property
    def grid_claims(self) -> list[tuple[Grid, list[Claim]]]:
        return [(grid, claims_in_grid(grid)) for grid in self.grids]

    @cached_property
    def claims(self) -> list[Claim]:
        claims = []
        for of_sentence in self.sentence_claims:
            claims += of_sentence
        for _, of_grid in self.grid_claims:
            claims += of_grid
        return claims

    @cached_property
    def count_tables(self) -> list[CountTable]:
        return [CountTable(grid, self.sizes) for grid in self.grids]

    @cached_property
    def column_sizes(self) -> set[int]:
        sizes: set[int] = set()
        for grid in self.grids:
            sizes.update(grid.sizes.values())
        return sizes

    @cached_property
    def sizes(self) -> set[int]:
        """Every number of people that is stated, and so could be a denominator."""
        sizes = set(self.column_sizes)
        for span in self.sentences:
            sizes.update(int(count.value) for count in headcounts(span.text))
        return sizes - {0}

    @cached_property
    def counts(self) -> set[int]:
        """Every whole number of the paper's own text, whatever it counts."""
        own = [span for span in self.sentences if span.section in OWN_SECTIONS]
        return {int(each.value) for span in own for each in numbers_in(span.text) if each.is_count}

    @cached_property
    def printed_counts(self) -> set[int]:
        """The same, with the sizes in the tables' captions and headers."""
        captions = " ".join(grid.caption for grid in self.grids)
        return self.counts | self.sizes | {int(each.value) for each in numbers_in(captions) if each.is_count}

    def paragraph(self, span: Span) -> list[Span]:
        return [other for other in self.sentences if other.block == span.block]


def _running_feet(sentences: list[Span]) -> set[Span]:
    """Those too far from the edge to be removed with the margins. Only their numbers change with the page."""
    alike: dict[str, list[Span]] = defaultdict(list)
    for span in sentences:
        if not span.text.endswith("."):
            alike[re.sub(r"[\d\s]+", "", span.text)].append(span)
    feet: set[Span] = set()
    for spans in alike.values():
        if len({span.page for span in spans}) >= FEWEST_FEET:
            feet.update(spans)
    return feet


def may_quote_others(span: Span) -> bool:
    if says("own_study", span.text) and not says("other_study", span.text):
        return False
    is_about_others = says("other_study", span.text) or bool(_CITATION.search(span.text))
    return is_about_others and span.section is not Section.RESULTS and not span.cells


def headcounts(text: str) -> list[Number]:
    """The numbers of "209 patients" and "n = 209"."""
    sizes = {match.end() for match in SIZE.finditer(text)}
    counts = []
    for found in numbers_in(text):
        if found.is_count and (found.end in sizes or counts_people(found, text)):
            counts.append(found)
    return counts


def counts_people(found: Number, text: str) -> bool:
    if not is_result(found, text) or not text[found.end :].startswith(" "):
        return False
    for word in text[found.end :].split()[: 1 if found.may_be_year else WORDS_TO_NOUN]:
        if cue("people").match(word):
            return True
        if word == "in" or not word.replace("-", "").isalpha():  # "a time of 90 in patients" counts nobody
            return False
    return False
