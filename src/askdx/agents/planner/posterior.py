"""The log-posterior over conditions, from scratch or one answer at a time.

Every term is rounded to a multiple of 2⁻¹⁰, which makes float32 sums exact. So the result depends
neither on the order of the answers nor on the size of the batch.
"""

import numpy as np

from askdx.agents.planner.likelihood import Likelihood
from askdx.domain.arrays import MAYBE, NO, NOT_ASKED, YES, Bools, Codes, Floats, Ints, age_band
from askdx.domain.catalog import Catalog
from askdx.domain.state import Answers, State

_CODES = MAYBE + 1
_QUANTUM = 2.0**-10
_COMPLAINT = 0  # the table's row for NOT_ASKED is free to hold this
# No answer to a multiple choice, however many options it has, moves the odds by more than this.
_MOST_SURPRISE = np.log(5000)
_NO_CROWDING = 4096  # a crowd so large that no condition's differs from another's


class Posterior:
    """A patient's evidence is two rows over the conditions: the log-weight, and the crowd.

    The crowd is how many complaints the patient is expected to have in all. Someone who told one
    of them had a 1/crowd chance of picking that one, which favours conditions with few symptoms
    until the others are asked about.
    """

    def __init__(self, catalog: Catalog, likelihood: Likelihood) -> None:
        self._layout = layout = catalog.slots
        self._complaints = complaints = likelihood.complaints
        self._multiple = [layout.span(finding) for finding in likelihood.multiple]

        table = np.zeros((_CODES, layout.count, 2, len(catalog.conditions)), np.float32)
        log_weight, crowd = table[:, :, 0], table[:, :, 1]
        log_weight[_COMPLAINT] = _rounded(np.log(likelihood.complaint)).T
        log_weight[YES] = _rounded(np.log(likelihood.yes)).T
        log_weight[NO] = _rounded(np.log(likelihood.no)).T
        log_weight[NO, layout.pick_one[layout.finding]] = 0  # the picked option says it all
        for code, chance in likelihood.others.items():
            log_weight[code] = _rounded(np.log(chance)).T
        expected = _rounded(likelihood.rate * complaints).T
        crowd[NO] = -expected
        crowd[YES] = crowd[_COMPLAINT] = complaints[:, None] - expected
        self._table = table.reshape(_CODES * layout.count, 2, -1)

        self._start = np.stack([_rounded(np.log(likelihood.prior)), expected.sum(axis=0)])
        # The extra last row is for an unknown age or sex.
        self._age, self._sex = (
            np.pad(_rounded(np.log(shares)).T, ((0, 1), (0, 0)))
            for shares in (likelihood.age, likelihood.sex)
        )
        # An answer that can be added as it is: a yes/no that implies nothing else.
        self._simple: Bools = layout.binary.copy()
        for family in layout.families:
            self._simple[[family.parent_slot, *family.child_slots]] = False

    def evidence(self, state: State) -> Floats:
        """[patients, 2, conditions], from all that is known."""
        answers = self._layout.without_inapplicable(state.answers)
        evidence = np.tile(self._start, (len(state), 1, 1))
        evidence[:, 0] += self._age[age_band(state.age)] + self._sex[state.sex]
        for span in self._multiple:
            if answers[:, span].any():
                evidence[:, 0] += self._multiple_choice(answers[:, span], span)
                answers[:, span] = NOT_ASKED

        rows, slots, codes = Answers.of(answers)
        told = state.opening[rows, slots] & (codes == YES) & self._complaints[slots]
        lone = np.bincount(rows[told], minlength=len(state)) == 1
        codes[told & lone[rows]] = _COMPLAINT
        evidence[~lone, 1] += _NO_CROWDING

        used, column = np.unique(self._keys(slots, codes), return_inverse=True)
        given = np.zeros((len(state), len(used)), np.float32)
        given[rows, column] = 1
        terms = self._table[used].reshape(len(used), self._start.size)
        evidence += (given @ terms).reshape(evidence.shape)
        return evidence

    def additive(self, state: State, said: Answers) -> Bools:
        """The patients whose answer, not yet recorded, is one plain term."""
        rows, slots, _ = said
        plain = self._simple[slots] & (state.answers[rows, slots] == NOT_ASKED)
        additive: Bools = np.bincount(rows, 2 - plain, minlength=len(state)) == 1
        return additive

    def terms(self, slots: Ints, codes: Codes) -> Floats:
        return self._table.take(self._keys(slots, codes), axis=0)

    def _keys(self, slots: Ints, codes: Codes) -> Ints:
        return codes.astype(np.intp) * self._layout.count + slots

    def _multiple_choice(self, answers: Codes, span: slice) -> Floats:
        by_code = self._table.reshape(_CODES, self._layout.count, 2, -1)[:, span, 0]
        yes, no = ((answers == code).astype(np.float32) @ by_code[code] for code in (YES, NO))
        fit = yes + no
        fit -= fit.max(axis=1, keepdims=True)
        return _rounded(np.logaddexp(fit, np.float32(-_MOST_SURPRISE)))


def log_weights(evidence: Floats) -> Floats:
    """The log-posterior up to a constant, from evidence whose second axis is the two rows."""
    logits: Floats = np.maximum(evidence[:, 1], np.float32(1))
    np.log(logits, out=logits)
    np.subtract(evidence[:, 0], logits, out=logits)
    return logits


def _rounded(values: Floats) -> Floats:
    rounded: Floats = (np.rint(values / _QUANTUM) * _QUANTUM).astype(np.float32, copy=False)
    return rounded
